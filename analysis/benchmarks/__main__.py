"""Run the benchmarks, and print Markdown tables.

From analysis/, with the `benchmark` extra installed: python -m benchmarks [AREA ...]
"""

import importlib
import platform
import sys
from importlib.metadata import version

from benchmarks.timing import Result
from foragesim.engines.ensemble import available_cores

AREAS = ("engines", "solvers", "scoring", "playback", "studies", "commands")


def row(result: Result) -> str:
    goal = ""
    if result.target is not None:
        met = result.ratio <= result.target if result.ceiling else result.ratio >= result.target
        goal = f"{'≤' if result.ceiling else '≥'} {result.target:,g}{'' if met else ', **missed**'}"
    ratio = f"{result.ratio:,.0f}" if result.ratio >= 100 else f"{result.ratio:.3g}"
    return f"| {result.work} | {result.ours} | {result.peer} | {ratio} | {goal} |"


def main(areas: list[str]) -> None:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("mesa", "numba", "numpy"))
    print(f"Python {platform.python_version()}, {libraries}, {available_cores()} cores")
    for area in areas or AREAS:
        print(f"\n## {area.capitalize()}\n\n| work | foragesim | against | ratio | goal |")
        print("|---|---|---|---|---|")
        for result in importlib.import_module(f"benchmarks.{area}").measure():
            print(row(result), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
