"""What every benchmark shares."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Result(NamedTuple):
    """One comparison. `ratio` should be at least `target`, or at most if `ceiling` is set."""

    work: str
    ours: str
    peer: str
    ratio: float
    target: float | None = None
    ceiling: bool = False


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several timings, in seconds. A first, untimed call compiles."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
