"""Reading a lab's move log: which column is what, and which rows belong together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foragesim.errors import InputError
from foragesim.scoring.codings import (
    FLAGS,
    FORCED,
    SIDES,
    VERDICTS,
    categorical,
    combined,
    decode,
    joined,
    plain,
    pooled,
)
from foragesim.scoring.columns import (
    FILE,
    Columns,
    Roles,
    column_option,
    find_roles,
    refuse_merging,
    sequence_option,
    wanted_names,
)
from foragesim.tables import Sheet, read_table
from foragesim.tables.sheet import Labels

Table: TypeAlias = str | Path | pd.DataFrame

_HUGE = 1e15


@dataclass(frozen=True, eq=False)
class Log:
    """Decisions in the order that they were made, sequence by sequence."""

    organism: str
    frame: pd.DataFrame
    """Has sequence (a number from 0), individual, treatment, trial and forced. For Physarum it
    adds choice (1 is right) and reward (in standard blocks); for the insect energy,
    handling_time and accepted, with samples and species if they are logged."""
    report: list[str]
    """How the log was read."""


def read_log(
    source: Table | Sequence[Table],
    columns: Columns | None = None,
    names: Sequence[str] | None = None,
    where: Mapping[str, Any] | None = None,
    unit: float | None = None,
) -> Log:
    """Read moves from a file, several files, a pattern such as "logs/*.csv", or a DataFrame.

    `columns` says which column plays each role, as in {"sequence": ["subject", "block"]}.
    `names` names the columns of files with no header. `where` keeps the rows in which a column
    has a value, or one of a list. `unit` is the reward of one standard block.
    """
    sources = [source] if isinstance(source, str | Path | pd.DataFrame) else list(source)
    sources = [table for given in sources for table in _matching(given)]
    _refuse_repeats(sources)
    wanted = [*wanted_names(columns or {}), *(where or {})]
    sheets = [read_table(table, names, wanted) for table in sources]
    files = _Files(sheets, find_roles(sheets, columns or {}))
    organism = "physarum" if "choice" in files.roles else "insect"
    kept = {n: v if isinstance(v, list | tuple | set) else [v] for n, v in (where or {}).items()}
    if organism == "physarum" and not files.roles.keys() & {"sequence", "trial"}:
        used = files.roles | {"where": [name for name in kept if len(kept[name]) == 1]}
        for table, sheet in zip(sources, sheets, strict=True):
            unread = len(sheet.header) > sheet.table.num_columns
            refuse_merging(read_table(table, names, sheet.header) if unread else sheet, used)
        del sheet
    for name, values in kept.items():
        files.select(name, values)
    data = _moves(files, unit) if organism == "physarum" else _verdicts(files)
    data["forced"] = np.zeros(len(files), bool)
    if "forced" in files.roles:
        data["forced"] = files.decoded("forced", FORCED, ("free", "forced")) > 0
    log = Log(organism, _in_order(files, data), files.report())
    del files, sheets
    pa.default_memory_pool().release_unused()  # Arrow would keep the cells' memory for itself
    return log


class _Files:
    """The files of one log, read as if they were one table."""

    def __init__(self, sheets: list[Sheet], roles: Roles) -> None:
        self.sheets, self.roles = sheets, roles
        self.name = sheets[0].source if len(sheets) == 1 else f"{len(sheets):,} files"
        self.skipped = Counter({"blank": sum(sheet.blank_rows for sheet in sheets)})
        self.skipped["of totals"] = sum(sheet.total_rows for sheet in sheets)
        self.notes: list[str] = []
        self._rows = len(self) + self.skipped.total()

    def __len__(self) -> int:
        return sum(map(len, self.sheets))

    def parts(self, role: str) -> list[tuple[Sheet, str]]:
        return [(sheet, sheet.require(self.roles[role][0])) for sheet in self.sheets]

    def skip(self, unwanted: np.ndarray, reason: str) -> None:
        pieces = np.split(unwanted, np.cumsum([len(sheet) for sheet in self.sheets]))
        self.sheets = [sheet.only(~bad) for sheet, bad in zip(self.sheets, pieces, strict=False)]
        self.skipped[reason] += int(unwanted.sum())
        if not len(self):
            cause = f" (skipped: {self._reasons()})" if self._rows else ""
            raise InputError(f"{self.name}: no moves are left to read{cause}. Check the rows.")

    def select(self, name: str, values: Any) -> None:
        codes, labels = self.labels(name)
        allowed = {_comparable(value) for value in values}
        kept = np.array([_comparable(label) in allowed for label in labels.to_pylist()], bool)
        self.skip(~kept[codes], f"where {name} is not {' or '.join(map(str, values))}")

    def skip_missing(self, role: str, reason: str) -> None:
        self.skip(np.concatenate([s.labels(c).missing() for s, c in self.parts(role)]), reason)

    def labels(self, name: str) -> Labels:
        if name == FILE and not self.sheets[0].find(FILE):
            return self.origins()
        return pooled([sheet.labels(sheet.require(name)) for sheet in self.sheets])

    def origins(self) -> Labels:
        """Each row's file, by its name if that tells the files apart."""
        sheets = [sheet for sheet in self.sheets if len(sheet)]
        names = [Path(sheet.source).stem for sheet in sheets]
        if len({name.lower() for name in names}) < len(names):
            names = [f"{sheet.source} ({number})" for number, sheet in enumerate(sheets, 1)]
        codes = np.arange(len(sheets), dtype=np.int32).repeat([len(sheet) for sheet in sheets])
        return Labels(codes, pa.array(names))

    def keys(self, role: str) -> list[Labels]:
        """The columns of a role that says where a row belongs, so that none may be empty."""
        columns = [self.labels(name) for name in self.roles.get(role, ())]
        pa.default_memory_pool().release_unused()
        for name, (codes, values) in zip(self.roles.get(role, ()), columns, strict=True):
            if (empty := values.index("").as_py()) >= 0:
                place = self.place(int((codes == empty).argmax()))
                raise InputError(f"{place}: {name} is empty, so the {role} is unknown. Fill it in.")
        return columns

    def numbers(self, role: str) -> np.ndarray:
        numbers = np.concatenate([sheet.numbers(column) for sheet, column in self.parts(role)])
        self.refuse(role, abs(numbers) > _HUGE, f"is beyond {_HUGE:g}. Use a larger unit.")
        return numbers

    def decoded(self, role: str, codings: Any, meanings: tuple[str, str]) -> np.ndarray:
        values, coding = decode(self.parts(role), codings, meanings)
        self.notes.append(f"{role.capitalize()}: {coding}.")
        return values

    def refuse(self, role: str, bad: np.ndarray, cause: str) -> None:
        for sheet, column in self.parts(role) if bad.any() else ():
            if bad[: len(sheet)].any():
                raise sheet.fault(column, bad, cause)
            bad = bad[len(sheet) :]

    def place(self, position: int) -> str:
        starts = np.cumsum([0, *map(len, self.sheets)])
        file = int(starts.searchsorted(position, "right")) - 1
        return self.sheets[file].place(position - starts[file])

    def report(self) -> list[str]:
        forms = "; ".join(list(dict.fromkeys(sheet.form for sheet in self.sheets))[:3])
        roles = ", ".join(f"{role} = {' + '.join(names)}" for role, names in self.roles.items())
        skipped = f"Skipped rows: {self._reasons() or 'none'}."
        read = f"Read {self._rows:,} rows from {self.name} ({forms})."
        return [read, f"Columns: {roles}.", *self.notes, skipped]

    def _reasons(self) -> str:
        return "; ".join(f"{count:,} {reason}" for reason, count in self.skipped.items() if count)


