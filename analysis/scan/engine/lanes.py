"""The scan's innermost loops, which grow a window on 64 null maps at once.

They are written with LLVM's portable vector types because the running sums must
stay in registers, which numba's loop vectoriser does not arrange. LLVM maps the
vectors to whatever the processor has.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
CACHE_LINE = 64


def aligned(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """An array of zeros whose rows of lanes start on cache lines."""
    length = math.prod(shape) * dtype.itemsize
    memory = np.zeros(length + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + length].view(dtype).reshape(shape)


def _data(context: Any, builder: Any, signature: Any, args: Any, position: int, kind: Any) -> Any:
    """An array argument's memory, as items of `kind`."""
    array = context.make_array(signature.args[position])(context, builder, args[position])
    return builder.bitcast(array.data, kind.as_pointer())


def _load(builder: Any, pointer: Any, row: Any) -> Any:
    return builder.load(builder.gep(pointer, [row]), align=1)


def _grow(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    """Emit the loop over the first five arguments. Gives the highest and lowest partial sums."""
    dtype, (start, stop) = signature.args[0].dtype, args[2:4]
    lanes = ir.VectorType(context.get_value_type(dtype), LANES)
    kinds = {0: lanes, 1: context.get_value_type(signature.args[1].dtype), 4: lanes}
    rows, order, stored = (
        _data(context, builder, signature, args, *kind) for kind in kinds.items()
    )
    if isinstance(dtype, types.Integer):
        add, compare, ends = builder.add, builder.icmp_signed, (dtype.minval, dtype.maxval)
    else:
        add, compare, ends = builder.fadd, builder.fcmp_ordered, (-math.inf, math.inf)

    total = cgutils.alloca_once_value(builder, builder.load(stored, align=1))
    highest, lowest = (cgutils.alloca_once_value(builder, lanes([end] * LANES)) for end in ends)
    with cgutils.for_range(builder, stop, start=start) as loop:
        row = builder.zext(_load(builder, order, loop.index), start.type)
        now = add(builder.load(total), _load(builder, rows, row))
        builder.store(now, total)
        for extreme, beyond in ((highest, ">"), (lowest, "<")):
            before = builder.load(extreme)
            builder.store(builder.select(compare(beyond, now, before), now, before), extreme)
    builder.store(builder.load(total), stored, align=1)
    return builder.load(highest), builder.load(lowest)


@intrinsic
def subtract(typing_context: Any, whole: Any, part: Any, out: Any) -> Any:
    """`out[:] = whole - part`, for three contiguous rows of lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(context.get_value_type(out.dtype), LANES)
        *given, stored = (_data(context, builder, signature, args, at, lanes) for at in range(3))
        minus = builder.sub if isinstance(out.dtype, types.Integer) else builder.fsub
        builder.store(minus(*(builder.load(each, align=1) for each in given)), stored, align=1)
        return context.get_dummy_value()

    return types.none(whole, part, out), generate


@intrinsic
def extremes(typing_context: Any, rows: Any, order: Any, start: Any, stop: Any, state: Any) -> Any:
    """Add `rows[order[start:stop]]` to `state[0]`, on the terms of `sweep`.

    The highest and the lowest partial sums go to `state[1]` and `state[2]`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for row, found in enumerate(_grow(context, builder, signature, args), 1):
            stored = _data(context, builder, signature, args, 4, found.type)
            builder.store(found, builder.gep(stored, [args[2].type(row)]), align=1)
        return context.get_dummy_value()

    return types.none(rows, order, types.intp, types.intp, state), generate


@intrinsic
def sweep(  # the arguments are numba types here, and values for callers
    typing_context: Any,
    rows: Any,
    order: Any,
    start: Any,
    stop: Any,
    running: Any,
    limits: Any,
    band: Any,
    rise: Any,
    fall: Any,
) -> Any:
    """Add `rows[order[start:stop]]` to `running`; say which lanes strayed on the way.

    Bit i of the answer is set if, for the partial sums s of lane i,

        max(s) + rise >= limits[band, 0, i]  or  min(s) + fall <= -limits[band, 1, i].

    All arrays are C-contiguous; `running` has the type of `rows`; `order` is
    unsigned; `limits`, `rise` and `fall` are float32; `start < stop`.
    """
    index, real = types.intp, types.float32
    signature = types.uint64(rows, order, index, index, running, limits, index, real, real)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def widened(whole: Any, shift: Any) -> Any:
            first = ir.Constant(ir.IntType(32), 0)
            one = builder.insert_element(ir.Constant(reals, None), shift, first)
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
            return builder.fadd(
                builder.sitofp(whole, reals), builder.shuffle_vector(one, one, everywhere)
            )

        reals, (band, rise, fall) = ir.VectorType(ir.FloatType(), LANES), args[6:]
        highest, lowest = _grow(context, builder, signature, args)
        table = _data(context, builder, signature, args, 5, reals)
        upper_row = builder.add(band, band)
        upper = _load(builder, table, upper_row)
        lower = builder.fneg(_load(builder, table, builder.add(upper_row, band.type(1))))
        above = builder.fcmp_ordered(">=", widened(highest, rise), upper)
        below = builder.fcmp_ordered("<=", widened(lowest, fall), lower)
        return builder.bitcast(builder.or_(above, below), ir.IntType(LANES))

    return signature, generate
