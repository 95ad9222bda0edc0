"""The arena and the meadow: their state, and the search, assess and handle steps."""

from foragesim.scenario import PhysarumScenario, Scenario
from foragesim.worlds.arena.setup import ArenaSetup
from foragesim.worlds.meadow.setup import MeadowSetup
from foragesim.worlds.setup import Setup

__all__ = ["ArenaSetup", "MeadowSetup", "Setup", "set_up"]


def set_up(scenario: Scenario) -> Setup:
    """Prepare a seeded scenario for an engine."""
    if isinstance(scenario, PhysarumScenario):
        return ArenaSetup(scenario)
    return MeadowSetup(scenario)
