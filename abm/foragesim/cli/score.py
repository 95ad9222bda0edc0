"""foragesim score"""

from pathlib import Path
from typing import Annotated, Any

import typer

import foragesim
from foragesim.cli.options import (
    Column,
    Json,
    Names,
    Out,
    Overwrite,
    Plugin,
    Set,
    Unit,
    Where,
    load_plugins,
    log_options,
    once_each,
    overrides,
)
from foragesim.cli.output import print_json, print_table
from foragesim.text import printable

Rules = Annotated[str | None, typer.Option(metavar="A,B", help="The rules to compare.")]
Priors = Annotated[
    list[str] | None,
    typer.Option(
        "--prior",
        metavar="RULE.PARAMETER=PRIOR",
        help="Replace a parameter's prior with VALUE, LOW:HIGH or LOW:HIGH:log.",
    ),
]

_FEW_INDIVIDUALS, _FEW_MOVES, _FEW_TREATMENTS = 500, 100_000, 12


def command(
    sources: Annotated[
        list[Path], typer.Argument(metavar="FILE...|RUN...", help="Move logs, or run folders.")
    ],
    column: Column = None,
    names: Names = None,
    where: Where = None,
    unit: Unit = None,
    samples: Annotated[bool, typer.Option(help="Score any logged sample counts too.")] = True,
    rules: Rules = None,
    prior: Priors = None,
    scenario: Annotated[
        str | None, typer.Option(help="Supplies the arena, or the search time and cost.")
    ] = None,
    set: Set = None,
    beliefs: Annotated[
        bool, typer.Option("--beliefs", help="Repeat the comparison over a range of belief priors.")
    ] = False,
    individuals: Annotated[
        bool | None, typer.Option(help="Score each individual too; by default in a small file.")
    ] = None,
    out: Out = None,
    overwrite: Overwrite = False,
    plugin: Plugin = None,
    json: Json = False,
) -> None:
    """Compare how well each rule predicts real or simulated moves.

    A log has a row for each move. Say which column is which, once for each role:

    \b
    foragesim score plates.xlsx --column sequence=Plate
        --column choice=Side --column "reward=Food found"
    """
    from foragesim.results.storage import check_destination
    from foragesim.scoring.scores import order_changes

    load_plugins(plugin)
    if out:
        check_destination(out, overwrite)
    scores = foragesim.score(
        sources,
        **log_options(column, names, where, unit),
        samples=samples,
        rules=rules,
        priors=parse_priors(prior),
        scenario=scenario,
        set=overrides(set),
        progress=True,
    )
    if individuals is None:  # a run's individuals are all alike
        few = scores.count("individual") <= _FEW_INDIVIDUALS and scores.moves <= _FEW_MOVES
        individuals = few and not sources[0].is_dir()
    varied = scores.beliefs() if beliefs else None
    if out:
        scores.save(out, overwrite, individuals, varied)
    if json:
        document = scores.to_dict(individuals)
        if varied is not None:
            document["beliefs"] = order_changes(varied) | {"scores": varied.to_dict("records")}
        print_json(document)
        return
    _print_comparison(scores)
    _print_groups(scores, individuals)
    _print_check(scores)
    if varied is not None:
        _print_beliefs(varied, **order_changes(varied))
    _print_verdict(scores)
    print(f"Wrote {out}, with figure.png." if out else "For the figure and all tables: --out DIR.")


def parse_priors(texts: list[str] | None) -> dict[str, Any]:
    from foragesim.scoring.priors import parse_prior

    return {key: parse_prior(key, text) for key, text in once_each("--prior", texts).items()}


def print_unscored(unscored: dict[str, str]) -> None:
    for name, reason in unscored.items():
        print(printable(f"Not scored: {name}, as {reason}."))
    if unscored:
        print()


def _print_comparison(scores: Any) -> None:
    what = "moves with their sample counts" if scores.with_samples else "moves"
    print(*map(printable, scores.report), f"Scored {scores.moves:,} {what}.\n", sep="\n")
    rows, fits, own = [], [], _estimates(scores.parameters())
    for row in scores.rules.itertuples():
        evidence = f"{row.log_evidence:.2f}" + f" ±{row.error:.2f}" * (row.error > 0)
        label = row.jeffreys.replace("barely worth mentioning", "bare mention")
        rows.append((row.Index, evidence, f"{row.per_move:.4f}", _factor(row), label))
        fits += [[row.Index, "noise", _noise(row), ""]]
        fits += [fit for fit in own if fit[0] == row.Index]
    print_table(("rule", "log evidence", "per move", "Bayes factor", "against it"), rows, right=3)
    print_unscored(scores.unscored)
    _print_estimates(("rule",), fits)
    print("Priors (change one with --prior)\n  noise: uniform, 0 to 1")
    for rule, priors in scores.priors.items():
        for name, prior in priors.items():
            print(f"  {rule}.{name}: {prior}")
    print()


