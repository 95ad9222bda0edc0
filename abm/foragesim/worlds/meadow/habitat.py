"""The meadow as it stands at the start, and after each intervention."""

import math
from typing import NamedTuple

import numpy as np

from foragesim.errors import InputError
from foragesim.scenario import InsectScenario
from foragesim.scenario.meadow import Community
from foragesim.worlds.meadow.flowers import Flowers, best_rate, grow
from foragesim.worlds.meadow.space import mean_flight, neighbour_lists, positions

MAX_ENTRIES = 6 * 10**7


class Habitat(NamedTuple):
    """The meadow between two interventions, and the truths that an informed insect knows."""

    stand: int
    """Which row of `Landscape.abundance` says what is in flower."""
    search_time: float
    mean_energy: float
    mean_handling_time: float
    best_rate: float


class Landscape(NamedTuple):
    """Every flower that a replicate may meet, and the habitats that they form in turn."""

    energy: np.ndarray
    handling_time: np.ndarray
    species: np.ndarray
    points: np.ndarray
    side: float
    """The meadow is a square of this side."""
    abundance: np.ndarray
    """By stand and flower. A row sums to 1, or to 0 once no flower is left."""
    neighbours: np.ndarray
    """By stand and flower, in a spatial meadow."""
    habitats: list[Habitat]


def landscape(scenario: InsectScenario, replicate: int = 0) -> Landscape:
    """The flowers and habitats of one replicate. All share the first, unless `redraw` is set."""
    meadow, space, changes = scenario.meadow, scenario.meadow.space, scenario.schedule()
    address = scenario.seed or 0, replicate if meadow.redraw else 0
    communities = scenario.communities()
    planted = [meadow, *(c for c, n in zip(communities[1:], changes, strict=True) if n.replants)]
    _refuse_oversized(scenario, planted)
    beds = [_grow(scenario, community, *address) for community in planted]
    flowers = Flowers(*map(np.concatenate, zip(*beds, strict=True)))
    bed_of = np.repeat(np.arange(len(beds)), [len(bed.energy) for bed in beds])
    side = math.sqrt(meadow.size / (space.density if space else 1))
    points = np.concatenate([positions(c.size, side, space, *address) for c in planted])

    stands: list[np.ndarray] = []
    neighbours: list[np.ndarray] = []
    habitats: list[Habitat] = []
    bed, pace, removed = 0, meadow.mean_search_time, set[str]()
    for change, community in zip([None, *changes], communities, strict=True):
        if change and change.replants:
            bed += 1
            if change.species or change.table:
                removed, pace = set(), habitats[-1].search_time
                pace = 1 / community.encounter_rate if community.encounter_rate else pace
        if change and change.remove_species is not None:
            removed.add(change.remove_species)
        standing = flowers.abundance * (bed_of == bed)
        if removed:
            standing *= ~np.isin(flowers.species, list(removed))
        # The other species are met as often as before, so removing one lengthens the search.
        left = standing.sum() if removed else 1.0
        if change and change.search_time is not None:
            pace = change.search_time * (left or 1)
        if not change or change.replants or change.remove_species is not None:
            stands.append(standing / (left or 1))
            if space:
                neighbours.append(neighbour_lists(points, standing > 0, space))
        search_time = pace / (left or 1)
        if space and left:
            if np.count_nonzero(standing) < 2:
                raise InputError(f"{scenario.name}: meadow.space needs two flowers or more.")
            search_time = mean_flight(points, standing > 0, neighbours[-1], space)
        traits, weights = (flowers.energy, flowers.handling_time), stands[-1]
        means = (float((weights * trait).sum()) for trait in traits)
        best = best_rate(*traits, weights, search_time, meadow.search_cost)
        habitats.append(Habitat(len(stands) - 1, search_time, next(means), next(means), best))
    lists = np.array(neighbours) if space else np.empty((0, 0, 0), np.int32)
    return Landscape(*traits, flowers.species, points, side, np.array(stands), lists, habitats)


def _grow(scenario: InsectScenario, community: Community, seed: int, replicate: int) -> Flowers:
    flowers = grow(community, seed, replicate)
    if scenario.meadow.nectar and flowers.energy.min() < 0:
        raise InputError(f"{scenario.name}: meadow.nectar needs energies of 0 or more.")
    if not scenario.meadow.space:
        return flowers
    present = flowers.abundance > 0
    if community.table and np.ptp(flowers.abundance[present]):
        raise InputError(
            f"{scenario.name}: in meadow.space each row is one flower, so abundance cannot "
            "weight it. Repeat the rows instead, or describe [meadow.species]."
        )
    return flowers._replace(abundance=present / present.sum())


def _refuse_oversized(scenario: InsectScenario, planted: list[Community]) -> None:
    stands = len(planted) + sum(c.remove_species is not None for c in scenario.interventions)
    space = scenario.meadow.space
    width = 3 + ((space.neighbours + space.recent) / 2 if space else 0)
    if stands * sum(community.size for community in planted) * width > MAX_ENTRIES:
        raise InputError(
            f"{scenario.name}: so many flowers, through so many changes, would not fit in "
            "memory. Use fewer flowers, or fewer interventions that change them."
        )
