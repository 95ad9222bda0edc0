"""Choosing between solving a cell and simulating it, and reading the strategy that it found."""

from typing import Any

import foragesim
from foragesim.exact import NotSolvable
from foragesim.scenario import Scenario
from foragesim.studies.spec import Spec


def exact_means(scenario: Scenario, spec: Spec) -> dict[str, float] | None:
    """Each measure's expectation, or None if the cell is to be simulated."""
    if spec.method == "simulated":
        return None
    try:
        solution = foragesim.solve(scenario)
    except NotSolvable:
        return None
    return solution.summary["mean"].to_dict() if solution.exact else None


def strategy_of(scenario: Scenario, groups: list[str]) -> dict[str, Any]:
    """The overrides that give another scenario's `groups` the strategies that they have here."""
    return {
        f"{section_of(group)}.{key}": value
        for group in groups
        for key, value in (scenario.foragers[group].parameters | {"strategy": "given"}).items()
    }


def section_of(group: str) -> str:
    return f"groups.{group}" if group else "forager"
