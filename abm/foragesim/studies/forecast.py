"""A dry run: how many cells there are and, from timing a few in part, how long they will take."""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from foragesim.studies.cells import PILOT, Trial
from foragesim.studies.plan import Plan

_CELLS_TIMED = 12
_SECONDS_ALLOWED = 3.0
_MOVES_TIMED = 200_000
_MOVES_PER_SECOND = 1e7  # assumed where even one replicate is too long to time
_SECONDS_PER_CELL = 5e-4  # checking and storing it


@dataclass(frozen=True)
class Forecast:
    """What a study would take. `seconds` leaves out start-up, compilation and the report."""

    name: str
    cells: int
    added: int
    """How many of the cells are baselines that the design lacked."""
    jobs: int
    seconds: float

    def __repr__(self) -> str:
        added = f" ({self.added:,} added as baseline)" if self.added else ""
        cores = f"{self.jobs} core{'s' * (self.jobs > 1)}"
        return (
            f"{self.name}: {self.cells:,} cells{added}, all valid. "
            f"Estimated time: {_duration(self.seconds)} on {cores}."
        )


def forecast(plan: Plan, jobs: int) -> Forecast:
    """Time a random few cells, with few replicates, and scale up."""
    cells = np.random.default_rng(0).choice(len(plan), min(len(plan), _CELLS_TIMED), replace=False)
    costs: list[float] = []
    start = time.monotonic()
    for cell in cells.tolist():
        with contextlib.suppress(Exception):  # a cell that fails takes no time worth counting
            _cost(plan, cell)  # compiles what this cell needs
            costs.append(_cost(plan, cell))
        if len(costs) >= 3 and time.monotonic() - start > _SECONDS_ALLOWED:
            break
    seconds = len(plan) * (float(np.mean(costs or 0)) / jobs + _SECONDS_PER_CELL)
    return Forecast(plan.name, len(plan), len(plan) - plan.designed, jobs, seconds)


def _cost(plan: Plan, cell: int) -> float:
    """A cell's seconds on one core."""
    trial, spec = Trial(plan, cell, 1, lambda finished: None), plan.spec
    settling, _ = _timed(lambda: trial.settle({}))
    if trial.exact:
        return settling
    moves, wanted = trial.replicates.setup.moves, float(trial.scenario.replicates)
    if moves > 20 * _MOVES_TIMED:
        return settling + (PILOT if spec.precision else wanted) * moves / _MOVES_PER_SECOND
    count = int(
        min(max(_MOVES_TIMED // moves, 2), spec.max_replicates if spec.precision else wanted)
    )
    seconds, table = _timed(lambda: trial.measure(count, None))
    if spec.precision:
        wanted = min(max(1.1 * count * trial.excess(table, None) ** 2, PILOT), spec.max_replicates)
    return settling + seconds * wanted / count


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if (amount := seconds / size) >= 1.5:
            return f"about {round(amount, min(1 - math.floor(math.log10(amount)), 0)):,.0f} {unit}"
    return "a second or so"
