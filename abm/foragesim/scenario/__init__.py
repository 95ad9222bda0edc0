"""Scenarios: what they may say, and how they are found, read and checked."""

from foragesim.scenario.insect import InsectScenario
from foragesim.scenario.loading import Scenario, Source, load
from foragesim.scenario.physarum import PhysarumScenario

__all__ = ["InsectScenario", "PhysarumScenario", "Scenario", "Source", "load"]
