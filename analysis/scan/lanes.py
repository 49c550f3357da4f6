"""The scan's innermost loop, which grows a window on 64 null maps at once.

It is written with LLVM's portable vector types because the running sums must
stay in registers, which numba's loop vectoriser does not arrange. LLVM maps the
vectors to whatever the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
CACHE_LINE = 64


def aligned(values: np.ndarray, dtype: type[np.integer]) -> np.ndarray:
    """A copy of `values` whose rows of lanes start on cache lines."""
    length = values.size * np.dtype(dtype).itemsize
    memory = np.empty(length + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    copy = memory[start : start + length].view(dtype).reshape(values.shape)
    copy[...] = values
    return copy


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
        def data(position: int) -> Any:
            array = context.make_array(signature.args[position])
            return array(context, builder, args[position]).data

        def vectors(position: int, kind: Any) -> Any:
            return builder.bitcast(data(position), kind.as_pointer())

        def load(pointer: Any, row: Any) -> Any:
            return builder.load(builder.gep(pointer, [row]), align=1)

        def widened(whole: Any, shift: Any) -> Any:
            first = ir.Constant(ir.IntType(32), 0)
            one = builder.insert_element(ir.Constant(reals, None), shift, first)
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
            return builder.fadd(
                builder.sitofp(whole, reals), builder.shuffle_vector(one, one, everywhere)
            )

        bits = rows.dtype.bitwidth
        wholes = ir.VectorType(ir.IntType(bits), LANES)
        reals = ir.VectorType(ir.FloatType(), LANES)
        start, stop, band, rise, fall = args[2], args[3], args[6], args[7], args[8]
        row_data, order_data, stored = vectors(0, wholes), data(1), vectors(4, wholes)

        total = cgutils.alloca_once_value(builder, builder.load(stored, align=1))
        highest = cgutils.alloca_once_value(builder, wholes([-(2 ** (bits - 1))] * LANES))
        lowest = cgutils.alloca_once_value(builder, wholes([2 ** (bits - 1) - 1] * LANES))
        with cgutils.for_range(builder, stop, start=start) as loop:
            row = builder.zext(load(order_data, loop.index), start.type)
            now = builder.add(builder.load(total), load(row_data, row))
            builder.store(now, total)
            for extreme, beyond in ((highest, ">"), (lowest, "<")):
                before = builder.load(extreme)
                further = builder.icmp_signed(beyond, now, before)
                builder.store(builder.select(further, now, before), extreme)
        builder.store(builder.load(total), stored, align=1)

        upper_row = builder.add(band, band)
        upper = load(vectors(5, reals), upper_row)
        lower = builder.fneg(load(vectors(5, reals), builder.add(upper_row, band.type(1))))
        above = builder.fcmp_ordered(">=", widened(builder.load(highest), rise), upper)
        below = builder.fcmp_ordered("<=", widened(builder.load(lowest), fall), lower)
        return builder.bitcast(builder.or_(above, below), ir.IntType(LANES))

    return signature, generate
