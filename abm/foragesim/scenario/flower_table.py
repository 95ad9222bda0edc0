"""Flowers read from a user's table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foragesim.errors import InputError, notice, suggest
from foragesim.scenario.schema import HUGE, TINY
from foragesim.tables import read_table

MAX_FLOWERS = 5 * 10**6
ROLES = ("energy", "handling_time", "species", "abundance")
_LEAST = {"energy": -HUGE, "handling_time": TINY, "abundance": 0.0}


@dataclass(frozen=True, eq=False)
class FlowerTable:
    """Clean columns by role. A scenario carries them, so it needs the file no longer."""

    source: str
    columns: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __repr__(self) -> str:
        return f"<{len(self)} flowers from {self.source}>"

    def without(self, role: str) -> "FlowerTable":
        """The same flowers, for a scenario that overrides one of their traits."""
        kept = {name: column for name, column in self.columns.items() if name != role}
        if not kept.keys() & {"energy", "handling_time"}:
            raise InputError(f"no column of {self.source} is left in use. Set flowers to a count.")
        return FlowerTable(self.source, kept)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns)


def read_flowers(source: str | Path | pd.DataFrame, names: Mapping[str, Any]) -> FlowerTable:
    """Read a flower table whose columns are called `names[role]`, or else by their roles."""
    for role in names.keys() - set(ROLES):
        raise InputError(f'"{role}" is not a role for a column. {suggest(role, ROLES)}')
    sheet = read_table(source, wanted=[*ROLES, *map(str, names.values())])
    found = {r: sheet.require(str(names[r])) if r in names else sheet.find(r) for r in ROLES}
    numbers = {r: sheet.numbers(name) for r, name in found.items() if name and r in _LEAST}
    if not numbers.keys() & {"energy", "handling_time"}:
        raise InputError(
            f'{sheet.source} has no "energy" column. Name it with columns = {{ energy = "..." }}. '
            + suggest("energy", sheet.header)
        )
    for role, values in numbers.items():
        for row in np.flatnonzero((values < _LEAST[role]) | (values > HUGE)):
            raise InputError(
                f"{sheet.place(int(row))}: {role} is {values[row]:g}, but must be from "
                f"{_LEAST[role]:g} to {HUGE:g}."
            )
    complete = ~np.any([np.isnan(values) for values in numbers.values()], axis=0)
    kept = int(complete.sum())
    if not 0 < kept <= MAX_FLOWERS:
        raise InputError(f"{sheet.source} has {kept} complete rows. Give 1 to {MAX_FLOWERS:,}.")
    if kept < len(complete):
        first = sheet.place(int(complete.argmin()))
        notice(f"Skipped {len(complete) - kept} flowers with a missing value, first at {first}.")
    columns = {role: values[complete] for role, values in numbers.items()}
    if "abundance" in columns and not columns["abundance"].any():
        raise InputError(f"{sheet.source}: every abundance is 0. Give some flowers a weight.")
    if species := found["species"]:
        columns["species"] = sheet.text(species)[complete]
    return FlowerTable(sheet.source, columns)
