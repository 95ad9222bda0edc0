"""Compilation with numba, cached on disk and never stale.

Mark functions `@inlined` or `@compiled` to call them from compiled code, and `@kernel` to call
compiled code from Python.
"""

from foragesim.jit.decorators import Kernel, allocating_kernel, compiled, inlined, kernel
from foragesim.jit.records import Record, Table, record, single

__all__ = [
    "Kernel",
    "Record",
    "Table",
    "allocating_kernel",
    "compiled",
    "inlined",
    "kernel",
    "record",
    "single",
]
