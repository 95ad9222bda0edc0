"""Where flowers stand, and how an insect flies between neighbours."""

import math
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri

from foragesim import streams
from foragesim.jit import inlined, kernel
from foragesim.scenario.meadow import MAX_RECENT, Space
from foragesim.streams import uniform, uniforms

_PILOT_STARTS, _PILOT_FLIGHTS = 400, 50


def positions(size: int, side: float, space: Space | None, seed: int, replicate: int) -> np.ndarray:
    """Points in a square: scattered, or normally spread around the centres of clumps."""

    def draws(part: int, count: int) -> np.ndarray:
        return uniforms(seed, replicate, streams.POSITIONS, part, size=2 * count).reshape(-1, 2)

    points = draws(0, size)
    if space and space.pattern == "clumped":
        centres = draws(1, space.clumps)[np.arange(size) % space.clumps]
        points = centres + space.clump_spread * ndtri(points)
        points = abs((points + 1) % 2 - 1)  # reflected at the edges
    return points * side


def neighbour_lists(points: np.ndarray, present: np.ndarray, space: Space) -> np.ndarray:
    """For every flower, the nearest others that are `present`, padded with -1."""
    targets, wanted = np.flatnonzero(present), space.neighbours + space.recent
    if not len(targets):
        return np.full((len(points), wanted), -1, np.int32)
    _, found = KDTree(points[targets]).query(points, k=wanted + 1)
    found = np.append(targets, -1).astype(np.int32)[found]
    return np.where(present[:, None], found[:, 1:], found[:, :-1])


@inlined
def fly_on(nearby: np.ndarray, here: int, recent: Any, memory: int, k: int, luck: float) -> int:
    """A random one of the `k` nearest flowers that are not among the `memory` last left.

    `recent` lists those, latest first, and gains `here`.
    """
    chosen, count = nearby[0], 0
    for flower in nearby:
        fresh = flower >= 0
        for slot in range(memory):
            fresh &= recent[slot] != flower
        if fresh:
            # Reservoir sampling; what is left of one uniform draw is uniform again.
            count += 1
            luck *= count
            if luck < 1:
                chosen = flower
            luck -= math.floor(luck)
            if count == k:
                break
    for slot in range(memory - 1, 0, -1):
        recent[slot] = recent[slot - 1]
    recent[0] = here
    return chosen


def mean_flight(points: np.ndarray, present: np.ndarray, lists: np.ndarray, space: Space) -> float:
    """The mean duration of a flight, from 20,000 pilot flights."""
    flowers = np.flatnonzero(present)
    starts = flowers[np.linspace(0, len(flowers) - 1, _PILOT_STARTS).astype(int)]
    recent = np.empty(MAX_RECENT, np.int32)
    length = _pilot(points, lists, starts, recent, space.recent, space.neighbours)
    return length / (_PILOT_STARTS * _PILOT_FLIGHTS * space.speed)


@kernel
def _pilot(
    points: np.ndarray, lists: np.ndarray, starts: np.ndarray, recent: Any, memory: int, k: int
) -> float:
    length, draw = 0.0, 0
    for here in starts:
        for slot in range(MAX_RECENT):
            recent[slot] = -1
        for flight in range(-memory, _PILOT_FLIGHTS):  # the first few only fill the memory
            there = fly_on(lists[here], here, recent, memory, k, uniform(np.uint64(0), draw))
            if flight >= 0:
                length += math.hypot(
                    points[there, 0] - points[here, 0], points[there, 1] - points[here, 1]
                )
            here, draw = there, draw + 1
    return length