def _print_estimates(labels: tuple[str, ...], fits: list[list[str]]) -> None:
    """A table of posteriors. Their notes go under it, to keep it within a terminal's width."""
    rows, above = [], None
    for *owner, parameter, posterior, _ in fits:
        rows.append([*(owner if owner != above else [""] * len(owner)), parameter, posterior])
        above = owner
    print_table((*labels, "parameter", "posterior (95%)"), rows)
    notes = [
        printable(f"{', '.join(map(str, owner))}.{parameter}: {note}")
        for *owner, parameter, _, note in fits
        if note
    ]
    if notes:
        print("What the data leave open", *notes, sep="\n  ", end="\n\n")


def _print_verdict(scores: Any) -> None:
    """The answer again, as the first table has by now left the screen."""
    best, *rest = scores.rules.itertuples()
    if tied := [row.Index for row in rest if row.jeffreys == "best"]:
        print(f"These fit best, and equally well: {', '.join([best.Index, *tied])}.")
    elif rest:
        lead = f"a Bayes factor of {_factor(rest[0])} over {rest[0].Index}"
        print(f"Best of those tried: {best.Index}, by {lead} ({rest[0].jeffreys}).")


def _print_groups(scores: Any, individuals: bool) -> None:
    if 1 < scores.count("treatment") <= _FEW_TREATMENTS:
        rows = []
        for name, own in scores.treatments.groupby("treatment", sort=False):
            best, *rest = own.itertuples()
            rival = f"{rest[0].rule} ({_factor(rest[0])})" if rest else "-"
            rows.append((name, best.rule, _noise(best), rival))
        print_table(("treatment", "best rule", "noise (95%)", "next (Bayes factor)"), rows)
        if scores.organism == "insect" and (fits := _estimates(scores.parameters("treatment"))):
            _print_estimates(("treatment", "rule"), fits)
    elif scores.count("treatment") > 1:
        _print_wins(scores.treatments, "treatment")
    if scores.count("individual") > 1 and individuals:
        _print_wins(scores.individuals, "individual")
    elif scores.count("individual") > 1:
        print(f"To score each of the {scores.count('individual'):,} individuals: --individuals.\n")


def _print_wins(table: Any, by: str) -> None:
    wins = table.loc[table["jeffreys"] == "best", "rule"].value_counts()
    print_table(
        ("rule", f"best or tied in, of {table[by].nunique():,} {by}s"), wins.items(), right=1
    )


def _print_check(scores: Any) -> None:
    table = scores.check()[: 12 * _FEW_TREATMENTS].copy()
    if scores.organism == "physarum":
        what, table["case"] = "share of moves", table["check"] + " " + table["case"]
    else:
        what, table["case"] = "accepted, by energy and time", table["flowers"]
        if scores.count("treatment") > 1:
            table["case"] = table["treatment"].astype(str) + ": " + table["case"]
    for rule, own in table.groupby("rule", sort=False):
        rows = [
            (
                row.case,
                f"{row.moves:,}",
                f"{row.predicted:.3f}",
                f"{row.observed:.3f} ({row.low:.3f}-{row.high:.3f})",
            )
            for row in own.itertuples()
        ]
        print(f"Predictive check of {rule}\n")
        print_table((what, "moves", "predicted", "observed (95%)"), rows, right=3)


def _print_beliefs(table: Any, best_changes: bool, order_changes: bool) -> None:
    priors = table.groupby(["prior_successes", "prior_failures"], sort=False)
    ranks = {f"{a:g},{b:g}": own.set_index("rule")["rank"] for (a, b), own in priors}
    rules = table.groupby("rule", sort=False)["rank"].mean().sort_values(kind="stable").index
    rows = [(rule, *(own[rule] for own in ranks.values())) for rule in rules]
    print_table(("rank under Beta(a,b)", *ranks), rows, right=len(ranks))
    best = "changes" if best_changes else "stays the same"
    order = "changes" if order_changes else "does not change"
    print(f"Across these belief priors the best rule {best}, and the order {order}.\n")


def _estimates(table: Any) -> list[list[str]]:
    rows = []
    for *labels, estimate, low, high, note in table.itertuples(index=False):
        interval = f" ({low:.3g} to {high:.3g})" if low <= high else ""
        rows.append([*labels, f"{estimate:.3g}{interval}", note])
    return rows


def _factor(row: Any) -> str:
    if row.bayes_factor < 999:
        return f"{row.bayes_factor:.3g}"
    return f"10^{row.log10_bayes_factor:.1f}"


def _noise(row: Any) -> str:
    return f"{row.noise:.3f} ({row.noise_low:.3f} to {row.noise_high:.3f})"
