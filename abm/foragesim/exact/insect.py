"""A lone, informed insect in the meadow as it starts: what it does with each flower."""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from foragesim.decisions.binding import bind, check
from foragesim.decisions.module import judge, with_noise
from foragesim.decisions.rules import ACCEPT, WAIT
from foragesim.decisions.signals import Signal, beats_next, expectations, flower_signal
from foragesim.exact.verdicts import (
    Parameters,
    has_formula,
    is_noiseless,
    verdict_totals,
    verdicts,
)
from foragesim.exact.walk import Totals, Verdicts
from foragesim.jit import Table, kernel
from foragesim.scenario.insect import InsectForager
from foragesim.scenario.meadow import Meadow, Predation
from foragesim.worlds.meadow.habitat import Habitat, Landscape

_CELLS_AT_ONCE = 2**20


@dataclasses.dataclass(frozen=True)
class LoneInsect:
    """A forager, and the kinds of flower that it meets. Flowers that are alike are one kind."""

    forager: InsectForager
    meadow: Meadow
    habitat: Habitat
    energy: np.ndarray
    handling_time: np.ndarray
    abundance: np.ndarray
    kinds: np.ndarray
    """The kind of each flower that is present."""

    @classmethod
    def among(cls, land: Landscape, meadow: Meadow, forager: InsectForager) -> Self:
        present = land.abundance[0] > 0
        traits = (land.energy + 1j * land.handling_time)[present]
        distinct, kinds = np.unique(traits, return_inverse=True)
        abundance = np.bincount(kinds, land.abundance[0][present])
        energy, handling_time = distinct.real.copy(), distinct.imag.copy()
        return cls(forager, meadow, land.habitats[0], energy, handling_time, abundance, kinds)

    def coarsened(self, side: int) -> Self:
        """The same meadow with neighbouring kinds merged, to at most `side` squared."""
        count = len(self.energy)
        if count <= side**2:
            return self
        ranks = [trait.argsort().argsort() for trait in (self.energy, self.handling_time)]
        cells = ranks[0] * side // count * side + ranks[1] * side // count
        merged = np.unique(cells, return_inverse=True)[1]
        abundance = np.bincount(merged, self.abundance)
        return dataclasses.replace(
            self,
            energy=np.bincount(merged, self.abundance * self.energy) / abundance,
            handling_time=np.bincount(merged, self.abundance * self.handling_time) / abundance,
            abundance=abundance,
            kinds=merged[self.kinds],
        )

    @property
    def hazards(self) -> Predation:
        return self.meadow.predation or Predation()

    @property
    def expected(self) -> tuple[float, float]:
        """The net energy (q~) and time (t~) of the next flower."""
        _, search_time, energy, handling_time, _ = self.habitat
        return expectations(energy, handling_time, search_time, self.meadow.search_cost)

    @functools.cached_property
    def signal(self) -> Signal:
        forager = self.forager
        noise = forager.energy_noise, forager.handling_noise, forager.noise_model == "additive"
        with np.errstate(divide="ignore", invalid="ignore"):
            energy, time = self.expected
            signal = flower_signal(
                self.energy, self.handling_time, np.float64(energy), time, *noise
            )
        return Signal(*np.broadcast_arrays(*signal))

    @property
    def overruled(self) -> bool:
        """Whether Eq. 3 decides instead of the rule, as dividing by q~ would reverse it."""
        return self.forager.decision.evidence in ("sampled", "exact") and self.expected[0] <= 0

    @property
    def walks(self) -> bool:
        """Whether verdicts come from summing samples."""
        return self.forager.decision.evidence == "sampled" and not self.overruled

    @property
    def exact(self) -> bool:
        return not self.walks or has_formula(self.forager.decision) or is_noiseless(self.signal)

    def totals(self, parameters: Parameters, walks: int = 1, seed: int = 0) -> Totals:
        """The rule's own verdicts, before any lapse. `walks` and `seed` serve an estimate."""
        forager, ones = self.forager, np.ones(len(self.energy))
        rule, cap = forager.decision, forager.max_samples
        if self.walks:
            return verdict_totals(rule, parameters, self.signal, cap, walks, seed)
        if self.overruled:
            accepted = beats_next(self.energy, self.handling_time, *self.expected)
            return Totals(ones * accepted, 0 * ones, ones * (rule.evidence == "sampled"))
        seen = {
            "exact": (self.signal.benefit, self.signal.cost),
            "optimal": (self.energy, self.habitat.best_rate * self.handling_time),
        }.get(rule.evidence, (ones * math.nan,) * 2)
        module, verdict = bind(rule, parameters), np.empty(len(ones), int)
        _judge_once(module, *seen, verdict)
        check(rule, module[0])
        return Totals(ones * (verdict == ACCEPT), ones * (verdict == WAIT), 0 * ones)

    def timings(self, walks: int, seed: int) -> Iterator[tuple[slice, np.ndarray, Verdicts]]:
        """Some kinds at a time: the samples that each column stands for, and the verdicts."""
        forager, parameters = self.forager, self.forager.parameters
        if not self.walks:
            accepted, undecided, samples = self.totals(parameters)
            found = Verdicts(accepted[:, None], (1 - accepted - undecided)[:, None], undecided)
            yield slice(0, len(accepted)), samples[:1], _lapsing(found, forager.noise)
            return
        cap = forager.max_samples
        size = max(_CELLS_AT_ONCE // cap, 1)
        for first in range(0, len(self.energy), size):
            rows = slice(first, first + size)
            signal = Signal(*(field[rows] for field in self.signal))
            found = verdicts(forager.decision, parameters, signal, cap, walks, seed << 32 | first)
            yield rows, np.arange(1.0, cap + 1), _lapsing(found, forager.noise)

    def affordable_walks(self, parameters: Parameters, samples: float) -> int:
        """How many walks for each kind take about this many samples in all."""
        if self.exact:
            return 1
        return math.ceil(samples / (self.totals(parameters, walks=4).samples + 3).sum())

    def value(self, accepted: np.ndarray, samples: Any, lapsed: bool = False) -> Any:
        """Net energy per unit of time (Eq. 8), or of risk. The last axis runs over kinds.

        `accepted` is the rule's own chance, unless it has already `lapsed`.
        """
        gain, per_sample, per_acceptance, search = self._prices
        accepted = accepted if lapsed else with_noise(accepted, self.forager.noise)
        spent = search + (samples * per_sample).sum(axis=-1) + accepted @ per_acceptance
        net = accepted @ gain - self.meadow.search_cost * self.habitat.search_time
        return net / np.maximum(spent, 1e-100)

    @functools.cached_property
    def _prices(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        by_risk = self.forager.objective == "risk"
        search, assess, handle = [hazard for _, hazard in self.hazards] if by_risk else (1, 1, 1)
        return (
            self.abundance * self.energy,
            self.abundance * (assess * self.forager.sample_time),
            self.abundance * self.handling_time * handle,
            search * self.habitat.search_time,
        )


def _lapsing(own: Verdicts, noise: float) -> Verdicts:
    """In a lapse a coin overrules the verdict, once sampling has ended."""
    if not noise:
        return own
    swapped = noise / 2 * (own.rejected_at - own.accepted_at)
    accepted_at = own.accepted_at + swapped
    accepted_at[:, -1] += noise / 2 * own.undecided
    return Verdicts(accepted_at, own.rejected_at - swapped, (1 - noise / 2) * own.undecided)


@kernel
def _judge_once(modules: Table, benefit: np.ndarray, cost: np.ndarray, out: np.ndarray) -> None:
    for kind in range(len(out)):
        out[kind] = judge(modules[0], benefit[kind], cost[kind], 0)