def _matching(source: Any) -> list[Any]:
    """The files that a pattern stands for, as Python has no shell to expand it."""
    if not isinstance(source, str | Path) or (path := Path(source)).exists():
        return [source]
    return sorted(p for p in path.parent.glob("*") if p.match(path.name)) or [source]


def _refuse_repeats(sources: list[Any]) -> None:
    if not sources or not all(isinstance(s, str | Path | pd.DataFrame) for s in sources):
        raise InputError("moves come from files or DataFrames. Give at least one.")
    paths = Counter(Path(s).resolve() for s in sources if not isinstance(s, pd.DataFrame))
    for path, count in paths.items():
        if count > 1:
            raise InputError(f"{path.name} is given {count} times, so would count again. Keep one.")


def _comparable(value: Any) -> str | float:
    word = plain(value)
    try:
        return float({"true": "1", "false": "0"}.get(word, word).replace(",", "."))
    except ValueError:
        return word


def _moves(files: _Files, unit: float | None) -> dict[str, Any]:
    files.skip_missing("choice", "missed (no choice)")
    reward = _rewards(files)
    if (unknown := np.isnan(reward)).any():
        if not (reward <= 0).any():
            cause = "could mean a blank, as no reward is 0. Write 0 for a blank, or remove the row."
            files.refuse("reward", unknown, cause)
        files.skip(unknown, "missed (no reward)")
        reward = reward[~unknown]
    choice = files.decoded("choice", SIDES, ("left", "right"))
    if unit is None:
        unit = float(np.median(reward[reward > 0])) if (reward > 0).any() else 1.0
        origin = "the median positive reward"
    elif isinstance(unit, int | float) and 1 / _HUGE <= unit <= _HUGE:
        origin = "as given"
    else:
        raise InputError(f"unit is {unit!r}, but must be a positive number.")
    files.refuse("reward", reward > 1e9 * unit, f"is over 10^9 units of {unit:g}. Correct it.")
    files.notes.append(f"Reward: one unit is {unit:g} ({origin}); 0 or less is a blank.")
    return {"choice": choice, "reward": np.maximum(reward, 0) / unit}


