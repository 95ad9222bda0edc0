"""Each ecology option against the theory that it should obey."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import foragesim
from support import assert_engines_agree, assert_within_4_se, binomial_se, insect, reference

OPTIMA = reference("meadow_optima").set_index("search_time")
SPECIES = {
    "rich": {"energy": 1000, "handling_time": 20, "encounter_rate": 0.01},
    "middling": {"energy": 600, "handling_time": 40, "encounter_rate": 0.02},
    "poor": {"energy": 200, "handling_time": 100, "encounter_rate": 0.02},
}


def window_means(run, measure):
    return run.series[run.series["measure"] == measure].set_index("start")


@pytest.mark.parametrize("clock", ["time", "move"])
def test_everything_at_once_is_the_same_in_both_engines(clock):
    scale = 30 if clock == "time" else 0.2
    changes = [
        {clock: 50 * scale, "energy_noise": 3, "noise": 0.1},
        {clock: 100 * scale, "remove_species": "clover"},
        {clock: 150 * scale, "species": {"new": {"energy": 900, "handling_time": 30}}},
    ]
    groups = {
        "groups.learners": {"count": 3, "rule": "dss", "knowledge": "learning"},
        "groups.constant": {"count": 2, "rule": "relative_successes", "knowledge": "fixed"},
        "meadow.predation.handle": 2e-4,
        "meadow.flowers": 40,
    }
    run = assert_engines_agree("insect/shared-meadow", set=groups | {"interventions": changes})
    assert set(run.events["event"]) == {"search", "assess", "handle", "death", "intervention"}
    assert {"accepted", "rejected", "occupied", "gone"} <= set(run.moves["outcome"])
    assert run.events.groupby("replicate")["time"].is_monotonic_increasing.all()
    assert set(run.groups["group"]) == {"choosy", "hasty", "learners", "constant"}


def test_simultaneous_events_go_in_the_same_order_in_both_engines():
    meadow = {"flowers": 5, "energy": 100, "handling_time": 1, "search_time": 0}
    assert_engines_agree(insect(meadow, count=30, sample_time=0.25), set={"encounters": 200})


@pytest.mark.parametrize(
    ("bout", "when"), [({"encounters": 1000}, {"move": 500}), ({"duration": 2e5}, {"time": 1e5})]
)
def test_the_series_follows_a_change_of_search_time(bout, when):
    changes = bout | {"series": 4, "interventions": [when | {"search_time": 20}]}
    run = foragesim.run(insect(rule="optimal_diet"), set=changes, replicates=300, logs=0)
    rates, efficiency = window_means(run, "intake_rate"), window_means(run, "efficiency")
    for window, search_time in ((0, 100), (3, 20)):
        row = rates.iloc[window]
        assert_within_4_se(row["mean"], OPTIMA["optimal_diet_rate"][search_time], row["se"])
        assert_within_4_se(efficiency["mean"].iloc[window], 1, efficiency["se"].iloc[window])
    assert run.summary["mean"]["false_positive"] == 0


def test_a_change_of_noise_reaches_the_evidence():
    changes = {"interventions": [{"move": 10, "energy_noise": 0, "handling_noise": 0}]}
    moves = foragesim.run(insect(), set=changes, replicates=1).moves
    assert ((moves["sd"] == 0) == (moves["move"] > 10)).all()


def test_removing_a_species_leaves_the_others_as_common_as_before():
    changes = {"interventions": [{"move": 500, "remove_species": "poor"}]}
    moves = foragesim.run(insect({"species": SPECIES}), set=changes).moves
    for rows, rate in ((moves.query("move <= 500"), 0.05), (moves.query("move > 500"), 0.03)):
        assert_within_4_se(rows["search_time"].mean(), 1 / rate, rows["search_time"].sem())
        share = 0.01 / rate
        assert_within_4_se((rows["species"] == "rich").mean(), share, binomial_se(share, len(rows)))
    assert "poor" not in set(moves.query("move > 500")["species"])


def switch(knowledge, **forager):
    """A move from a rich meadow to a poor one after 100 encounters."""
    changes = [{"move": 100, "energy": [10, 500]}]
    scenario = insect({"search_cost": 0}, knowledge=knowledge, learning_rate=0.05, **forager)
    return scenario | {"encounters": 400, "interventions": changes}


def test_informed_insects_know_the_new_mean_and_fixed_ones_the_old():
    informed, fixed = (foragesim.run(switch(k), replicates=1) for k in ("informed", "fixed"))
    old, new = informed.flowers["energy"].to_numpy().reshape(2, -1).mean(axis=1)
    np.testing.assert_allclose(informed.moves["expected_energy"], [old] * 100 + [new] * 300)
    np.testing.assert_allclose(fixed.moves["expected_energy"], old)


@pytest.mark.parametrize("rule", ["drw", "dss", "utility"])
def test_a_learners_error_halves_at_the_rate_of_its_memory(rule):
    run = foragesim.run(switch("learning", rule=rule), replicates=1000, logs="all")
    old, new = run.flowers["energy"].to_numpy().reshape(2, -1).mean(axis=1)
    beliefs = run.moves.groupby("move")["expected_energy"].agg(["mean", "sem"])
    half_life = math.log(0.5) / math.log(1 - 0.05)
    for since in (0, 14, 27, 54, 299):
        mean, se = beliefs.loc[101 + since]
        assert_within_4_se(mean, new + (old - new) * 0.5 ** (since / half_life), se)
    times = run.moves.query("move == 400")["expected_time"]
    assert_within_4_se(times.mean(), 100 + run.flowers["handling_time"].mean(), times.sem())


def test_a_move_from_rich_to_poor_brings_a_spell_of_over_rejection():
    errors = window_means(foragesim.run(switch("learning"), replicates=500), "false_negative")
    assert errors["low"][100] > 2 * errors["high"][90]
    assert errors["low"][100] > 2 * errors["high"][390]


def test_standing_crop_is_refill_rate_times_the_interval_between_visits():
    meadow = {"flowers": 20, "energy": 0, "handling_time": 1e-6, "search_time": 5}
    meadow["nectar"] = {"refill_rate": 0.3, "capped": False}
    scenario = insect(meadow, rule="accept_all") | {"encounters": 2000, "series": 2}
    late = window_means(foragesim.run(scenario, replicates=500, logs=0), "standing_crop").iloc[-1]
    assert_within_4_se(late["mean"], 0.3 * 20 * 5, late["se"])


@pytest.mark.parametrize("capped", [True, False])
def test_energy_is_conserved_and_informed_insects_know_the_true_crop(capped):
    meadow = {"flowers": 30, "search_cost": 0, "nectar": {"refill_rate": 0.8, "capped": capped}}
    run = foragesim.run(insect(meadow, count=8), set={"encounters": 150}, replicates=1)
    full = run.flowers["energy"].to_numpy()
    level, then, secreted = full.copy(), 0.0, 0.0
    beliefs = iter(run.moves["expected_energy"])
    for event in run.events.itertuples():
        risen = np.minimum(level + 0.8 * (event.time - then), full if capped else np.inf)
        level, then, secreted = risen, event.time, secreted + (risen - level).sum()
        if event.event == "assess":
            assert next(beliefs) == pytest.approx(level.mean(), rel=1e-9)
        if event.event == "handle":
            level[event.flower] = 0
    eaten = run.replicates["net_energy"].sum()
    assert eaten + level.sum() == pytest.approx(full.sum() + secreted, rel=1e-9)


def test_a_flower_serves_one_insect_at_a_time_even_with_more_insects_than_flowers():
    run = foragesim.run(insect({"flowers": 3}, count=10), replicates=1)
    used = run.events.query("event != 'search' and duration > 0")
    for _, visits in used.groupby("flower"):
        assert (visits["time"].diff() >= visits["duration"].shift() - 1e-9).iloc[1:].all()
    assert (run.moves["outcome"] == "occupied").any()
    assert not {"efficiency", "false_positive"} & set(run.summary.index)


def test_flowers_are_found_in_use_as_often_as_loss_theory_says():
    # A finite-source loss system: an arrival sees the steady state of the other nine insects.
    weights = [math.perm(9, busy) * math.comb(3, busy) * (60 / 300) ** busy for busy in range(4)]
    scenario = insect({"flowers": 3, "handling_time": 60}, rule="accept_all", count=10)
    run = foragesim.run(scenario, set={"series": 2}, logs=0)
    late = window_means(run, "occupied").iloc[-1]
    assert_within_4_se(late["mean"], np.average(range(4), weights=weights) / 3, late["se"])


def test_intake_per_head_falls_with_density():
    meadow = {"nectar": {"refill_rate": 0.2}}
    rates = [
        foragesim.run(insect(meadow, count=n), set={"duration": 2e4}, logs=0).summary.loc[
            "intake_rate"
        ]
        for n in (1, 4, 16)
    ]
    assert rates[0]["low"] > rates[1]["high"] > rates[1]["low"] > rates[2]["high"]


def test_groups_inherit_from_the_forager_table_and_add_up():
    groups = {
        "a": {"count": 2},
        "b": {"count": 3, "rule": "dss", "samples": 4},
        "none": {"count": 0},
    }
    run = foragesim.run(insect(accept=50, reject=50, max_samples=7) | {"groups": groups})
    free = run.moves.query("outcome != 'occupied'")
    assert free.groupby("group", observed=True)["samples"].max().to_dict() == {"a": 7, "b": 4}
    totals = run.replicates[["net_energy", "time"]].sum()
    assert run.summary["mean"]["intake_rate"] == pytest.approx(
        totals["net_energy"] / totals["time"]
    )


def test_search_time_scales_with_the_inverse_root_of_density():
    def search_time(density, seed):
        meadow = {"flowers": 3000, "space": {"density": density}}
        return foragesim.run(insect(meadow), seed=seed, replicates=10, logs=0).summary["mean"]

    # Different seeds give different meadows, so this is more than a change of units.
    logs = np.log([[search_time(d, 10 * d + s)["search_time"] for s in range(8)] for d in (1, 16)])
    slope = np.diff(logs.mean(axis=1)).item() / math.log(16)
    assert_within_4_se(slope, -0.5, math.sqrt(logs.var(axis=1, ddof=1).sum() / 8) / math.log(16))


def test_flights_go_evenly_to_the_nearest_flowers_not_just_left_and_cover_the_meadow():
    meadow = {"flowers": 300, "space": {"speed": 0.5}}
    run = foragesim.run(insect(meadow), set={"encounters": 30_000}, replicates=1)
    points, route = run.flowers[["x", "y"]].to_numpy(), run.moves["flower"].to_numpy()
    flights = run.moves["search_time"].to_numpy()[1:]
    np.testing.assert_allclose(flights, np.hypot(*np.diff(points[route], axis=0).T) / 0.5)
    nearest = KDTree(points).query(points, 11)[1][:, 1:].tolist()
    ranks = [
        [f for f in nearest[route[i]] if f not in route[i - 4 : i]].index(route[i + 1])
        for i in range(4, len(route) - 1)
    ]
    assert max(ranks) == 5
    for share in np.bincount(ranks) / len(ranks):
        assert_within_4_se(share, 1 / 6, binomial_se(1 / 6, len(ranks)))
    assert len(set(route)) == 300
    informed = run.moves["expected_time"].iloc[0] - run.flowers["handling_time"].mean()
    assert informed == pytest.approx(flights.mean(), rel=0.03)


def test_clumped_flowers_stand_closer_together():
    def gap(pattern):
        flowers = foragesim.run(insect({"flowers": 400, "space": {"pattern": pattern}})).flowers
        points = flowers[["x", "y"]].to_numpy()
        assert 0 <= points.min() < points.max() <= 20
        return KDTree(points).query(points, 2)[0][:, 1].mean()

    assert gap("clumped") < 0.7 * gap("scattered")


def test_survival_is_the_mean_of_exp_minus_hazard_times_time():
    hazards, n = {"search": 1e-4, "assess": 1e-2, "handle": 3e-4}, 20_000
    scenario = insect() | {"encounters": 15, "replicates": n}
    events = foragesim.run(scenario, logs="all", seed=2).events
    risk = events["duration"] * events["event"].astype(str).map(hazards)
    chances = np.exp(-risk.groupby(events["replicate"]).sum())
    run = foragesim.run(scenario, set={"meadow.predation": hazards}, logs="all")
    se = math.hypot(binomial_se(chances.mean(), n), chances.sem())
    assert_within_4_se(run.summary["mean"]["survival"], chances.mean(), se)
    assert run.summary["mean"]["lifetime_intake"] == pytest.approx(run.events["gain"].sum() / n)
    assert window_means(run, "survival")["mean"].iloc[-1] == pytest.approx(
        run.summary["mean"]["survival"]
    )
    deaths = run.events[run.events["event"] == "death"]
    assert (run.events.loc[deaths.index - 1, "gain"] <= 0).all()


def test_an_unprofitable_species_stays_out_however_common_it_is():
    for rate in (1e-3, 0.1, 10, 1000):
        changes = {"meadow.species.poor.encounter_rate": rate, "encounters": 100_000}
        scenario = insect({"species": SPECIES, "search_cost": 0}, rule="optimal_diet")
        moves = foragesim.run(scenario, set=changes, replicates=1).moves
        assert not moves.query("species == 'poor'")["accepted"].any()
        assert moves.query("species != 'poor'")["accepted"].all()
        # The prey model: (0.01 × 1000 + 0.02 × 600) / (1 + 0.01 × 20 + 0.02 × 40).
        assert moves["best_rate"].iloc[0] == pytest.approx(11)


def test_species_have_their_means_spreads_and_abundances():
    species = {
        "a": {"energy": 300, "energy_sd": 200, "handling_time": 10, "abundance": 3},
        "b": {"energy": 50, "handling_time": 80, "handling_time_sd": 8},
    }
    flowers = foragesim.run(insect({"species": species, "flowers": 40_000}), replicates=1).flowers
    a, b = (rows for _, rows in flowers.groupby("species", observed=True))
    assert (len(a), a["abundance"].sum()) == (30_000, pytest.approx(0.75))
    for values, mean, sd in ((a["energy"], 300, 200), (b["handling_time"], 80, 8)):
        squares = (values - mean) ** 2
        assert values.min() > 0
        assert_within_4_se(values.mean(), mean, values.sem())
        assert_within_4_se(squares.mean(), sd**2, squares.sem())


def test_a_bandit_insect_weighs_the_species_against_all_others():
    run = foragesim.run(insect({"species": SPECIES}, rule="relative_successes"), replicates=1)
    successes = dict.fromkeys(SPECIES, 0)
    for move in run.moves.itertuples():
        own, everyone = successes[move.species], sum(successes.values())
        assert move.p_accept == pytest.approx((1 + own) / (2 + everyone))
        pays = move.energy / move.handling_time > move.expected_energy / move.expected_time
        successes[move.species] += move.accepted and pays
    assert successes["poor"] == 0 < successes["rich"]


def test_autocorrelation_makes_an_insect_constant_to_one_species():
    moves = foragesim.run(insect({"species": SPECIES}, rule="autocorrelation")).moves
    assert (moves.query("accepted").groupby("replicate")["species"].nunique() == 1).all()


def test_a_meadow_drunk_dry_gives_exactly_what_it_held():
    meadow = {"flowers": 10, "search_cost": 0, "nectar": {}}
    run = assert_engines_agree(insect(meadow, rule="accept_all", count=3))
    np.testing.assert_allclose(run.replicates["net_energy"], run.flowers["energy"].sum())
    assert np.isfinite(assert_engines_agree(insect(meadow, count=3)).summary).all(axis=None)


@pytest.mark.parametrize("space", [None, {}])
def test_the_bout_ends_when_the_last_species_goes(space):
    table = pd.DataFrame({"energy": [5, 6, 7], "handling_time": 1, "species": "clover"})
    changes = {"interventions": [{"move": 7, "remove_species": "clover"}]}
    run = assert_engines_agree(insect({"flowers": table, "space": space}), set=changes)
    assert run.replicates["encounters"].tolist() == [7, 7, 7]


def test_a_measure_with_nothing_to_divide_by_is_left_out():
    run = foragesim.run(insect({"predation": {"search": 1e9}}), out="out")
    assert "accepted" not in run.summary.index
    assert run.summary["mean"][["survival", "intake_rate"]].tolist() == pytest.approx([0, -0.002])


def test_the_bout_ends_when_every_forager_is_dead():
    run = assert_engines_agree(insect({"predation": {"search": 0.01}}, count=5))
    assert run.summary["mean"]["survival"] == 0
    assert (run.events["event"] == "death").sum() == 15
