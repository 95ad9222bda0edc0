"""The objective over a grid of strategies around the best one."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from foragesim.decisions.mechanisms import drw, dss
from foragesim.exact.insect import LoneInsect
from foragesim.exact.strategy import COARSE, ROUGH_SAMPLES, fitness, search_range, step_size
from foragesim.exact.verdicts import Parameters

_POINTS = 25


def surface(insect: LoneInsect, best: Parameters, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Columns of the parameters in `names` and of "objective", the others being at their best."""
    meadow = insect.coarsened(COARSE)
    walks = meadow.affordable_walks(best, 2 * ROUGH_SAMPLES)
    grid = np.array(list(itertools.product(*(_axis(insect, best, name) for name in names))))
    strategies = ({**best, **dict(zip(names, row, strict=True))} for row in grid.tolist())
    values = np.array([fitness(meadow, strategy, walks) for strategy in strategies])
    return dict(zip(names, grid.T, strict=True)) | {"objective": values}


def _axis(insect: LoneInsect, best: Parameters, name: str) -> np.ndarray:
    rule, here, log = insect.forager.decision, best[name], False
    step = step_size(insect) if insect.walks else 1.0
    if rule is drw:
        low, high = 0.0, max(2 * here, 10 * step)
    elif rule is dss and name == "samples":
        low, high = 1, min(max(2.5 * here, 30), insect.forager.max_samples)
    elif rule is dss:
        margin = step * max(best["samples"] / 2, 6)
        low, high = min(here, 0) - margin, max(here, 0) + margin
    else:
        low, high, log = search_range(insect, rule.parameters[name])
    values = (np.geomspace if log else np.linspace)(low, high, _POINTS)
    if rule.parameters[name].whole:
        values = values.round().clip(max=math.floor(high))
    return np.unique(np.append(values, here))
