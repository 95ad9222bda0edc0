"""Growing the flowers of a community, and the best diet among them."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from foragesim import streams
from foragesim.scenario.meadow import PAPER_RANGES, Community
from foragesim.scenario.schema import TINY
from foragesim.streams import uniforms

_TRAITS = tuple(PAPER_RANGES)


class Flowers(NamedTuple):
    """One array per trait. `abundance` sums to 1; `species` is "" where there are none."""

    energy: np.ndarray
    handling_time: np.ndarray
    abundance: np.ndarray
    species: np.ndarray


def grow(community: Community, seed: int, replicate: int) -> Flowers:
    """The flowers of `community`. One seed gives like flowers in like communities."""
    if community.species:
        return _by_species(community, seed, replicate)
    size = community.size
    columns = dict(community.table.columns) if community.table else {}
    for number, trait in enumerate(_TRAITS):
        if (given := getattr(community, trait)) or trait not in columns:
            low, high = given or PAPER_RANGES[trait]
            draws = uniforms(seed, replicate, streams.FLOWERS, number, size=size)
            columns[trait] = low + (high - low) * draws
    abundance = columns.get("abundance", np.ones(size))
    species = columns.get("species", np.full(size, "", object))
    return Flowers(
        columns["energy"], columns["handling_time"], abundance / abundance.sum(), species
    )


def best_rate(
    energy: np.ndarray,
    handling_time: np.ndarray,
    abundance: np.ndarray,
    search_time: float,
    search_cost: float,
) -> float:
    """W*: the intake rate of the optimal diet (Eq. 2). The diet may be empty."""
    order = np.argsort(-energy / handling_time, kind="stable")
    order = order[abundance[order] > 0]
    gained = np.cumsum((abundance * energy)[order]) - search_cost * search_time
    spent = np.cumsum((abundance * handling_time)[order]) + search_time
    # Without search time the best flowers pay exactly W*, and rounding must not exclude them.
    rate = (gained / spent).max(initial=-search_cost)
    return float(rate - abs(rate) * 1e-13)


def _by_species(community: Community, seed: int, replicate: int) -> Flowers:
    species = community.species or {}
    shares = np.array([kind.weight for kind in species.values()])
    shares /= shares.sum()
    counts = _apportion(shares, community.size)
    traits: dict[str, list[np.ndarray]] = {trait: [] for trait in _TRAITS}
    for number, (kind, count) in enumerate(zip(species.values(), counts, strict=True)):
        for which, trait in enumerate(_TRAITS):
            draws = uniforms(seed, replicate, streams.FLOWERS, which, number, size=count)
            traits[trait].append(_gamma(getattr(kind, trait), getattr(kind, f"{trait}_sd"), draws))
    return Flowers(
        np.concatenate(traits["energy"]),
        np.concatenate(traits["handling_time"]).clip(min=TINY),
        np.repeat(shares / counts.clip(min=1), counts),
        np.repeat(np.array(list(species), object), counts),
    )


def _apportion(shares: np.ndarray, size: int) -> np.ndarray:
    """Whole counts near `shares` of `size`, with at least one for every species present."""
    counts = np.maximum(np.floor(shares * size), shares > 0).astype(int)
    while (short := size - counts.sum()) != 0:
        owed = shares * size - counts
        counts[owed.argmax() if short > 0 else np.where(counts > 1, owed, np.inf).argmin()] += (
            np.sign(short)
        )
    return counts


def _gamma(mean: float, sd: float, quantiles: np.ndarray) -> np.ndarray:
    """Gamma values, which unlike normal ones are never negative."""
    if sd <= mean * 1e-9:
        return np.full(len(quantiles), mean)
    shape = (mean / sd) ** 2
    return gammaincinv(shape, quantiles) * (mean / shape)
