from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reproduction import (
    castellano_claims,
    castellano_data,
    castellano_figures,
    reid_data,
    reid_figures,
)
from reproduction.report import DOCS, Claim, Exhibit, claims_table, markdown, write
from support import reference


def verdicts(claims):
    return {claim.claim: claim.holds for claim in claims}


def test_the_observed_counts_are_the_references():
    assert reid_data.OBSERVED.to_numpy().tolist() == reference("table_s1").to_numpy().tolist()


def test_layouts_are_read_whole_from_the_logs():
    even = reid_data.layouts("11e-vs-16e", 1).groupby("arm")
    assert even.size().tolist() == [31, 31]
    for (_, rows), gap in zip(even, (3, 2), strict=True):
        assert rows.loc[rows["oats"] > 0, "site"].tolist() == list(range(1, 32, gap))
    totals = reid_data.layouts("non-binary", 20).groupby(["replicate", "arm"])["oats"].sum()
    assert totals.tolist() == pytest.approx([20, 40] * 20)


def test_table_s1_gives_the_printed_p_values_and_the_known_predictions():
    curves = reid_data.discovery(["relative_successes"], reid_data.OBSERVED["treatment"])
    table = reid_data.table_s1(curves)
    assert table["p_value"].to_numpy() == pytest.approx(
        table["printed_p_value"].to_numpy(), rel=0.005
    )
    assert table["relative_successes"].round(2).tolist() == [
        0.99,
        0.84,
        0.81,
        0.76,
        0.72,
        0.88,
        0.85,
        0.80,
    ]

    relative = reid_data.performance(shapes=(0.5, 1, 5), discounts=(0.5, 0.9))
    evidence = pd.DataFrame({"rule": ["relative_successes"], "log_evidence": [0.0]})
    found = verdicts(reid_data.claims(table, evidence, relative))
    assert list(found.values()) == [True, *[None] * 4, *[True, True, False] * 2]
    assert reid_figures.performance(relative).axes[0].get_title("left") == "Discount 0.5"


def test_the_manual_shows_the_verdicts_on_diets_that_the_script_computes():
    table = claims_table(castellano_claims.diet_claims(castellano_data.diets()))
    assert table["verdict"].tolist() == ["holds", "holds", "fails", "holds"]
    assert markdown(table) in (DOCS / "reproductions.md").read_text("utf-8")


def test_verdicts_follow_the_data():
    cline = castellano_data.cline(meadows=8, searching=(10, 50, 90))
    found = verdicts(castellano_claims.strategy_claims(cline))
    mirrored = verdicts(
        castellano_claims.strategy_claims(cline.assign(searching=100 - cline["searching"]))
    )
    rising = "Fig. 5: every strategy's efficiency rises with search time"
    errors = "Fig. 6b: beyond 50%, false negatives match or exceed false positives"
    assert (found[rising], mirrored[rising], found[errors]) == (True, False, False)
    means = castellano_data.averaged(cline, ["efficiency", "no_choice"])
    assert (means["meadows"] == 8).all()
    assert np.all(means["mean"] < 1)


def test_an_exhibit_is_written_in_three_forms():
    flowers = castellano_data.acceptance("insect/fig4")
    claims = claims_table([Claim("a", "b", np.False_)])
    write(
        [
            Exhibit("fig", flowers, castellano_figures.acceptance(flowers, 20)),
            Exhibit("claims", claims),
        ],
        Path("out"),
    )
    assert {p.name for p in Path("out").iterdir()} == {
        "fig.csv",
        "fig.png",
        "fig.pdf",
        "claims.csv",
        "manifest.json",
    }
    assert pd.read_csv("out/claims.csv")["verdict"].item() == "fails"
