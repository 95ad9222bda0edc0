"""From a lab's log to `Moves`, by adding what the forager is taken to have known."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from foragesim.decisions.signals import beats_next, expectations
from foragesim.errors import InputError
from foragesim.scenario import InsectScenario, PhysarumScenario, Source, load
from foragesim.scenario.meadow import Community
from foragesim.scoring.log import Log
from foragesim.scoring.moves import NOISES, Groups, Moves, spread
from foragesim.worlds.arena.layout import fixed_blocks
from foragesim.worlds.meadow.flowers import best_rate
from foragesim.worlds.meadow.habitat import landscape

NO_SPECIES = "it chooses between species, and none are logged"

_ANY_ARENA = {"arena": {"left": {"rewards": 1}, "right": {"rewards": 1}}}


def from_log(log: Log, source: Source | None, set: Mapping[str, Any]) -> tuple[Moves, list[str]]:
    """The moves of a log, and lines that say what was assumed."""
    frame, physarum = log.frame, log.organism == "physarum"
    scenario = load(source or {"organism": log.organism, **(_ANY_ARENA if physarum else {})}, set)
    if scenario.organism != log.organism:
        raise InputError(
            f"{scenario.name} is a scenario for {scenario.organism}, but the log holds "
            f"{log.organism} decisions. Give a scenario of that kind."
        )
    forager, kinds = scenario.forager, ("treatment", "individual")
    columns = {
        "sequence": frame["sequence"].to_numpy(),
        "choice": frame["choice" if physarum else "accepted"].to_numpy(np.int8),
        "scored": ~frame["forced"].to_numpy(),
        **{kind: frame[kind].cat.codes.to_numpy() for kind in kinds},
        "prior_successes": forager.prior[0],
        "prior_failures": forager.prior[1],
        "max_samples": forager.max_samples,
    }
    moves = Moves(
        log.organism,
        spread(columns, len(frame)),
        names={kind: frame[kind].cat.categories for kind in kinds},
        senses_known=bool(NOISES & forager.model_fields_set),
        ran={forager.rule: forager.given} if "rule" in forager.model_fields_set else {},
    )
    if isinstance(scenario, PhysarumScenario):
        return _in_arena(moves, frame, scenario, source is not None)
    return _in_meadow(moves, frame, scenario)


def describe_beliefs(prior: Any, memory: str) -> str:
    food = "counts each reward as 1" if memory == "counts" else "adds each reward in units"
    return f"Beliefs start at Beta({prior[0]:g}, {prior[1]:g}), and memory {food}."


def _in_arena(
    moves: Moves, frame: pd.DataFrame, scenario: PhysarumScenario, laid_out: bool
) -> tuple[Moves, list[str]]:
    forager, reward = scenario.forager, frame["reward"].to_numpy()
    moves = moves.with_columns(
        reward=1.0 * (reward > 0) if forager.memory == "counts" else reward,
        forced=frame["forced"].to_numpy(),
        sensory_noise=forager.sensory_noise,
    )
    ahead = "it needs the layout of the food. Give the arena with --scenario"
    if laid_out:
        ahead = _food_ahead(moves, scenario)
    if isinstance(ahead, str):
        moves.lacks["next_food"] = ahead
    else:
        moves = moves.with_columns(left_next_food=ahead[0], right_next_food=ahead[1])
    return moves, [describe_beliefs(forager.prior, forager.memory)]


def _food_ahead(moves: Moves, scenario: PhysarumScenario) -> Any:
    """The food in each arm's next block at every move, or why that cannot be known."""
    arena = scenario.arena
    if any(arm.kind not in ("even", "blocks") for arm in arena.arms):
        return f"{scenario.name} places food at random. Give each arm block by block"
    if any(change.swap_arms for change in scenario.interventions):
        return f"{scenario.name} swaps the arms, so it has no one layout"
    sizes, right = np.diff(moves.starts), moves["choice"] == 1
    taken = []
    for side in (~right, right):
        before = side.cumsum(dtype=np.int32) - side
        taken.append(before - before[moves.starts[:-1]].repeat(sizes))
    arms = [np.append(fixed_blocks(arena, arm), 0) / arena.standard_food for arm in arena.arms]
    # A log may begin at the start block, or after the two first sites that are always taken.
    for first in (1, 2) if arena.forced_start else (1,):
        ahead = [blocks.take(n + first, mode="clip") for blocks, n in zip(arms, taken, strict=True)]
        if ((np.where(right, ahead[1], ahead[0]) > 0) == (moves["reward"] > 0)).all():
            return ahead
    return f"the rewards in the log do not match the layout in {scenario.name}"


def _in_meadow(
    moves: Moves, frame: pd.DataFrame, scenario: InsectScenario
) -> tuple[Moves, list[str]]:
    meadow, forager = scenario.meadow, scenario.forager
    energy, handling_time = frame["energy"].to_numpy(), frame["handling_time"].to_numpy()
    described = bool(meadow.model_fields_set & Community.model_fields.keys())
    # Without a seed, flowers drawn from ranges would not be those of any one meadow.
    given = described and bool(
        meadow.table or meadow.species or meadow.space or scenario.seed is not None
    )
    if not described and meadow.search_time is None:
        raise InputError(
            "an insect weighs a flower against the search for the next, so scoring needs the mean "
            "search time. Add --set meadow.search_time=TIME, or give a --scenario."
        )
    treatments = Groups(moves.with_columns(scored=True), "treatment")
    known = np.zeros((3, len(moves.names["treatment"])))
    search_time, cost = meadow.mean_search_time, meadow.search_cost
    if given:
        _, search_time, *means, best = landscape(scenario).habitats[0]
        known.T[:] = *expectations(*means, search_time, cost), best  # type: ignore[call-arg]
    for group, code in enumerate(() if given else treatments.codes):
        met = energy[treatments.rows_of(group)], handling_time[treatments.rows_of(group)]
        best = best_rate(*met, np.full(len(met[0]), 1 / len(met[0])), search_time, cost)
        known[:, code] = *expectations(met[0].mean(), met[1].mean(), search_time, cost), best
    next_energy, next_time, best = (
        known[:, 0] if known.shape[1] == 1 else known[:, moves["treatment"]]
    )
    moves = moves.with_columns(
        energy=energy,
        handling_time=handling_time,
        expected_energy=next_energy,
        expected_time=next_time,
        best_rate=best,
        energy_noise=forager.energy_noise,
        handling_noise=forager.handling_noise,
        additive=forager.noise_model == "additive",
    )
    if "samples" in frame:
        samples = frame["samples"].to_numpy()
        moves = moves.with_columns(
            samples=samples, max_samples=max(forager.max_samples, samples.max())
        )
    if "species" in frame:
        success = beats_next(energy, handling_time, next_energy, next_time)
        moves = moves.with_columns(
            species=frame["species"].cat.codes.to_numpy(np.int32), success=success
        )
    else:
        moves.lacks["species"] = NO_SPECIES
    origin = f"the meadow of {scenario.name}" if given else "the flowers met in each treatment"
    report = [f"Search takes {search_time:g} and costs {cost:g} a unit of time. From {origin}:"]
    for name, (net, time, rate) in list(zip(moves.names["treatment"], known.T, strict=True))[:8]:
        report.append(
            f"  {name}: the next flower nets {net:.4g} in {time:.4g}; the best rate is {rate:.4g}."
        )
    return moves, report
