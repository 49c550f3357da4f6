"""Eight floats as one numba value, so that a kernel fits eight models at once.

numba's vectoriser leaves loops this short alone. LLVM maps these vectors to whatever
the processor has. Arrays of lanes are C-contiguous, with a vector in each row.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
REALS, WHOLES = (ir.VectorType(kind, LANES) for kind in (ir.DoubleType(), ir.IntType(64)))


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, REALS))


@njit(cache=True)
def zeros(rows: int) -> np.ndarray:
    """An array of lanes whose rows start on cache lines."""
    memory = np.zeros((rows + 1) * LANES)
    start = (LANES - np.intp(memory.ctypes.data) // 8 % LANES) % LANES
    return memory[start : start + rows * LANES].reshape(rows, LANES)


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, REALS.as_pointer()), [args[1]])


@intrinsic
def load(_typing: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, signature, args), align=8)

    return _LANES(array, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=8)

    return types.void(array, types.intp, _LANES), generate


@intrinsic
def every(_typing: Any, value: Any) -> Any:
    """`value` in every lane."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        one = builder.insert_element(REALS(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))

    return _LANES(types.float64), generate


def _lanewise(build: Callable[..., Any]) -> Any:
    def typed(_typing: Any, a: Any, b: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _context, builder, _sig, args: build(builder, *args)

    return intrinsic(typed)


larger = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@intrinsic
def split(_typing: Any, value: Any) -> Any:
    """Positive normal floats as m × 2^e with 1 <= m < 2: gives m and e."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], WHOLES)
        fraction = builder.and_(bits, WHOLES([2**52 - 1] * LANES))
        mantissa = builder.bitcast(builder.or_(fraction, WHOLES([1023 << 52] * LANES)), REALS)
        biased = builder.lshr(bits, WHOLES([52] * LANES))
        exponent = builder.sitofp(builder.sub(biased, WHOLES([1023] * LANES)), REALS)
        return context.make_tuple(builder, signature.return_type, [mantissa, exponent])

    return types.UniTuple(_LANES, 2)(_LANES), generate


def _define(sign: Any, instruction: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(sign)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _LANES else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
