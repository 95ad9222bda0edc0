"""The shipped studies give the answers that the manual reports."""

import pytest

import foragesim
from foragesim.decisions.rules import RULES
from foragesim.scenario.shipped import read_toml, shipped


def test_the_tournament_has_every_rule_that_physarum_can_use_and_every_treatment():
    study = read_toml(shipped("studies")["studies/tournament"])
    usable = [r.name for r in RULES.values() if r.kind == "choice" or r.evidence == "sampled"]
    assert sorted(study["grid"]["forager"]["rule"]) == sorted(usable)
    assert sorted(study["scenario"]) == sorted(shipped("physarum"))


def answers(name, measure, table="summary"):
    """A worked study's means, by the values of its factors."""
    result = foragesim.study(f"studies/{name}")
    assert result.counts["failed"] == 0
    keys = result.record["factors"] + ["group"] * (table == "groups")
    return getattr(result, table).query("measure == @measure").set_index(keys)["mean"]


def test_adapting_hardly_helps_when_flowers_thin_out():
    rates = answers("flowers-thin-out", "intake_rate").unstack()
    assert (rates["adapted"] / rates["surprised"]).max() == pytest.approx(1.035, abs=5e-4)


def test_adapting_matters_under_a_pesticide():
    rates = answers("pesticide", "intake_rate")
    losses = 1 - rates["noise × 4"] / rates["control"]
    assert losses.tolist() == pytest.approx([0.15, 0.36], abs=0.005)


def test_learners_lie_between_the_fixed_and_the_informed():
    rates = answers("habitat-switch", "intake_rate")
    assert rates.tolist() == pytest.approx([3.12, 3.77, 3.82, 3.98], abs=0.02)


def test_competitors_lower_the_residents_intake():
    rates = answers("competitors", "intake_rate", "groups").unstack()["residents"]
    assert [1 - rates[n] / rates[0] for n in (10, 80)] == pytest.approx([0.27, 0.8], abs=0.01)


def test_haste_saves_lives_among_predators():
    assert answers("predators", "survival")[1e-3].tolist() == pytest.approx([0.44, 0.06], abs=0.005)


def test_forgetting_follows_a_reversal():
    stayed = answers("reversal", "right_first")
    assert stayed.tolist()[:3] == pytest.approx([0.77, 0, 0], abs=0.012)


def test_gittins_wins_the_tournament():
    shares = answers("tournament", "right_first").unstack().iloc[4:].mean()
    assert shares.idxmax() == "gittins" and (shares > 0.97).sum() == 6
    assert shares["relative_successes"] == pytest.approx(0.83, abs=0.005)
