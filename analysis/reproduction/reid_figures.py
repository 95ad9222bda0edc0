"""The figures of Reid et al. 2016."""

import string

import numpy as np
import pandas as pd
from matplotlib import colormaps
from scipy.stats import binomtest

from foragesim.plots.style import GREY, INK, PALETTE, SIDE_COLOURS, YELLOW, Plot, band, styled
from reproduction.reid_data import NOISE, OBSERVED, REPLICATES, STARTS

_SITE = "Site, when first reached on either arm"
_LEAD = "Richer − poorer arm, in blocks reached"


def _name(treatment: str) -> str:
    return treatment.replace("-vs-", " vs ")


def _signed(rows: pd.DataFrame) -> pd.Series:
    return rows["site"].where(rows["arm"] == "right", -rows["site"])


def _site_axis(axes) -> None:
    ticks = np.array([-31, -20, -10, 0, 10, 20, 31])
    axes.set_xticks(ticks, abs(ticks))


@styled
def arenas(blocks: pd.DataFrame) -> Plot:
    figure = Plot(figsize=(10, 4), layout="constrained")
    axes, shades = figure.subplots(), colormaps["YlOrBr"]
    treatments = blocks["treatment"].unique()
    for y, (treatment, rows) in enumerate(blocks.groupby("treatment", sort=False)):
        colours = [shades(0.3 + oats / 10) if oats else "white" for oats in rows["oats"]]
        x = [*_signed(rows), 0]
        axes.bar(x, 0.66, 1, y - 0.33, color=[*colours, YELLOW], edgecolor=GREY, linewidth=0.4)
        for place, oats in zip(x, rows["oats"], strict=False):
            if oats and treatment == "non-binary":
                ink = "white" if oats > 3 else INK
                axes.text(place, y, f"{oats:.0f}", ha="center", va="center", size=7, color=ink)
    labels = [f"{string.ascii_uppercase[i]}  {_name(t)}" for i, t in enumerate(treatments)]
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlim=(-32, 32), ylim=(len(labels) - 0.5, -0.5), ylabel="Treatment")
    axes.set(xlabel="Site on the left arm and on the right arm")
    axes.set_title("The arenas: start block (yellow), and 5% oats (brown) unless a number is given")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    _site_axis(axes)
    return figure


@styled
def frequencies(sites: pd.DataFrame) -> Plot:
    figure = Plot(figsize=(10, 5), layout="constrained")
    panels = [(treatment, "rewarded") for treatment in sites["treatment"].unique()]
    for axes, letter, (treatment, column) in zip(
        figure.subplots(2, 3).flat, "abcdef", [*panels, ("non-binary", "oats")], strict=True
    ):
        for arm, rows in sites[sites["treatment"] == treatment].groupby("arm"):
            x, y, colour = _signed(rows), rows[column], SIDE_COLOURS[arm]
            if column == "oats":
                band(axes, x, y, y - rows["oats_se"], y + rows["oats_se"], color=colour)
            else:
                axes.bar(x, y, 0.85, color=colour)
            axes.hlines(y.mean(), x.min(), x.max(), INK, "--", linewidth=1)
        axes.axvspan(-1.5, 1.5, color="0.88", linewidth=0)
        axes.set(title=f"{letter}  {_name(treatment)}", xlabel="Site (left arm, right arm)")
        if column == "oats":
            axes.set(ylabel="Mean oats (%) ± s.e.", ylim=(0, None))
        else:
            axes.set(ylabel="Share with food", ylim=(0, 0.8))
        _site_axis(axes)
    figure.suptitle(
        f"Food by site in {REPLICATES} random layouts; dashes mark an arm's mean", x=0.01, ha="left"
    )
    return figure


@styled
def performance(table: pd.DataFrame) -> Plot:
    figure = Plot(figsize=(10, 5.2), layout="constrained")
    panels = figure.subplots(
        len(STARTS), table["discount"].nunique(), sharex=True, sharey=True, squeeze=False
    )
    for row, (start, words) in zip(panels, STARTS.items(), strict=True):
        by_discount = table[table["start"] == start].groupby("discount")
        for axes, (discount, rows) in zip(row, by_discount, strict=True):
            grid = rows.pivot_table("relative", "beta", "alpha")
            cells = axes.contourf(grid.columns, grid.index, grid, np.arange(15) / 20)
            lines = axes.contour(cells, levels=cells.levels[::2], colors="white", linewidths=0.7)
            axes.clabel(lines, fontsize=8)
            axes.set(title=f"Discount {discount:g}", aspect="equal", xlabel="α (food)")
            axes.set(ylabel=f"Counts {words}\nβ (blanks)", xticks=range(1, 6), yticks=range(1, 6))
            axes.label_outer()
    label = "Performance of relative successes (0 random, 1 optimal)"
    figure.colorbar(cells, ax=panels, label=label, pad=0.02)
    return figure


