"""Loading users' rules from a Python file."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from foragesim.decisions.rules import Rule
from foragesim.errors import InputError, RuleError


def load_plugin(path: str | Path) -> list[Rule]:
    """Run a Python file and return the rules that it declares, now usable by name."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: no such plug-in file. Check the path.")
    module = ModuleType(f"plugin_{path.stem}")
    module.__file__ = str(path.resolve())
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        # Importing would trust a .pyc file, which misses an edit made within the same second.
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == module.__file__]
        place = f"{path}, line {lines[-1]}" if lines else path
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise RuleError(f"{place}: {kind}{error}") from error
    finally:
        sys.path.remove(folder)
    rules = [value for value in vars(module).values() if isinstance(value, Rule)]
    if not rules:
        raise RuleError(f"{path} declares no rule. Mark one with @choice_rule or @stopping_rule.")
    return rules
