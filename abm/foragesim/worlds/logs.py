"""The rows that steps write as they happen, and the buffers that hold them."""

from typing import Any, NamedTuple

import numpy as np

from foragesim.decisions.module import MEMORY, sample
from foragesim.errors import InputError
from foragesim.jit import Table, inlined, record

EVENTS = ("search", "assess", "handle", "death", "intervention")
SEARCH, ASSESS, HANDLE, DEATH, INTERVENTION = range(len(EVENTS))
BEGIN, DONE = -1, -2  # steps that are not events

MAX_ROWS = 50_000_000

STATUS = record(
    seed=np.uint64,
    first=int,  # the world runs replicates first, first + 1, ..., stop - 1
    stop=int,
    replicate=int,
    underway=bool,
    logged=int,  # replicates below this number are logged
    logging=bool,
    with_paths=bool,
    events=int,  # rows written so far
    moves=int,
    paths=int,
)
EVENT = record(
    replicate=np.int32,
    forager=np.int32,
    move=np.int32,
    place=np.int32,
    time=float,
    duration=float,
    gain=float,
    event=np.int8,
)
PATH = record(
    replicate=np.int32, forager=np.int32, move=np.int32, sample=np.int32, benefit=float, cost=float
)


class Logs(NamedTuple):
    """Buffers of rows. `memories[i]` is what a choice rule knew at `moves[i]`."""

    events: Table
    moves: Table
    memories: Table
    paths: Table


def empty_logs(move: np.dtype) -> Logs:
    return Logs(*(np.empty(0, dtype) for dtype in (EVENT, move, MEMORY, PATH)))


def written(world: Any) -> Logs:
    """The rows that `world` has logged."""
    status, logs = world.status[0], world.logs
    moves = status["moves"]
    counts = status["events"], moves, moves, status["paths"]
    return Logs(*(rows[:count] for rows, count in zip(logs, counts, strict=True)))


def make_room(world: Any, moves: float, max_samples: int, interventions: int) -> tuple[Any, int]:
    """The world with enough room in its buffers, and how many steps or moves it may now take.

    `moves` is a guess at the length of a replicate. Room that is never used costs no memory.
    """
    status = world.status[0]
    patience = max(2**25 // (max_samples + 28), 1)  # returns to Python often enough for Ctrl-C
    if status["replicate"] >= status["logged"]:
        return world, patience
    per_step = 3 + interventions, 1, 1, max_samples if status["with_paths"] else 0
    moves = min(moves * (min(status["logged"], status["stop"]) - status["first"]), 2**21)
    guesses = (int(rows * moves) for rows in (3, 1, 1, 1))
    grown, budget = [], patience
    for rows, used, need, guess in zip(world.logs, written(world), per_step, guesses, strict=True):
        if len(used) > MAX_ROWS:
            raise InputError(f"the logs passed the limit of {MAX_ROWS:,} rows. Lower logs.")
        least = len(used) + max(min(need * 256, 2**16), need)
        if need and len(rows) < least:
            rows = np.empty(max(least + guess, 2 * len(rows)), rows.dtype)
            rows.view(np.uint8)[: used.nbytes] = used.view(np.uint8)
        if need:
            budget = min(budget, (len(rows) - len(used)) // need)
        grown.append(rows)
    return world._replace(logs=Logs(*grown)), budget


@inlined
def open_replicate(status: Any) -> int:
    """Mark a replicate as begun, and return its row in the world's tallies."""
    status.underway = True
    status.logging = status.replicate < status.logged
    return status.replicate - status.first


@inlined
def log_event(
    events: Table,
    status: Any,
    event: int,
    forager: int,
    move: int,
    place: int,
    time: float,
    duration: float,
    gain: float,
) -> None:
    if status.logging:
        row = events[status.events]
        status.events += 1
        row.replicate, row.forager, row.move, row.event = status.replicate, forager, move, event
        row.place, row.time, row.duration, row.gain = place, time, duration, gain


@inlined
def log_path(
    paths: Table, status: Any, forager: int, move: int, signal: Any, key: Any, taken: int
) -> None:
    """Log the evidence after each sample, by drawing the same samples again."""
    benefit = cost = 0.0
    for n in range(taken if status.with_paths else 0):
        more_benefit, more_cost = sample(signal, key, n)
        benefit += more_benefit
        cost += more_cost
        row = paths[status.paths]
        status.paths += 1
        row.replicate, row.forager, row.move, row.sample = status.replicate, forager, move, n + 1
        row.benefit, row.cost = benefit, cost