@styled
def discovery(curves: pd.DataFrame, title: str) -> Plot:
    """One rule in every treatment."""
    figure = Plot(figsize=(10, 6.2), layout="constrained")
    panels = figure.subplots(3, 4, sharex=True, sharey=True).flat
    for axes, (treatment, rows) in zip(
        panels, curves.groupby("treatment", sort=False), strict=False
    ):
        lead, margin = rows["lead"], 1.96 * rows["se"]
        axes.axhline(0, color=GREY, linewidth=0.8)
        band(axes, rows["site"], lead, lead - margin, lead + margin)
        axes.set_title(f"{_name(treatment)} (n = {rows['replicates'].iloc[0]})")
    figure.suptitle(
        f"{title}, θ = {NOISE}: exact mean ± 1.96 s.e. of n replicates", x=0.01, ha="left"
    )
    figure.supxlabel(_SITE, size=10)
    figure.supylabel(_LEAD, size=10)
    return figure


@styled
def all_discovery(curves: pd.DataFrame) -> Plot:
    """Every rule, in the treatments whose arms differ."""
    figure = Plot(figsize=(10, 6.6), layout="constrained")
    *panels, key = figure.subplots(3, 4, sharex=True, sharey=True).flat
    for axes, (rule, rows) in zip(panels, curves.groupby("rule", sort=False), strict=False):
        for treatment, colour in zip(OBSERVED["treatment"], PALETTE, strict=True):
            curve = rows[rows["treatment"] == treatment]
            dashes = "-" if treatment.endswith("e") else "--"
            axes.plot(curve["site"], curve["lead"], dashes, color=colour, label=_name(treatment))
        axes.set_title(rule)
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", labelspacing=0.3)
    key.set_axis_off()
    figure.supxlabel(_SITE, size=10)
    figure.supylabel(_LEAD, size=10)
    return figure


@styled
def predictions(table: pd.DataFrame, fits: pd.DataFrame) -> Plot:
    """Table S1's proportions above each rule's prediction, at one θ and at the rule's best."""
    figure = Plot(figsize=(11, 4.8), layout="constrained")
    fixed, fitted = figure.subplots(1, 2, sharey=True)
    _beside_counts(fixed, table, table[fits["rule"]].T)
    cells = _beside_counts(fitted, table, fits[table["treatment"]])
    fixed.set_yticks(range(len(fits) + 1), ["observed", *fits["rule"]])
    fixed.set(title=f"a  θ = {NOISE}", ylabel="Rule, from most evidence to least")
    fitted.set(title="b  Each rule's likeliest θ")
    notes = [f"{e:.1f}" for e in fits["log_evidence"] - fits["log_evidence"].max()]
    side = fitted.secondary_yaxis("right", ylabel="Log evidence, against the best")
    side.set_yticks(range(1, len(fits) + 1), notes)
    side.spines[:].set_visible(False)
    side.tick_params(length=0)
    figure.suptitle(
        "The richer arm finishes first (* the observed count differs, p < 0.05)", x=0.01, ha="left"
    )
    figure.colorbar(cells, label="Probability", pad=0.02, aspect=30)
    return figure


def _beside_counts(axes, table: pd.DataFrame, predicted: pd.DataFrame):
    counts = list(zip(table["richer_first"], table["replicates"], strict=True))
    grid = np.vstack([table["richer_first"] / table["replicates"], predicted])
    for (y, x), p in np.ndenumerate(grid):
        unlike = binomtest(*counts[x], p).pvalue < 0.05
        text = f"{p:.2f}{'*' * int(unlike)}" if y else f"{counts[x][0]}/{counts[x][1]}"
        axes.text(x, y, text, ha="center", va="center", size=8.5, color="white" if p > 0.8 else INK)
    axes.axhline(0.5, color="white", linewidth=4)
    names = [_name(t).replace("vs ", "vs\n").replace("-", "-\n") for t in table["treatment"]]
    axes.set_xticks(range(len(table)), names, size=8.5)
    axes.set_xlabel("Treatment")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return axes.imshow(grid, cmap="Blues", vmin=0.5, vmax=1, aspect="auto")
