"""A Mesa model that runs as it is watched, and the settings that the live app offers for it."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from foragesim.decisions.rules import RULES, Parameter
from foragesim.engines.models import ArenaModel, MeadowModel
from foragesim.engines.preparing import prepare
from foragesim.errors import InputError
from foragesim.playback.drawing import Projector
from foragesim.playback.playing import LAST_EVENT
from foragesim.playback.recording import recorded
from foragesim.playback.sources import logs_of, title_of
from foragesim.playback.views import stage
from foragesim.scenario import load
from foragesim.scenario.insect import with_rule
from foragesim.scenario.resolving import resolved
from foragesim.worlds import set_up
from foragesim.worlds.logs import written

_SHOWN_EVENTS, _AHEAD = 3000, 12
_drawing = threading.Lock()  # matplotlib's fonts and settings are shared by all threads


class Slider(NamedTuple):
    key: str
    """A key of the forager, or with dots, of the scenario."""
    label: str
    value: float
    low: float
    high: float
    step: float


class Session:
    """One replicate of a scenario in Mesa, and how many of its events have been shown."""

    def __init__(self, scenario: Any, replicate: int = 0) -> None:
        self.scenario, self.replicate, self.shown = scenario, replicate, 0
        self.setup = set_up(load(scenario, {"paths": True}))
        model = ArenaModel if scenario.organism == "physarum" else MeadowModel
        self.model = model(self.setup, replicate)
        self._due = 0.0  # when the last of the events under way will end
        self._lock = threading.Lock()
        self.advance(0)

    @property
    def finished(self) -> bool:
        return self.shown >= LAST_EVENT or (
            not self.model.running and self.shown == len(self._events)
        )

    def advance(self, events: int) -> None:
        """Run the model far enough to show `events` more."""
        with self._lock:
            wanted, model = self.shown + events, self.model
            while model.running and len(self._events) < wanted + len(model.foragers) + _AHEAD:
                before = len(self._events)
                model.run(until=math.nextafter(self._due, math.inf))
                begun = self._events[before:]
                self._due = (begun["time"] + begun["duration"]).max(initial=model.now)
            self.shown = min(wanted, len(self._events))

    def view(self, group: str = "") -> tuple[np.ndarray, str, int]:
        """A picture that follows the first of a group, its sentence, and the events so far."""
        follow = sum(f.count for f in self.setup.foragers[: self.setup.groups.index(group)])
        with self._lock:
            shown, logs = self.shown, logs_of(self.setup, self.model.world)
        window = range(max(shown - _SHOWN_EVENTS, 0) + 1, max(shown, 1) + 1)
        recording = recorded(self.setup, self.replicate, logs, complete=self.finished)
        scene = stage(title_of(self.scenario), [recording], window, follow)
        cursor = shown - scene.skipped
        with _drawing:
            picture = Projector(scene, scale=1.5).picture(cursor)
        sentence = scene.sides[0].sentences.value("text", scene.moment(cursor), "")
        return picture, sentence, shown

    @property
    def _events(self) -> np.ndarray:
        return written(self.model.world).events


def changed(scenario: Any, group: str, key: str, value: Any) -> Any:
    """`scenario` with a new value for a `Slider.key`, or for "rule"."""
    if "." in key or not group:
        return prepare(scenario, {key if "." in key else f"forager.{key}": value})
    groups = resolved(scenario)[0]["groups"]  # as a whole, since a group's name may hold dots
    own = with_rule(
        {"rule": scenario.groups[group].rule} | groups[group], value if key == "rule" else None
    )
    return prepare(scenario, {"groups": groups | {group: own | {key: value}}})


def usable_rules(scenario: Any, group: str) -> list[str]:
    """The rules that a group could follow in this world."""
    names = []
    for name in RULES:
        try:
            changed(scenario, group, "rule", name)
        except InputError:
            continue
        names.append(name)
    return names


def sliders(scenario: Any, group: str) -> list[Slider]:
    """The rule's parameters, the forager's noise, and what matters most about the world."""
    forager = scenario.foragers[group]
    rule, values = forager.decision, forager.parameters
    found = [
        _for_parameter(p, values[name], forager.max_samples) for name, p in rule.parameters.items()
    ]
    found.append(Slider("noise", "noise", forager.noise, 0, 1, 0.01))
    senses = (
        ("sensory_noise",)
        if scenario.organism == "physarum"
        else ("energy_noise", "handling_noise")
    )
    for key in senses * (rule.evidence == "sampled"):
        found.append(_open_ended(key, key.replace("_", " "), getattr(forager, key), 0, 3))
    if scenario.organism == "physarum":
        for side, arm in zip(("left", "right"), scenario.arena.arms, strict=True):
            if arm.kind in ("even", "random"):
                most = scenario.arena.length_of(arm)
                found.append(
                    Slider(f"arena.{side}.rewards", f"{side} rewards", arm.rewards, 1, most, 1)
                )
    elif not (scenario.meadow.space or scenario.meadow.encounter_rate):
        time = scenario.meadow.mean_search_time
        found.append(_open_ended("meadow.search_time", "search time", time, 0, 500))
    return found


def _for_parameter(parameter: Parameter, value: float, max_samples: int) -> Slider:
    low, high, _ = parameter.bounds or (-math.inf, math.inf, False)
    reach = max_samples if parameter.name == "samples" else max(4 * abs(parameter.default), 10)
    slider = _open_ended(parameter.name, parameter.name, value, max(low, -reach), min(high, reach))
    return slider._replace(step=1) if parameter.whole else slider


def _open_ended(key: str, label: str, value: float, low: float, high: float) -> Slider:
    low, high = min(low, value), max(high, value)
    return Slider(
        key, label, value, low, high, 10 ** math.floor(math.log10((high - low or 1) / 50))
    )
