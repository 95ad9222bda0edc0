"""What `solve` and `optimise` return."""

import functools
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foragesim.errors import InputError, suggest
from foragesim.exact.arena import solve_arena
from foragesim.exact.insect import LoneInsect
from foragesim.exact.meadow import solve_meadow, yardsticks
from foragesim.exact.strategy import Strategy
from foragesim.exact.surface import surface
from foragesim.results.storage import new_folder, write_csv, write_parquet
from foragesim.scenario import InsectScenario, PhysarumScenario, Scenario
from foragesim.scenario.meadow import PAPER_RANGES, Meadow
from foragesim.scenario.resolving import own_rules, resolved, with_tables
from foragesim.text import strategy_text
from foragesim.worlds.meadow.habitat import Landscape

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_TIMES = 2 * 10**7
"""Flowers times samples in `times`."""

OBJECTIVES = {"rate": "net energy per unit of time", "risk": "net energy per unit of risk"}
OVERRULED = "A search costs more than a mean flower gives, so Eq. 3 decides, whatever the rule."


class Solution(ABC):
    """The expected values of what `run` measures."""

    exact = True
    """False if the answer rests on simulated walks; `summary` then has an `error` column."""
    seed: int | None = None
    """The seed that drew the flowers, if any were drawn."""

    def __init__(self, scenario: Scenario, columns: dict[str, dict[str, float]]) -> None:
        self._scenario, self._columns = scenario, columns

    @property
    def title(self) -> str:
        return self._scenario.title or self._scenario.name

    @property
    def scenario(self) -> dict[str, Any]:
        """The scenario with every default filled in. It can be solved or run as it is."""
        data, tables = self._resolved()
        return with_tables(data, lambda name: tables[name].frame())

    @property
    def forager(self) -> dict[str, Any]:
        """The rule and its parameters."""
        forager = self._scenario.forager
        return {"rule": forager.rule, **forager.parameters}

    @property
    def summary(self) -> pd.DataFrame:
        """The `mean` of each measure."""
        measures = pd.Index(list(self._columns["mean"]), name="measure")
        values = np.array([list(column.values()) for column in self._columns.values()])
        return pd.DataFrame(values.T, measures, list(self._columns))

    @abstractmethod
    def plot(self) -> "Figure":
        """The figure that `save` writes."""

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "summary": self.summary.to_dict("index"),
            "exact": self.exact,
            "forager": self.forager,
            "seed": self.seed,
            "scenario": self._resolved()[0],
        }

    def save(self, out: str | Path, overwrite: bool = False) -> Path:
        """Write the tables, the figure and a manifest to a folder of their own."""
        data, inputs = self._resolved()
        record = {
            "name": self._scenario.name,
            "seed": self.seed,
            "exact": self.exact,
            "scenario": data,
            "rules": own_rules(self._scenario),
        }
        with new_folder(Path(out), "solution", record, overwrite) as folder:
            for name, table in inputs.items():
                write_parquet(table.frame(), folder / f"{name}.parquet")
            self._write(folder)
        return Path(out)

    def _write(self, folder: Path, suffix: str = "") -> None:
        for name, table in self._tables().items():
            write_csv(table, folder / f"{name}{suffix}.csv")
        self.plot().savefig(folder / f"figure{suffix}.png")

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"summary": self.summary.reset_index()}

    def _resolved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        data, tables = resolved(self._scenario)
        return {k: v for k, v in data.items() if k != "seed" or self.seed is not None}, tables

    def __repr__(self) -> str:
        how = "exact" if self.exact else "estimated"
        return f"{self._scenario.name}: {how}, {strategy_text(self.forager)}\n{self.summary}"


class ArenaSolution(Solution):
    """Physarum's expected outcomes."""

    def __init__(self, scenario: PhysarumScenario) -> None:
        self._answer = solve_arena(scenario)
        super().__init__(scenario, {"mean": self._answer.means})

    @property
    def discovery(self) -> pd.DataFrame:
        """By site: right minus left blocks reached, when either arm first reaches it.

        `reached` is the chance that this happens; `lead` and `lead_sd` suppose that it does.
        """
        _, reached, lead, spread = self._answer
        sites = np.arange(1, len(lead) + 1)
        return pd.DataFrame({"site": sites, "lead": lead, "lead_sd": spread, "reached": reached})

    def plot(self) -> "Figure":
        from foragesim.plots.solutions import plot_arena

        return plot_arena(self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"discovery": self.discovery.to_dict("records")}

    def _tables(self) -> dict[str, pd.DataFrame]:
        return super()._tables() | {"discovery": self.discovery}


