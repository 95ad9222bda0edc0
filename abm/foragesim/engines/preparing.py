"""Settling what a scenario leaves open, so that running it twice gives one result."""

import secrets
from collections.abc import Mapping
from typing import Any

from foragesim.scenario import Scenario, Source, load


def prepare(source: Source, set: Mapping[str, Any] | None = None) -> Scenario:
    """The scenario with a seed, drawn if it has none."""
    scenario = load(source, set)
    if scenario.seed is None:
        scenario = load(scenario, {"seed": secrets.randbelow(2**31)})
    return scenario
