"""Numbering the cells of a design, and finding the one that each is compared with."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from foragesim.errors import InputError, suggest
from foragesim.studies.axes import UNCHANGED, Axis, label
from foragesim.studies.spec import MAX_CELLS, Changes


def refuse_oversized(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"it has {cells:,} cells, and the limit is {MAX_CELLS:,}. Vary less.")


def cross(axes: list[Axis], baseline: dict[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's level on every axis, and the number of its baseline cell.

    A cell's baseline has the levels in `baseline`, and on the other axes the cell's own. Where
    the design lacks that cell, it is added at the end.
    """
    shape = [len(axis) for axis in axes]
    refuse_oversized(math.prod(shape))
    levels, numbers = np.zeros((math.prod(shape), len(axes)), np.int32), np.arange(math.prod(shape))
    wanted, rank, stride = levels.copy(), 0 * numbers, 1
    for axis in reversed(range(len(axes))):
        levels[:, axis] = numbers // stride % shape[axis]
        wanted[:, axis] = baseline.get(axis, levels[:, axis])
        rank += wanted[:, axis] * stride
        stride *= shape[axis]
    if UNCHANGED not in baseline.values():
        return levels, rank
    _, first, which = np.unique(rank, return_index=True, return_inverse=True)
    baselines = len(levels) + np.concatenate([which, np.arange(len(first))])
    return np.concatenate([levels, wanted[first]]), baselines


def baseline_levels(axes: list[Axis], given: Changes, now: Callable[[str], Any]) -> dict[int, int]:
    """The baseline's level on some axes: as `given`, else the first condition, else no change."""
    if given:
        return _named_levels(axes, given)
    for number, axis in enumerate(axes):
        if "condition" in axis.labels:
            return {number: 0}
    varied = {n: axis for n, axis in enumerate(axes) if axis.name not in ("scenario", "strategy")}
    return {number: _unchanged_level(axis, now) for number, axis in varied.items()} or {0: 0}


def _unchanged_level(axis: Axis, now: Callable[[str], Any]) -> int:
    own = {key: now(key) for key in axis.labels}
    for level, changes in enumerate(axis.changes):
        if all(isinstance(v, float | int | str | list) and v == own[k] for k, v in changes.items()):
            return level
    return UNCHANGED


def _named_levels(axes: list[Axis], given: Changes) -> dict[int, int]:
    owners = {key: n for n, axis in enumerate(axes) for key in axis.labels if key != "strategy"}
    matches: dict[int, set[int]] = {}
    for key, value in given.items():
        if key not in owners:
            raise InputError(f'baseline names "{key}", which is not varied. {suggest(key, owners)}')
        labels = axes[owners[key]].labels[key]
        found = {level for level, own in enumerate(labels) if own == label(value)}
        if not found:
            fix = suggest(value, map(str, labels))
            raise InputError(f"baseline: no cell has {key} {label(value)!r:.60}. {fix}")
        matches[owners[key]] = matches.get(owners[key], found) & found
    for found in matches.values():
        if len(found) != 1:
            raise InputError(f"baseline fits {len(found)} rows of the design. Make it fit one.")
    return {axis: found.pop() for axis, found in matches.items()}
