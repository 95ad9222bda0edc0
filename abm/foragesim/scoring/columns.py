"""Which column of a move log plays which role."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from foragesim.errors import InputError, suggest
from foragesim.tables import Sheet
from foragesim.tables.sheet import Labels, name_key

Columns: TypeAlias = Mapping[str, str | Sequence[str]]
Roles: TypeAlias = dict[str, list[str]]

FILE = "file"
"""Stands for the name of a row's file, as if that were a column."""

_KEYS = ("sequence", "individual", "treatment")  # may each take several columns
_SHARED = (*_KEYS, "trial", "forced")
_NEEDED = {"physarum": ("choice", "reward"), "insect": ("energy", "handling_time", "accepted")}
_OPTIONAL = {"physarum": (), "insect": ("samples", "species")}
ROLES = (*_SHARED, *_NEEDED["physarum"], *_NEEDED["insect"], *_OPTIONAL["insect"])

_NUMBERED = ("", "number", "no", "nr", "num", "#", "index")
_TRIALS = [name + end for name in ("trial", "move") for end in _NUMBERED]
_FORAGERS = ("subject", "subj", "participant", "animal", "id", "plate", "replicate")
_SEQUENCES = [
    name + end for name in (*_FORAGERS, "block", "session", "game") for end in (*_NUMBERED, "id")
]


def wanted_names(columns: Columns) -> list[str]:
    """Every column that may be needed."""
    given = (name for names in _given(columns).values() for name in names)
    return [*ROLES, *_TRIALS, *_SEQUENCES, FILE, *given]


def find_roles(sheets: Sequence[Sheet], columns: Columns) -> Roles:
    """The columns of each role: those given, or else the one that is named after it."""
    given, first = _given(columns), sheets[0]
    taken = {first.find(name) for names in given.values() for name in names}

    def find(role: str) -> list[str]:
        if role in given:
            return [name if name == FILE else first.require(name) for name in given[role]]
        usual = _TRIALS if role == "trial" else (role,)
        found = (sheet.find(name) for name in usual for sheet in sheets)
        return next(([name] for name in found if name and (name not in taken)), [])

    def merit(organism: str) -> tuple[int, int]:
        needed = _NEEDED[organism]
        return sum(role in given for role in needed), sum(bool(find(role)) for role in needed)

    organism = max(_NEEDED, key=merit)
    relevant = (*_SHARED, *_NEEDED[organism], *_OPTIONAL[organism])
    for role in given.keys() - set(relevant):
        raise InputError(f"a log of {organism} decisions has no role {role}. Remove that column.")
    roles = {role: names for role in relevant if (names := find(role))}
    if absent := [role for role in _NEEDED[organism] if role not in roles]:
        raise _no_columns(first, absent, insect_too=merit(organism) == (0, 0))
    if "sequence" not in roles and "individual" in roles:
        roles = {"sequence": roles["individual"]} | roles
    return roles


def sequence_option(sheet: Sheet, roles: Roles) -> str:
    """The option that would most likely tell the sequences of `sheet` apart."""
    likely = [name for name in _unused(sheet, roles) if name_key(name) in _SEQUENCES]
    names = [*roles.get("sequence", ()), *likely] if likely else ["subject", "block"]
    return column_option("sequence", names)


def column_option(role: str, names: Sequence[str]) -> str:
    """A --column option as it is typed."""
    value = f"{role}={','.join(names)}"
    return f"--column {value}" if re.fullmatch(r"[\w=,.]+", value) else f'--column "{value}"'


def refuse_merging(sheet: Sheet, roles: Roles) -> None:
    """With no trial numbers to repeat, a forgotten subject column would pass unnoticed."""
    for column in sorted(_unused(sheet, roles), key=lambda name: name_key(name) not in _SEQUENCES):
        if pa.types.is_nested(sheet.table[column].type):
            continue
        labels = sheet.labels(column)
        if not 1 < len(labels.values) < len(sheet):
            continue
        if name_key(column) in _SEQUENCES or _in_runs(labels):
            place, names = labels.codes != labels.codes[0], [column]
        elif _in_cycles(labels):
            place, names = np.append(False, labels.codes[1:] == labels.codes[0]), ["NAME"]
        else:
            continue
        raise sheet.fault(
            column,
            place,
            f"may begin a new sequence. If so, add {column_option('sequence', names)}; if each "
            f"file is one sequence, add --column sequence={FILE}.",
        )


def _in_runs(labels: Labels) -> bool:
    """Whether labels stay the same for some rows at a time, as those of plates do."""
    runs = np.diff(np.flatnonzero(np.diff(labels.codes, prepend=-1, append=-1)))
    return bool(np.quantile(runs, 0.25) >= 3) and not labels.missing().any()


def _in_cycles(labels: Labels) -> bool:
    """Whether labels come round again in the same order, as the numbers of moves do."""
    return 2 * len(labels.values) <= len(labels.codes) and (np.diff(labels.codes) == 1).mean() > 0.6


def _unused(sheet: Sheet, roles: Roles) -> list[str]:
    used = {name_key(name) for names in roles.values() for name in names}
    once = (name for name in sheet.header if name and sheet.header.count(name) == 1)
    return [name for name in once if name_key(name) not in used]


def _no_columns(sheet: Sheet, roles: list[str], insect_too: bool) -> InputError:
    names = " or ".join(f'"{role}"' for role in roles)
    options = " ".join(f"--column {role}=NAME" for role in roles)
    other = " (an insect has energy, handling_time and accepted instead)" * insect_too
    return InputError(
        f"{sheet.source} has no {names} column. Name {'them' if roles[1:] else 'it'} with "
        f"{options}{other}. {suggest(roles[0], sheet.header)}"
    )


def _given(columns: Columns) -> Roles:
    given = {}
    for role, names in columns.items():
        if (key := str(role).strip().lower()) not in ROLES:
            raise InputError(f'"{role}" is not a role for a column. {suggest(role, ROLES)}')
        several = isinstance(names, list | tuple)
        listed = names if several else str(names).split(",") if key in _KEYS else [names]
        given[key] = [str(name).strip() for name in listed]
        if not listed or (len(listed) > 1 and key not in _KEYS):
            raise InputError(f"{role} takes one column, but {len(listed)} were given.")
    return given
