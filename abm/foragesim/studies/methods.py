"""Choosing between solving a cell and simulating it."""

from foragesim.errors import InputError
from foragesim.exact import NotSolvable, coverage
from foragesim.scenario import Scenario
from foragesim.studies.spec import Spec


def exact_means(scenario: Scenario, spec: Spec) -> dict[str, float] | None:
    """Each measure's expectation, or None if the cell is to be simulated."""
    if spec.method == "simulated" or _only_simulated(scenario):
        return None
    try:
        return coverage.exact_means(scenario)
    except NotSolvable:
        if spec.method == "exact":
            raise
        return None


def require_exact(scenario: Scenario) -> None:
    """Raise an error, without solving, unless `scenario` has an exact answer."""
    try:
        cause = _only_simulated(scenario)
        if not cause and not coverage.check_solvable(scenario):
            cause = f'no exact answer, as rule "{scenario.forager.rule}" has no formula'
    except NotSolvable as error:
        cause = str(error).rpartition(". ")[0]  # its fix is for one scenario
    if cause:
        raise InputError(f'{cause}. Remove method = "exact", and such cells are simulated.')


def _only_simulated(scenario: Scenario) -> str:
    """Whatever the scenario asks for that a solution does not hold."""
    if (scenario.series or 0) > 1:
        return "a time series needs a simulation"
    return "results by group need a simulation" if "" not in scenario.foragers else ""
