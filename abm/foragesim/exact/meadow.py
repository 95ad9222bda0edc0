"""The insect's measures, from the chances and times of its verdicts on each flower."""

import math
from typing import Any, NamedTuple

import numpy as np

from foragesim.decisions.signals import drift_and_sd
from foragesim.exact.insect import LoneInsect
from foragesim.worlds.measures import MEADOW_MEASURES

_SAMPLES = 6e7  # drawn in all, for a rule that has no formula
_BATCHES = 16
_STUDENT = 4.08  # holds 99.9% of Student's t over those batches

Columns = dict[str, np.ndarray]


class MeadowAnswer(NamedTuple):
    """The measures, and what happens to each kind of flower."""

    means: dict[str, float]
    errors: dict[str, float]
    """For an estimate, the half-widths of 99.9% intervals; otherwise empty."""
    kinds: Columns
    walks: int
    """For an estimate, the walks simulated for each kind."""


def solve_meadow(insect: LoneInsect, encounters: float | None) -> MeadowAnswer:
    """Survival and lifetime intake need the bout's `encounters`; the other measures do not."""
    batches = 1 if insect.exact else _BATCHES
    walks = insect.affordable_walks(insect.forager.parameters, _SAMPLES / batches)
    parts = [_visit(insect, walks, seed) for seed in range(1, batches + 1)]
    visit = {name: np.mean([part[name] for part in parts], axis=0) for name in parts[0]}
    means, kinds, errors = _measures(insect, visit, encounters), _describe(insect, visit), {}
    if not insect.exact:
        repeats = [_measures(insect, part, encounters) for part in parts]
        unseen = -math.log(0.001) / (walks * batches)  # what no walk did may still be this likely
        for name, mean in means.items():
            se = np.std([repeat.get(name, mean) for repeat in repeats], ddof=1) / math.sqrt(batches)
            scale = 1 if MEADOW_MEASURES[name].share else abs(mean)
            errors[name] = float(max(_STUDENT * se, unseen * scale * insect.abundance.max()))
        p = visit["accepted"]
        kinds["error"] = 3.3 * np.sqrt(np.abs(p * (1 - p)) / (walks * batches)) + unseen
    return MeadowAnswer(means, errors, kinds, walks * batches)


def yardsticks(insect: LoneInsect) -> dict[str, float]:
    """The intake rates of the optimal diet, and of taking every flower unassessed."""
    energy, time = insect.expected
    return {"optimal_diet_rate": insect.habitat.best_rate, "no_choice_rate": energy / time}


def _lived(hazard: float, duration: Any) -> Any:
    """The mean part of `duration` that the insect lives through."""
    return -np.expm1(-hazard * duration) / hazard if hazard > 1e-100 else duration


def _visit(insect: LoneInsect, walks: int, seed: int) -> Columns:
    """By kind, the expectations of one assessment."""
    names = "accepted", "accept_samples", "handled", "undecided", "samples", "assessing"
    visit = {name: np.empty(len(insect.energy)) for name in (*names, "rejected", "reject_samples")}
    hazard = insect.hazards.assess
    for rows, samples, (accepted_at, rejected_at, undecided) in insect.timings(walks, seed):
        durations = samples * insect.forager.sample_time
        lived, alive = _lived(hazard, durations), np.exp(-hazard * durations)
        weights = np.array([np.ones(len(samples)), samples, lived, alive])
        accepting, rejecting = (
            np.einsum("kn,wn->wk", p, weights) for p in (accepted_at, rejected_at)
        )
        ended = accepting + rejecting + weights[:, -1:] * undecided
        visit["accepted"][rows], visit["accept_samples"][rows] = accepting[:2]
        visit["rejected"][rows], visit["reject_samples"][rows] = rejecting[:2]
        visit["handled"][rows], visit["undecided"][rows] = accepting[3], undecided
        visit["samples"][rows], visit["assessing"][rows] = ended[1:3]
    return visit


def _profitable(insect: LoneInsect) -> np.ndarray:
    return insect.energy >= insect.habitat.best_rate * insect.handling_time


def _measures(insect: LoneInsect, visit: Columns, encounters: float | None) -> dict[str, float]:
    """Totals for one search and what follows it, divided as a run divides its own."""
    hazards, habitat, profitable = insect.hazards, insect.habitat, _profitable(insect)
    arrives = 1 / (1 + hazards.search * habitat.search_time)
    met, searching = arrives * insect.abundance, arrives * habitat.search_time
    assessing, handled = met @ visit["assessing"], met * visit["handled"]
    handling = handled @ _lived(hazards.handle, insect.handling_time)
    gain = handled @ (insect.energy * np.exp(-hazards.handle * insect.handling_time))
    net, time = gain - insect.meadow.search_cost * searching, searching + assessing + handling
    totals = {
        "net_energy": net,
        "time": time,
        "encounters": met.sum(),
        "acceptances": met @ visit["accepted"],
        "samples_taken": met @ visit["samples"],
        "false_positives": met @ (visit["accepted"] * ~profitable),
        "false_negatives": met @ ((visit["rejected"] + visit["undecided"]) * profitable),
    }
    if habitat.best_rate > 0:
        totals["optimal_energy"] = habitat.best_rate * time
    if insect.meadow.predation and encounters:
        dies = hazards.search * searching + hazards.assess * assessing + hazards.handle * handling
        log_survival = encounters * math.log1p(-dies) if dies < 1 else -math.inf
        searches = -math.expm1(log_survival) / dies if dies else encounters
        totals |= {"foragers": 1 / searches, "survivors": math.exp(log_survival) / searches}
    return {
        name: float(totals[numerator] / totals[denominator])
        for name, (numerator, denominator, *_) in MEADOW_MEASURES.items()
        if numerator in totals and denominator and totals.get(denominator)
    }


def _describe(insect: LoneInsect, visit: Columns) -> Columns:
    def mean_time(samples: np.ndarray, chance: np.ndarray) -> np.ndarray:
        return samples * insect.forager.sample_time / np.where(chance > 1e-9, chance, np.nan)

    drift, sd = drift_and_sd(insect.signal) if insect.expected[0] > 0 else (np.nan, np.nan)
    return {
        "profitability": insect.energy / insect.handling_time,
        "in_optimal_diet": _profitable(insect),
        "utility": np.broadcast_to(drift, len(insect.energy)),
        "utility_sd": np.broadcast_to(sd, len(insect.energy)),
        "p_accept": visit["accepted"].clip(0, 1),
        "p_undecided": visit["undecided"],
        "samples": visit["samples"],
        "accept_time": mean_time(visit["accept_samples"], visit["accepted"]),
        "reject_time": mean_time(visit["reject_samples"], visit["rejected"]),
    }