class MeadowSolution(Solution):
    """A lone insect's expected outcomes, overall and flower by flower."""

    def __init__(self, scenario: InsectScenario, land: Landscape, insect: LoneInsect) -> None:
        self._land, self._insect = land, insect
        self._answer = solve_meadow(insect, None if scenario.duration else scenario.bout)
        self.exact = insect.exact
        self.seed = scenario.seed if _is_drawn(scenario.meadow) else None
        self.yardsticks = yardsticks(insect)
        """The intake rates of the optimal diet and of taking every flower, predators aside."""
        errors = {} if self.exact else {"error": self._answer.errors}
        super().__init__(scenario, {"mean": self._answer.means, **errors})

    @property
    def forager(self) -> dict[str, Any]:
        return {"rule": self._insect.forager.rule, **self._insect.forager.parameters}

    @property
    def flowers(self) -> pd.DataFrame:
        """For each flower that can be met: its traits, and the chances and times of verdicts."""
        land, present = self._land, np.flatnonzero(self._land.abundance[0])
        traits = {"species": land.species} if any(land.species) else {}
        traits |= {"energy": land.energy, "handling_time": land.handling_time}
        traits |= {"abundance": land.abundance[0]}
        return pd.DataFrame(
            {"flower": present}
            | {name: column[present] for name, column in traits.items()}
            | {name: column[self._insect.kinds] for name, column in self._answer.kinds.items()}
        )

    @functools.cached_property
    def times(self) -> pd.DataFrame:
        """For each flower, the chances of accepting and of rejecting it at each sample."""
        insect, present = self._insect, np.flatnonzero(self._land.abundance[0])
        if insect.walks and len(present) * insect.forager.max_samples > MAX_TIMES:
            raise InputError(
                f"flowers × max_samples is over the limit of {MAX_TIMES:,} rows. "
                "Use pooled_times, or fewer flowers."
            )
        _, samples, parts = zip(*insect.timings(self._answer.walks, 0), strict=True)
        accepted, rejected = (np.vstack([part[i] for part in parts])[insect.kinds] for i in (0, 1))
        rows, columns = np.nonzero(accepted + rejected)
        chances = {"p_accept": accepted[rows, columns], "p_reject": rejected[rows, columns]}
        return pd.DataFrame({"flower": present[rows], **self._at(samples[0][columns]), **chances})

    @functools.cached_property
    def pooled_times(self) -> pd.DataFrame:
        """`times` for one encounter, with the flower left to chance."""
        insect, accepted, rejected = self._insect, 0.0, 0.0
        for rows, samples, found in insect.timings(self._answer.walks, 0):
            columns = self._at(samples)
            accepted += insect.abundance[rows] @ found.accepted_at
            rejected += insect.abundance[rows] @ found.rejected_at
        return pd.DataFrame(columns | {"p_accept": accepted, "p_reject": rejected})

    def plot(self) -> "Figure":
        from foragesim.plots.solutions import plot_meadow

        return plot_meadow(self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | self.yardsticks | {"flowers": self.flowers.to_dict("records")}

    def _at(self, samples: np.ndarray) -> dict[str, np.ndarray]:
        return {"samples": samples.astype(int), "time": samples * self._insect.forager.sample_time}

    def _tables(self) -> dict[str, pd.DataFrame]:
        tables = super()._tables() | {"flowers": self.flowers, "pooled_times": self.pooled_times}
        small = len(tables["flowers"]) * len(self.pooled_times) <= MAX_TIMES / 20
        return tables | ({"times": self.times} if small else {})


class Optimum(MeadowSolution):
    """The best strategy, and the solution of the meadow under it."""

    def __init__(
        self,
        scenario: InsectScenario,
        land: Landscape,
        insect: LoneInsect,
        strategy: Strategy,
        held: list[str],
        note: str,
    ) -> None:
        super().__init__(scenario, land, insect)
        self.free = [
            name for name in strategy.parameters if name not in held and not insect.overruled
        ]
        """The parameters that were optimised."""
        self.edges = strategy.edges
        """Those that do as well at an end of their range."""
        self.objective = insect.forager.objective
        self.note = f"{note} {OVERRULED * insect.overruled}".strip()
        """What a reader should know of this optimum, if anything."""
        self.groups: dict[str, Optimum] = {}
        """The optimum of every group, if the scenario has groups. This one is the first."""

    @property
    def value(self) -> float:
        """The objective under the best strategy."""
        kinds = self._answer.kinds
        return float(self._insect.value(kinds["p_accept"], kinds["samples"], lapsed=True))

    def surface(self, *names: str) -> pd.DataFrame:
        """The `objective` over one or two parameters: by default the first free ones."""
        for name in set(names) - set(self.free):
            raise InputError(f'"{name}" was not optimised. {suggest(name, self.free)}')
        if len(names) > 2:
            raise InputError("a surface spans one or two parameters. Name fewer.")
        return self._surface(tuple(dict.fromkeys(names or self.free[:2]))).copy()

    def plot(self, *names: str) -> "Figure":
        """The fitness surface, beside the chance of accepting each flower."""
        from foragesim.plots.solutions import plot_optimum

        if not self.free:
            return super().plot()
        return plot_optimum(self, self.surface(*names), OBJECTIVES[self.objective])

    def to_dict(self) -> dict[str, Any]:
        groups = {name: group._own_dict() for name, group in self.groups.items()}
        return super().to_dict() | self._own_dict() | {"note": self.note, "groups": groups}

    def _own_dict(self) -> dict[str, Any]:
        keys = "forager", "exact", "objective", "value", "free", "edges"
        return {"summary": self.summary.to_dict("index")} | {k: getattr(self, k) for k in keys}

    @functools.cached_property
    def _surface(self) -> Any:
        insect, best = self._insect, self._insect.forager.parameters
        return functools.cache(lambda names: pd.DataFrame(surface(insect, best, names)))

    def _tables(self) -> dict[str, pd.DataFrame]:
        return super()._tables() | ({"surface": self.surface()} if self.free else {})

    def _write(self, folder: Path, suffix: str = "") -> None:
        # Files are numbered, as a group's name may not be fit for a file's.
        for number, group in enumerate(list(self.groups.values()) or [self], start=1):
            Solution._write(group, folder, f"-{number}" if len(self.groups) > 1 else "")


def _is_drawn(meadow: Meadow) -> bool:
    if meadow.space:
        return True
    if meadow.species:
        return any(kind.energy_sd or kind.handling_time_sd for kind in meadow.species.values())
    listed = meadow.table.columns if meadow.table else ()
    ranges = (getattr(meadow, t) or (t not in listed and r) for t, r in PAPER_RANGES.items())
    return any(limits and limits[0] < limits[1] for limits in ranges)
