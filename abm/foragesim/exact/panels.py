"""Arithmetic on panels of 16 numbers, in vector instructions.

numba leaves loops this short scalar, which makes the walk several times slower. Arrays are flat,
and an index counts panels, or blocks of 16 × 16.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from foragesim.jit import compiled

SIZE = 16
_FAST = ("fast",)


@compiled
def zeros(panels: int) -> np.ndarray:
    """Panels that begin on a cache line, so that no load straddles two."""
    room = np.zeros(panels * SIZE + 8)
    start = -np.int64(room.ctypes.data // 8) % 8
    return room[start : start + panels * SIZE]


def _pointers(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The addresses of the panels that (array, index) pairs of arguments name."""
    arrays = zip(signature.args[::2], values[::2], values[1::2], strict=True)
    panel = ir.VectorType(ir.DoubleType(), SIZE).as_pointer()
    return [
        builder.gep(builder.bitcast(context.make_array(kind)(context, builder, a).data, panel), [i])
        for kind, a, i in arrays
    ]


@intrinsic
def add_product(typing: Any, out: Any, i: Any, rows: Any, first: Any, given: Any, j: Any) -> Any:
    """Add to panel i of `out` the 16 `rows` from `first`, weighted by panel j of `given`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target, block, source = _pointers(context, builder, signature, values)
        total, weights = builder.load(target, align=8), builder.load(source, align=8)
        for n in range(SIZE):
            lane = ir.Constant(ir.VectorType(cgutils.int32_t, SIZE), [n] * SIZE)
            weight = builder.shuffle_vector(weights, weights, lane)
            row = builder.load(builder.gep(block, [cgutils.int32_t(n)]), align=8)
            total = builder.fadd(total, builder.fmul(weight, row, flags=_FAST), flags=_FAST)
        builder.store(total, target, align=8)

    return types.void(out, types.intp, rows, types.intp, given, types.intp), generate


@intrinsic
def dot(typing: Any, this: Any, i: Any, other: Any, j: Any) -> Any:
    """Panel i of `this` times panel j of the `other`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = (
            builder.load(panel, align=8) for panel in _pointers(context, builder, signature, values)
        )
        number = ir.DoubleType()
        kind = ir.FunctionType(number, [number, left.type])
        name = f"llvm.vector.reduce.fadd.v{SIZE}f64"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [number(0), builder.fmul(left, right)], fastmath=_FAST)

    return types.float64(this, types.intp, other, types.intp), generate
