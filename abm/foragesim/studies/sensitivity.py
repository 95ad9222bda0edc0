"""Global sensitivity through SALib: where to put the cells, and what their results say."""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from foragesim.errors import InputError
from foragesim.studies.spec import Sensitivity

INDICES = {
    "S1": "the share of variance due to a key alone",
    "ST": "with its interactions too",
    "mu_star": "the mean size of the change across a key's range",
    "mu": "its mean with sign",
    "sigma": "its spread",
}
_RESAMPLES, _MOST_RESAMPLED = 500, 2 * 10**7  # SALib holds every resample at once


def points(design: Sensitivity, seed: int) -> np.ndarray:
    """The cells of the design, in the unit cube."""
    options = {"calc_second_order": False} if design.method == "sobol" else {}
    sample = _salib("sample", design).sample
    return sample(_problem(design), design.size, seed=_nonzero(seed), **options)


def indices(
    design: Sensitivity, shares: np.ndarray, outcomes: np.ndarray, seed: int
) -> Iterator[dict[str, Any]]:
    """Each key's indices for one measure, with bootstrap 95% intervals where SALib gives them."""
    analyze = _salib("analyze", design).analyze
    options = {
        "num_resamples": min(_RESAMPLES, _MOST_RESAMPLED // design.size),
        "seed": _nonzero(seed),
    }
    if design.method == "sobol":
        found = analyze(_problem(design), outcomes, calc_second_order=False, **options)
    else:
        found = analyze(_problem(design), shares, outcomes, **options)
    for index in (name for name in INDICES if name in found):
        margins = found.get(f"{index}_conf", np.full(len(design.ranges), np.nan))
        for key, value, margin in zip(design.ranges, found[index], margins, strict=True):
            interval = {"low": float(value - margin), "high": float(value + margin)}
            yield {"key": key, "index": index, "value": float(value), **interval}


def _problem(design: Sensitivity) -> dict[str, Any]:
    names = list(design.ranges)
    return {"num_vars": len(names), "names": names, "bounds": [[0, 1]] * len(names)}


def _nonzero(seed: int) -> int:
    """SALib takes a seed of 0 for no seed at all."""
    return seed % (2**32 - 1) + 1


def _salib(step: str, design: Sensitivity) -> Any:
    try:
        return importlib.import_module(f"SALib.{step}.{design.method}")
    except ImportError:
        raise InputError("sensitivity needs SALib: pip install SALib") from None
