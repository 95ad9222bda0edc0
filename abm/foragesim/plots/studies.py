"""Choosing the figures that fit a study's design."""

import functools
from collections.abc import Callable
from typing import Any

import pandas as pd

from foragesim.plots import study_panels as panels
from foragesim.plots.study_labels import View
from foragesim.plots.study_panels import MOST_FACETS, MOST_LINES
from foragesim.plots.style import Plot

Drawings = dict[str, Callable[[], Plot]]

_MOST_DOTS = 16  # beyond this, two crossed lists read better as a heat map


def plot_study(study: Any, measure: str) -> Drawings:
    """Functions that draw each figure of one measure, by name, the most telling first."""
    record = study.record

    def rows(table: pd.DataFrame) -> pd.DataFrame:
        return table[table["measure"] == measure] if len(table) else table

    drawings: Drawings = {}
    if len(indices := rows(study.sensitivity)):
        drawings["sensitivity"] = functools.partial(panels.sensitivity_bars, indices, measure)
    for suffix, extra, means, effects in (
        ("", [], study.summary, study.effects),
        (" by group", ["group"], study.groups, study.group_effects),
    ):
        if len(means := rows(means)):
            factors = [name for name in record["factors"] + extra if _levels(means, [name]) > 1]
            view = View(measure, means, rows(effects), factors or record["factors"])
            drawings |= {name + suffix: draw for name, draw in _fitting(view, record).items()}
    if len(series := rows(study.series)):
        changes = record["scenarios"][0]["interventions"]
        marks = [
            change[clock] for change in changes if (clock := series["clock"].iloc[0]) in change
        ]
        drawings["time series"] = functools.partial(
            panels.time_series, series, measure, record["factors"], marks
        )
    return drawings


def _fitting(whole: View, record: dict[str, Any]) -> Drawings:
    sampled = set(record["sampled"])
    if "condition" in sampled:  # the rows of the design have names
        whole = whole._replace(
            factors=[f for f in whole.factors if f not in sampled - {"condition"}]
        )
    # A baseline that was added is no point of the design.
    view = whole.of_cells(record["designed"])
    means, factors = view.means, view.factors
    numeric = [f for f in factors if means[f].dtype.kind in "iuf" and means[f].nunique() > 2]
    numeric.sort(key=lambda name: -means[name].nunique())
    if record["design"] == "design" and len(factors) > 1 and len(means) <= _MOST_DOTS:
        numeric = []
    named = [name for name in factors if name not in numeric]
    found: dict[str, Any] = {}
    if numeric and (not sampled or len(numeric) == 1 == len(sampled & {*factors})):
        if len(numeric) == 2 and _levels(means, named) <= MOST_FACETS:
            found["heat map"] = (panels.heat_map, view, numeric[:1], numeric[1:])
        if _levels(means, named + numeric[1:]) <= MOST_LINES:
            found["response curves"] = (panels.curves, view, numeric[0])
        elif len(numeric) == 1:
            found["heat map"] = (panels.heat_map, view, numeric, named)
    if numeric and not found:
        found["responses"] = (panels.scatters, view, [f for f in factors if f in numeric])
    if not numeric and len(named) > 1 and len(means) > _MOST_DOTS and not sampled:
        found["heat map"] = (panels.heat_map, view, named[:1], named[1:])
    found = found or {"effects": (panels.dots, whole)}
    return {name: functools.partial(*call) for name, call in found.items()}


def _levels(table: pd.DataFrame, factors: list[str]) -> int:
    return len(table[factors].drop_duplicates()) if factors else 1
