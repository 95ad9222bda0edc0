"""A digest of a function and of everything that it reads.

numba's own cache looks only at the file that holds a function, so it runs stale code when a
helper or a constant changes elsewhere. Naming each cache entry after this digest prevents that.
"""

import hashlib
import inspect
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

LIBRARY_FOLDERS = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def in_package(module: str | None) -> bool:
    return (module or "").partition(".")[0] == "foragesim"


def own_function(value: Any) -> FunctionType | None:
    """The Python function behind `value`, unless it belongs to a third-party library."""
    if isinstance(value, ModuleType | type) or not callable(value):
        return None
    function = inspect.unwrap(value)
    if not isinstance(function, FunctionType):
        return None
    library = function.__code__.co_filename.startswith(LIBRARY_FOLDERS)
    return function if in_package(function.__module__) or not library else None


def names_in(code: CodeType) -> list[str]:
    """The global and attribute names that `code` and its inner functions use."""
    inner = (names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]


def references(function: FunctionType) -> dict[str, Any]:
    """The globals and closure variables that `function` reads, by name."""
    scope, code = function.__globals__, function.__code__
    found = {name: scope[name] for name in names_in(code) if name in scope}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    return found | {name: cell.cell_contents for name, cell in cells}


def reachable(*roots: Any, into_package: bool = True) -> Iterator[Any]:
    """Every function, module and constant that `roots` lead to, in a fixed order.

    Without `into_package` it stops at foragesim's own functions and modules.
    """
    seen: set[int] = set()

    def visit(value: Any, names: list[str]) -> Iterator[Any]:
        function = own_function(value)
        if isinstance(value, ModuleType):
            yield value
            for name in names if into_package or not in_package(value.__name__) else ():
                if name in vars(value):
                    yield from visit(vars(value)[name], [n for n in names if n != name])
        elif function is None:
            yield value
        elif id(function) not in seen:
            seen.add(id(function))
            yield function
            if in_package(function.__module__) and not into_package:
                return
            used = list(dict.fromkeys(names_in(function.__code__)))
            for inner in (*references(function).values(), *(function.__defaults__ or ())):
                yield from visit(inner, used)

    for root in roots:
        yield from visit(root, [])


def bytecode(function: FunctionType) -> str:
    """What a function does, whatever its file, comments and line numbers."""

    def describe(code: CodeType) -> tuple[Any, ...]:
        constants = [describe(c) if isinstance(c, CodeType) else c for c in code.co_consts]
        return code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable, constants

    return repr(describe(function.__code__))


def fingerprint(*roots: Any) -> str:
    """A digest that changes when any of `roots`, or anything that they read, changes."""
    return digest(reachable(*roots), bytecode)


def digest(values: Iterable[Any], text_of: Callable[[FunctionType], str]) -> str:
    """A hash of `values`, with each function standing for its `text_of`."""
    texts = (text_of(f) if (f := own_function(value)) else _describe(value) for value in values)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple | list):
        return repr([getattr(value, "_fields", ()), *map(_describe, value)])
    if isinstance(value, dict):
        return _describe(list(value.items()))
    if isinstance(value, set | frozenset):
        return repr(sorted(map(_describe, value)))
    if isinstance(value, type):
        members = getattr(value, "_fields", None) or getattr(value, "__members__", None)
        return f"{value.__name__}{members}"
    if isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | None):
        return repr(value)
    return f"{type(value).__name__}:{getattr(value, '__name__', '')}"