def _rewards(files: _Files) -> np.ndarray:
    """Amounts, or words such as TRUE and FALSE."""
    sheet, column = next(part for part in files.parts("reward") if len(part[0]))
    first = plain(sheet.table[column][0].as_py())
    if first.isalpha() and first in FLAGS[0][0] + FLAGS[0][1]:
        files.skip_missing("reward", "missed (no reward)")
        return files.decoded("reward", FLAGS, ("blank", "food")).astype(float)
    return files.numbers("reward")


def _verdicts(files: _Files) -> dict[str, Any]:
    files.skip_missing("accepted", "missed (no verdict)")
    roles = [role for role in ("energy", "handling_time", "samples") if role in files.roles]
    data: dict[str, Any] = {}
    for role in roles:
        values = files.numbers(role)
        known = ~np.isnan(values)
        files.skip(~known, f"with no {role}")
        data = {name: column[known] for name, column in (data | {role: values}).items()}
    files.refuse("handling_time", data["handling_time"] < 1e-12, "is not above 0. Correct it.")
    if "samples" in data:
        odd = (data["samples"] < 0) | (data["samples"] % 1 > 0) | (data["samples"] > 10**4)
        files.refuse("samples", odd, "is not a whole number from 0 to 10,000. Correct it.")
        data["samples"] = data["samples"].astype(np.int32)
    if "species" in files.roles:
        data["species"] = categorical(files.labels(files.roles["species"][0]))
    return data | {"accepted": files.decoded("accepted", VERDICTS, ("reject", "accept")) > 0}


def _in_order(files: _Files, data: dict[str, Any]) -> pd.DataFrame:
    """Add who made each move and under which treatment, and sort the moves."""
    everyone = Labels(np.zeros(len(files), np.int32), pa.array(["all"]))
    own, treatments = files.keys("sequence"), files.keys("treatment")
    file = [files.origins()] if len(files.sheets) > 1 else []
    by = files.roles.get("sequence", [])
    if by == [FILE] and not files.sheets[0].find(FILE):
        file = []
    by = [FILE] * len(file) + by
    trial = files.numbers("trial") if "trial" in files.roles else None
    if trial is not None:
        files.refuse("trial", np.isnan(trial), "is no trial number. Fill it in.")
    sequence = combined([*file, *own] or [everyone])
    order, repeat = _sorted(sequence, trial)
    # A treatment that begins in mid-sequence, with the trial numbers running on, splits nothing.
    apart = treatments if trial is None or repeat else []
    if apart:
        sequence, by = combined([*file, *own, *apart]), [*by, "treatment"]
        order, repeat = _sorted(sequence, trial)
    if repeat and trial is not None:
        first, again = (files.place(position) for position in repeat)
        raise InputError(
            f"{again}: trial {trial[repeat[0]]:g} repeats within one sequence (see "
            f"{first.rpartition(', ')[2]}). Name every column that tells sequences apart, as in "
            f"{sequence_option(files.sheets[0], files.roles)}."
        )
    who = files.keys("individual") or [*file, *own[:1]] or [everyone]
    data = {
        "sequence": sequence,
        "individual": categorical(joined(who)),
        "treatment": categorical(joined(treatments or [everyone])),
        "trial": trial,
        **data,
    }
    frame = pd.DataFrame({k: v[order] for k, v in data.items() if v is not None}, copy=False)
    if trial is None:
        frame.insert(3, "trial", frame.groupby("sequence").cumcount() + 1)
    ordering = "the rows" if trial is None else files.roles["trial"][0].rstrip(".")
    files.notes.append(
        f"Sequences: {sequence.max() + 1:,}{', one for each ' if by else ''}{' + '.join(by)}, "
        f"in the order of {ordering}."
    )
    if apart and own and "individual" not in files.roles:
        name = files.roles["sequence"][0]
        if combined([*who, *apart]).max() >= (count := len(data["individual"].categories)):
            option = column_option("individual", [name, *files.roles["treatment"]])
            files.notes.append(
                f"Individuals: {count:,}, if the same {name} in two treatments is the same "
                f"forager. If not, add {option}."
            )
    return frame


def _sorted(sequence: np.ndarray, trial: np.ndarray | None) -> tuple[Any, list[int]]:
    """The order of the rows, and the first two that claim the same place in it."""
    step = np.diff(sequence)
    if trial is None:
        return slice(None) if (step >= 0).all() else sequence.argsort(kind="stable"), []
    if ((step > 0) | ((step == 0) & (trial[1:] > trial[:-1]))).all():
        return slice(None), []
    order = pc.sort_indices(
        pa.table([sequence, trial], ["a", "b"]), [("a", "ascending"), ("b", "ascending")]
    ).to_numpy()
    same = np.flatnonzero((np.diff(sequence[order]) == 0) & (np.diff(trial[order]) == 0))
    if not len(same):
        return order, []
    first = same[order[same + 1].argmin()]
    return order, order[first : first + 2].tolist()
