"""foragesim solve"""

from typing import Any

import foragesim
from foragesim.cli.options import (
    Json,
    Out,
    Overwrite,
    Plugin,
    ScenarioArgument,
    Seed,
    Set,
    load_plugins,
    overrides,
)
from foragesim.cli.output import print_json, print_table
from foragesim.text import printable, rounded


def command(
    scenario: ScenarioArgument,
    seed: Seed = None,
    set: Set = None,
    out: Out = None,
    overwrite: Overwrite = False,
    plugin: Plugin = None,
    json: Json = False,
) -> None:
    """Compute a scenario's outcomes exactly, without simulating."""
    load_plugins(plugin)
    solved = foragesim.solve(scenario, seed=seed, set=overrides(set), out=out, overwrite=overwrite)
    if json:
        print_json(solved.to_dict() | {"folder": out and str(out)})
        return
    print_solution(scenario, solved)
    detail = "site discovery" if hasattr(solved, "discovery") else "each flower's verdicts"
    print(f"Wrote {out}, with {detail} and figure.png." if out else f"For {detail}, add --out DIR.")


def print_solution(name: str, solution: Any) -> None:
    """Print the strategy and its measures, saying whether they are exact."""
    from foragesim.worlds.measures import MEASURES

    strategy = (f"{k} {rounded(v)}" for k, v in solution.forager.items() if k != "rule")
    seed = "" if solution.seed is None else f", flowers drawn with seed {solution.seed}"
    print(f"{printable(name)}: {', '.join([solution.forager['rule'], *strategy])}{seed}\n")
    if solution.exact:
        means = solution.summary["mean"].items()
        rows: list[Any] = [(m, rounded(mean), MEASURES[m].meaning) for m, mean in means]
        print_table(("measure", "exact value", "meaning"), rows, right=1)
    else:
        rows = [
            (m, rounded(mean, error), rounded(error, error), MEASURES[m].meaning)
            for m, mean, error in solution.summary.itertuples()
        ]
        print_table(("measure", "estimate", "± (99.9%)", "meaning"), rows, right=2)
        print("Not exact: this rule has no formula, so its walks were simulated.")
    if rates := getattr(solution, "yardsticks", None):
        best, plain = map(rounded, rates.values())
        print(f"The optimal diet would earn {best}, and taking every flower {plain}.")
