"""Which column of a move log plays which role."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from foragesim.errors import InputError, suggest
from foragesim.tables import Sheet

Columns: TypeAlias = Mapping[str, str | Sequence[str]]
Roles: TypeAlias = dict[str, list[str]]

FILE = "file"
"""Stands for the name of a row's file, as if that were a column."""

_KEYS = ("sequence", "individual", "treatment")  # may each take several columns
_SHARED = (*_KEYS, "trial", "forced")
_NEEDED = {"physarum": ("choice", "reward"), "insect": ("energy", "handling_time", "accepted")}
_OPTIONAL = {"physarum": (), "insect": ("samples", "species")}
ROLES = (*_SHARED, *_NEEDED["physarum"], *_NEEDED["insect"], *_OPTIONAL["insect"])

_TRIALS = ("trial", "trial_number", "trial_no", "trial_num", "trial_index", "move")
_SEQUENCES = ("subject", "subj", "subject_id", "participant", "participant_id", "animal", "id")
_SEQUENCES += ("plate", "replicate", "block", "session", "game")  # type: ignore[assignment]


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
    for role in _NEEDED[organism]:
        if role not in roles:
            raise InputError(
                f'{first.source} has no "{role}" column. Name it with --column {role}=NAME. '
                + suggest(role, first.header)
            )
    if "sequence" not in roles and "individual" in roles:
        roles = {"sequence": roles["individual"]} | roles
    if organism == "physarum" and not roles.keys() & {"sequence", "trial"}:
        _refuse_merging(sheets, roles)
    return roles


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


def _refuse_merging(sheets: Sequence[Sheet], roles: Roles) -> None:
    """With no trial numbers to repeat, a forgotten subject column would pass unnoticed."""
    for sheet in sheets:
        for column in filter(None, map(sheet.find, _SEQUENCES)):
            labels = sheet.labels(column)
            if 1 < len(labels.values) < len(sheet) and [column] not in roles.values():
                raise sheet.fault(
                    column,
                    labels.codes != labels.codes[0],
                    f"may begin a new sequence. If so, add --column sequence={column}; if not, "
                    "add a trial column.",
                )
