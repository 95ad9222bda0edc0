"""One sentence for each event."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from foragesim.playback.clock import JUST_AFTER, Take
from foragesim.playback.recording import Recording
from foragesim.playback.scene import Track, track, visible
from foragesim.playback.wording import chance, counted, number, short
from foragesim.worlds.logs import ASSESS, DEATH, HANDLE, INTERVENTION, SEARCH

VERDICTS = ("correct", "false positive", "false negative", "accepted", "rejected")
_DOING = {SEARCH: "flying to", ASSESS: "assessing", HANDLE: "handling"}


def judged(moves: pd.DataFrame) -> np.ndarray:
    """Each decision's place in `VERDICTS`. Only where there is an optimal diet can one be wrong."""
    accepted = moves["accepted"].to_numpy()
    if "best_rate" not in moves:
        return np.where(accepted, 3, 4)
    profitable = (moves["energy"] >= moves["best_rate"] * moves["handling_time"]).to_numpy()
    return np.where(accepted == profitable, 0, np.where(accepted, 1, 2))


def sentences(take: Take) -> Track:
    """A sentence shows from when the one before is done, until its own event is."""
    recording, cues = take.recording, take.cues
    order = np.argsort(cues["done"])
    at = np.append(cues["begun"].min(), cues["done"][order][:-1] + JUST_AFTER)
    kept = visible(take.steps, at)
    chosen = order[kept]
    moves = recording.moves
    if recording.organism == "insect" and len(moves):
        moves = moves.assign(verdict=judged(moves))
    events = recording.events.iloc[chosen].assign(
        activity=cues["activity"][chosen],
        phase=np.cumsum(cues["activity"] == INTERVENTION)[chosen] - 1,
        fatal=np.isin(cues["done"][chosen], np.floor(take.of(DEATH)["begun"])),
    )
    write = _physarum if recording.organism == "physarum" else _insect
    text = [
        f"Intervention: {recording.interventions[event.phase]}."
        if event.activity == INTERVENTION
        else write(recording, event, move)
        for event, move in zip(
            _rows(events), _rows(moves.reindex(take.move_of[chosen])), strict=True
        )
    ]
    if (
        write is _physarum
        and recording.complete
        and not recording.observed
        and len(order) - 1 in kept
    ):
        text[-1] += f" The {moves['choice'].iloc[-1]} arm finished first."
    return track(
        take.steps, at[kept], text=np.array(text, object), activity=cues["activity"][chosen]
    )


def _rows(table: pd.DataFrame) -> Iterator[Any]:
    return table.astype(object).itertuples()


def _physarum(recording: Recording, event: Any, move: Any) -> str:
    food = (
        f"{number(move.reward)}% oats"
        if recording.world.oats
        else f"{counted(move.reward, 'unit')} of reward"
    )
    where = f"site {move.site:,.0f} of the {move.choice} arm"
    if event.activity == HANDLE:
        return f"Engulfed {food} at {where}."
    if event.activity == ASSESS:
        sensed, belief = (food, "richer") if move.reward else ("no food", "poorer")
        return f"Sensed {sensed} at {where}, which now seems {belief}."
    found = f"found {food if move.reward else 'a blank'}"
    if move.forced:
        return f"Made a forced move {move.choice}; {found}."
    p = move.p_right if move.choice == "right" else 1 - move.p_right
    if recording.observed:
        return f"Chose {move.choice}, to which the rule gives probability {chance(p)}; {found}."
    how = "" if math.isnan(p) else f" with probability {chance(p)}"
    return f"Chose {move.choice}{how}{_after_samples(move)}; {found}."


def _insect(recording: Recording, event: Any, move: Any) -> str:
    deed = _deed(recording, event, move)
    if recording.population == 1:
        return f"{deed[0].upper()}{deed[1:]}."
    group = f" ({short(event.group)})" if hasattr(event, "group") else ""
    return f"Insect {event.forager}{group} {deed}."


def _deed(recording: Recording, event: Any, move: Any) -> str:
    species = getattr(move, "species", None)
    flower = f"{short(species) if isinstance(species, str) else ''} flower {event.flower}".lstrip()
    if event.activity == DEATH:
        return "was killed by a predator"
    if event.fatal:
        return f"was {_DOING[event.activity]} {flower} when a predator struck"
    if event.activity == SEARCH:
        return f"flew to {flower}" + f" in {counted(event.duration, 'time unit')}" * recording.timed
    if event.activity == HANDLE:
        took = counted(move.handling_time, "time unit")
        return f"handled {flower} for {took} and gained {number(event.gain)} energy"
    if move.outcome in ("occupied", "gone"):
        return f"found {flower} {'in use' if move.outcome == 'occupied' else 'gone'}"
    traits = f"(energy {number(move.energy)}, handling time {number(move.handling_time)})"
    verb = "gave up undecided on" if move.outcome == "undecided" else move.outcome
    p = move.p_accept if move.accepted else 1 - move.p_accept
    how = f" with probability {chance(p)}" if p < 0.995 and move.outcome != "undecided" else ""
    how += " in a forced trial" * getattr(move, "forced", False)
    grade = f": {VERDICTS[int(move.verdict)]}" * (move.verdict < 3)
    return f"{verb} {flower} {traits}{how}{_after_samples(move)}{grade}"


def _after_samples(move: Any) -> str:
    samples = getattr(move, "samples", 0)
    return f" after {counted(samples, 'sample')}" if samples > 0 else ""
