"""Finding and reading TOML files: users' own, and those that ship with the package."""

import tomllib
from pathlib import Path
from typing import Any

from foragesim.errors import InputError, suggest

MAX_BYTES = 20 * 2**20

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "scenarios"
FOLDER = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parents[1] / "scenarios"


def shipped(*folders: str) -> dict[str, Path]:
    """The files shipped in `folders`, by names such as "physarum/8e-vs-16e"."""
    files = (path for folder in folders for path in sorted((FOLDER / folder).glob("*.toml")))
    return {f"{path.parent.name}/{path.stem}": path for path in files}


def locate(source: str | Path, *folders: str) -> Path:
    """The file or folder at `source`, or else the shipped file of that name."""
    if Path(source).exists():
        return Path(source)
    names = shipped(*folders)
    if (name := Path(source).as_posix().removesuffix(".toml")) in names:
        return names[name]
    for folder, command in (("studies", "study"), ("physarum", "run"), ("insect", "run")):
        if name in shipped(folder):
            raise InputError(f"{name} needs another command. Use: foragesim {command} {name}")
    short = [full for full in names if full.partition("/")[2] == name]
    fix = suggest(short[0] if short else source, names)
    fix = fix if fix.endswith("?") else "Check the path, or see `foragesim list`."
    raise InputError(f"{source}: no such file or shipped name. {fix}")


def read_toml(path: Path) -> dict[str, Any]:
    """The contents of a TOML file."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".parquet"):
        raise InputError(
            f"{path} is a table, but a TOML file is needed. `foragesim score` takes a log of "
            "moves, and `foragesim new insect` shows how a scenario names a table of flowers."
        )
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def parse_value(text: str) -> Any:
    """A TOML value typed on the command line. A bare word is a string."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
