"""The numbers behind Castellano 2019."""

import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

import foragesim

RULES = {"dss": "1-DSS", "drw": "2-DRW"}
MEADOWS = 100
SEARCHING = tuple(range(10, 100, 10))
"""Percent of its time that an insect taking every flower would spend searching."""

NOISES, SAMPLE_TIMES = (0.25, 0.5, 1, 2), (0.01, 0.1, 1)
TRIAL_MEADOWS, TRIAL_SEARCHING = 20, SEARCHING[::2]


def acceptance(name: str) -> pd.DataFrame:
    """Figs. 3 and 4: a shipped meadow's flowers, and each best strategy's chance of taking them."""
    best = {rule: foragesim.optimise(name, set={"forager.rule": rule}) for rule in RULES}
    traits = ["flower", "energy", "handling_time", "profitability", "utility", "in_optimal_diet"]
    return (
        best["drw"]
        .flowers[traits]
        .assign(
            best_rate=best["drw"].yardsticks["optimal_diet_rate"],
            **{f"p_{rule}": optimum.flowers["p_accept"] for rule, optimum in best.items()},
        )
    )


def representation(walks: int = 30) -> pd.DataFrame:
    """Fig. 2: the flowers of Fig. 3's meadow, as the two mechanisms see them."""
    static = foragesim.optimise("insect/fig3", set={"forager.rule": "dss"})
    flowers = static.flowers
    run = foragesim.run("insect/fig3", replicates=1, paths=True, set={"encounters": walks})
    expected, forager = run.moves.iloc[0], run.scenario["forager"]
    seen = flowers[["flower", "utility", "utility_sd"]].assign(
        benefit=flowers["energy"] / expected["expected_energy"] - 1,
        cost=flowers["handling_time"] / expected["expected_time"] - 1,
        samples=static.forager["samples"],
        threshold=static.forager["threshold"],
    )
    paths = run.paths.merge(run.moves[["move", "flower", "outcome"]], on="move")
    paths = paths.assign(accept=forager["accept"], reject=forager["reject"])
    parts = {"flowers": seen, "walks": paths.drop(columns=["replicate", "forager"])}
    return pd.concat(parts, names=["part"]).reset_index(level=0).reset_index(drop=True)


def diets(meadows: int = MEADOWS) -> pd.DataFrame:
    """For meadows like those of Figs. 3 and 4: the optimal diet, and where utility errs."""
    rows = []
    for name, seed in itertools.product(("fig3", "fig4"), range(1, meadows + 1)):
        solution = foragesim.solve(f"insect/{name}", seed=seed, set={"forager.rule": "utility"})
        errors = solution.summary["mean"][["false_positive", "false_negative"]]
        diet = solution.flowers["in_optimal_diet"].mean()
        rows.append({"figure": name, "meadow": seed, "diet": diet, **errors})
    return pd.DataFrame(rows)


def cline(meadows=MEADOWS, searching=SEARCHING, noise=1.0, sample_time=0.1) -> pd.DataFrame:
    """Figs. 5 and 6: each meadow's best strategies, as search takes more of the time."""
    rows = []
    senses = {"energy_noise": noise, "handling_noise": noise, "sample_time": sample_time}
    for seed in range(1, meadows + 1):
        base = {"organism": "insect", "seed": seed, "forager": senses}
        handling_time = foragesim.solve(base).flowers["handling_time"].mean()
        for percent, rule in itertools.product(searching, RULES):
            search_time = handling_time * percent / (100 - percent)
            best = foragesim.optimise(
                base, set={"meadow.search_time": search_time, "forager.rule": rule}
            )
            means, rates = best.summary["mean"], best.yardsticks
            # Once a threshold is out of reach, any further value is as good, so none is recorded.
            thresholds = {
                name: value
                for name, value in best.forager.items()
                if name in ("threshold", "accept", "reject")
                and (name not in best.edges or not value)
            }
            rows.append(
                {"meadow": seed, "searching": percent, "rule": rule, **means, **thresholds}
                | {"decision_time": means["samples"] * sample_time}
                | {"no_choice": rates["no_choice_rate"] / rates["optimal_diet_rate"]}
            )
    return pd.DataFrame(rows)


def trials() -> pd.DataFrame:
    """A shorter `cline` for each level of noise and sampling time, on all cores."""
    settings = list(itertools.product(NOISES, SAMPLE_TIMES))
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        jobs = {s: pool.submit(cline, TRIAL_MEADOWS, TRIAL_SEARCHING, *s) for s in settings}
        tables = {setting: job.result() for setting, job in jobs.items()}
    return pd.concat(tables, names=["noise", "sample_time"]).reset_index(level=[0, 1])


def averaged(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The mean of each column over meadows, its standard error, and how many meadows have it."""
    long = table.melt(["rule", "searching"], columns, "quantity").dropna()
    groups = long.groupby(["quantity", "rule", "searching"], sort=False)["value"]
    return groups.agg(mean="mean", se="sem", meadows="count").reset_index()
