"""The kinds of figure that a study can have."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from foragesim.plots.style import BLUE, GREY, PALETTE, SKY, Plot, band, plain, styled

MOST_LINES, MOST_FACETS = len(PALETTE), 6
_MOST_ROWS, _MOST_POINTS, _MOST_KEYS = 40, 4000, 12
_WIDTH = 9.0


class View(NamedTuple):
    """The rows of one measure, and the factors that tell them apart."""

    measure: str
    means: pd.DataFrame
    effects: pd.DataFrame
    factors: list[str]

    def of_cells(self, count: int) -> Self:
        means, effects = (t[t["cell"] < count] if len(t) else t for t in (self.means, self.effects))
        return self._replace(means=means, effects=effects)

    @property
    def panels(self) -> list[tuple[pd.DataFrame, str, str]]:
        """The means and any effects: the rows, the column to draw, and a title."""
        parts = (
            (self.means, "mean", "Mean"),
            (self.effects, "effect", "Effect against the baseline"),
        )
        return [part for part in parts if len(part[0])]


def shown(value: Any) -> str:
    """A factor's value as a label."""
    if pd.isna(value):
        return "-"
    return (
        f"{value:.4g}" if isinstance(value, float) and value % 1 else str(value).removesuffix(".0")
    )


@styled
def dots(view: View) -> Plot:
    """A row for each cell: its mean, and its effect."""
    means, keys = view.means, ["cell", "group"] if "group" in view.means else ["cell"]
    if (count := len(means)) > _MOST_ROWS:
        means = _spread(means.sort_values("mean", ascending=False), _MOST_ROWS)
    places = means[keys].assign(place=np.arange(len(means)))
    figure, grid = _figure(1, len(view.panels), 1.2 + 0.3 * len(means), sharey=True)
    for axes, (table, column, title) in zip(grid, view.panels, strict=True):
        rows = table.merge(places, on=keys)
        axes.hlines(rows["place"], rows["low"], rows["high"], color=BLUE)
        axes.plot(rows[column], rows["place"], "o", markersize=5)
        axes.set(title=_titled(title, rows), xlabel=view.measure)
        axes.grid(axis="y", color="0.92")
        axes.set_axisbelow(True)
        if column == "effect":
            axes.axvline(0, color=GREY, linewidth=0.8)
    grid[0].set_yticks(places["place"], _names(means, view.factors))
    grid[0].set_ylim(len(means) - 0.5, -0.5)
    grid[0].set_ylabel(f"{len(means)} of {count:,} cells" if count > len(means) else "")
    return figure


@styled
def curves(view: View, x: str) -> Plot:
    """Response to one number, with a line for each combination of the other factors."""
    others = [name for name in view.factors if name != x]
    colours = dict(zip((name for name, _ in _split(view.means, others)), PALETTE, strict=False))
    figure, grid = _figure(1, len(view.panels), 3.7, sharex=True)
    for axes, (table, column, title) in zip(grid, view.panels, strict=True):
        if column == "effect":
            axes.axhline(0, color=GREY, linewidth=0.8)
            table = _with_baselines(view)
        for name, rows in _split(table, others):
            rows = rows.sort_values(x)
            style = {"marker": "o" if len(rows) <= 25 else "", "markersize": 3.5, "label": name}
            band(axes, rows[x], *_estimate(rows, column), color=colours[name], **style)
        axes.set(title=_titled(title, table), ylabel=view.measure)
        _scale(axes, view.means[x])
    _legend(figure, grid[0], bool(others))
    return figure


@styled
def heat_map(view: View, across: list[str], down: list[str]) -> Plot:
    """A colour for each cell, with a panel for each combination of the other factors."""
    others = [name for name in view.factors if name not in across + down]
    parts = [(name or "Mean", rows, "mean") for name, rows in _split(view.means, others)]
    # Against a single baseline the effects would repeat the same picture.
    if len(parts) <= 2 and len(view.effects) and view.effects["baseline"].nunique() > 1:
        effects = _split(view.effects, others) if others else [("", _with_baselines(view))]
        parts += [(f"Effect{name and ': '}{name}", rows, "effect") for name, rows in effects]
    columns, rows_ = (_ordered(view.means, keys) for keys in (across, down))
    wide = min(len(parts), 3) if others else 1
    tall = -(-len(parts) // wide)
    height = 3.2 if others else float(np.clip(1.8 + 0.24 * len(rows_), 4, 8))
    figure, grid = _figure(tall, wide, height * tall, count=len(parts))
    for axes, (title, rows, column) in zip(grid, parts, strict=True):
        values = np.full((len(rows_), len(columns)), np.nan)
        values[_positions(rows, rows_), _positions(rows, columns)] = rows[column]
        if column == "mean":
            colours = {"vmin": view.means["mean"].min(), "vmax": view.means["mean"].max()}
        else:
            reach = view.effects["effect"].abs().max() or 1
            colours = {"vmin": -reach, "vmax": reach, "cmap": "RdBu_r"}
        rising = view.means[down[0]].dtype.kind in "iuf"
        image = axes.imshow(values, aspect="auto", origin="lower" if rising else "upper", **colours)
        figure.colorbar(image, ax=axes, label=view.measure, pad=0.02)
        axes.set_title(title)
        _ticks(axes.xaxis, columns, 14 // wide + 2)
        _ticks(axes.yaxis, rows_, 12 if rising else 26)
        if not others and len(columns) <= 14 and len(rows_) <= 26:
            _annotate(axes, image, values)
    return figure


@styled
def scatters(view: View, keys: list[str]) -> Plot:
    """The measure against each key in turn, while all the others vary too."""
    others = [name for name in view.factors if name not in keys]
    means, keys = view.means, keys[:_MOST_KEYS]
    means = (
        means.sample(_MOST_POINTS, random_state=0).sort_index()
        if len(means) > _MOST_POINTS
        else means
    )
    parts = list(_split(means, others))
    parts = parts if len(parts) <= MOST_LINES else [("", means)]
    wide = len(keys) if len(keys) <= 4 else 3 if len(keys) in (5, 6, 9) else 4
    tall = -(-len(keys) // wide)
    figure, grid = _figure(tall, wide, 0.5 + 2.7 * tall, count=len(keys), sharey=True)
    size, alpha = (5, 0.9) if len(means) < 100 else (2.5, 0.5)
    for axes, key in zip(grid, keys, strict=True):
        for name, rows in parts:
            axes.plot(rows[key], rows["mean"], "o", ms=size, alpha=alpha, mew=0, label=name)
        _scale(axes, means[key])
    for axes in grid[::wide]:
        axes.set_ylabel(view.measure)
    figure.suptitle("A point for each cell, while the other keys vary too", fontsize=10.5)
    _legend(figure, grid[0], len(parts) > 1)
    return figure


@styled
def time_series(series: pd.DataFrame, measure: str, factors: list[str], marks: list[float]) -> Plot:
    """A line for each of a few cells, with a panel for each group."""
    every = series.drop_duplicates("cell")
    cells = _spread(every, MOST_LINES)
    varying = [name for name in factors if every[name].nunique(dropna=False) > 1] or factors
    lines = list(zip(cells["cell"], _names(cells, varying), PALETTE, strict=False))
    series, clock = series[series["cell"].isin(cells["cell"])], series["clock"].iloc[0]
    groups = list(_split(series, ["group"] if "group" in series else []))[:3]
    figure, grid = _figure(1, len(groups), 3.9, sharey=True)
    for axes, (group, table) in zip(grid, groups, strict=True):
        for cell, name, colour in lines:
            rows = table[table["cell"] == cell]
            middle = (rows["start"] + rows["end"] + (clock == "move")) / 2
            band(axes, middle, *_estimate(rows, "mean"), color=colour, label=name)
        for number, at in enumerate(marks):
            axes.axvline(at, color=GREY, linestyle=":", label=None if number else "intervention")
        some = f", in {len(cells)} of {len(every):,} cells" if len(cells) < len(every) else ""
        axes.set(title=f"{group or 'As it changes'}{some} (95% bands)", xlabel=clock.capitalize())
    grid[0].set_ylabel(measure)
    _legend(figure, grid[0], True)
    return figure


@styled
def sensitivity_bars(indices: pd.DataFrame, measure: str) -> Plot:
    """Each key's indices, the most influential key first."""
    sobol = (indices["index"] == "ST").any()
    bars = (
        {"ST": "total", "S1": "alone"} if sobol else {"mu_star": "μ*, size", "sigma": "σ, spread"}
    )
    strength = indices[indices["index"] == next(iter(bars))].groupby("key")["value"].max()
    keys = strength.nlargest(_MOST_ROWS // 2).index
    others = indices.columns[: indices.columns.get_loc("measure")].tolist()
    parts = list(_split(indices, others))[:3]
    figure, grid = _figure(1, len(parts), 1.6 + 0.45 * len(keys), sharex=True, sharey=True)
    method = "Sobol' indices" if sobol else "Morris's elementary effects"
    for axes, (name, table) in zip(grid, parts, strict=True):
        for (index, meaning), shift, colour in zip(
            bars.items(), (-0.2, 0.2), (BLUE, SKY), strict=True
        ):
            rows = table[table["index"] == index].set_index("key").loc[keys]
            places = np.arange(len(keys)) + shift
            axes.barh(places, rows["value"], 0.38, color=colour, label=meaning)
            axes.hlines(places, rows["low"], rows["high"], color="black", linewidth=1)
        axes.set_title(name or f"{method} (95% intervals)")
        axes.set_xlabel(f"{'Share of the variance of' if sobol else 'Change in'} {measure}")
    grid[0].set_yticks(range(len(keys)), [plain(key, 40) for key in keys])
    grid[0].invert_yaxis()
    _legend(figure, grid[0], True)
    return figure


def _figure(tall: int, wide: int, height: float, count: int | None = None, **shared: Any) -> Any:
    figure = Plot(figsize=(_WIDTH, height), layout="constrained")
    grid = figure.subplots(tall, wide, squeeze=False, **shared).ravel().tolist()
    for spare in grid[count or len(grid) :]:
        spare.remove()
    return figure, grid[:count]


def _names(rows: pd.DataFrame, factors: list[str]) -> list[str]:
    """Labels for rows. A bare number would not say what it is, so it gets its key."""
    words = [
        [
            f"{name.rpartition('.')[2]} {shown(v)}" if rows[name].dtype.kind in "iuf" else shown(v)
            for v in rows[name]
        ]
        for name in factors
    ]
    return [plain(", ".join(row), 48) for row in zip(*words, strict=True)]


def _split(table: pd.DataFrame, factors: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    if not factors:
        yield "", table
        return
    for _, rows in table.groupby(factors, observed=True, sort=False, dropna=False):
        yield _names(rows.head(1), factors)[0], rows


def _with_baselines(view: View) -> pd.DataFrame:
    """The effects, with zero at each baseline, so that a curve passes through it."""
    own = view.means[view.means["cell"].isin(view.effects["baseline"])]
    return pd.concat([view.effects, own.assign(effect=0.0, low=0.0, high=0.0)])


def _estimate(rows: pd.DataFrame, column: str) -> list[np.ndarray]:
    return [rows[name].to_numpy() for name in (column, "low", "high")]


def _spread(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.iloc[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def _titled(title: str, rows: pd.DataFrame) -> str:
    return f"{title} ({'exact' if (rows['method'] == 'exact').all() else '95% intervals'})"


def _scale(axes: Any, values: pd.Series) -> None:
    """Label the x axis, and make it logarithmic if the values lie more evenly that way."""
    axes.set_xlabel(plain(values.name, 40))
    levels = values.dropna().unique()
    low, middle, high = np.quantile(levels, [0, 0.5, 1])
    if low > 0 and high >= 10 * low and middle < (np.sqrt(low * high) + (low + high) / 2) / 2:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        if len(levels) <= 9:
            axes.set_xticks(
                levels, [f"{level:.3g}" if level % 1 else shown(level) for level in levels]
            )
            axes.minorticks_off()


def _legend(figure: Plot, axes: Any, wanted: bool) -> None:
    if wanted:
        handles, labels = axes.get_legend_handles_labels()
        columns = max(110 // (max(map(len, labels)) + 8), 1)
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def _ordered(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return table[keys].drop_duplicates().sort_values(keys, ignore_index=True)


def _positions(rows: pd.DataFrame, levels: pd.DataFrame) -> np.ndarray:
    return rows[list(levels)].merge(levels.reset_index(), how="left")["index"].to_numpy()


def _ticks(axis: Any, levels: pd.DataFrame, most: int) -> None:
    some, keys = levels.iloc[:: -(-len(levels) // most)], list(levels)
    labels = _names(some, keys) if len(keys) > 1 else [plain(shown(v), 32) for v in some[keys[0]]]
    crowded = axis.axis_name == "x" and max(map(len, labels)) > 6
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(some.index, labels, **slant)
    axis.set_label_text(plain(", ".join(keys), 50))


def _annotate(axes: Any, image: Any, values: np.ndarray) -> None:
    reach = np.nanmax(values) - np.nanmin(values)
    digits = int(np.clip(2 - np.ceil(np.log10(reach or 1) - 0.3), 0, 5))
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            ink = "white" if sum(image.to_rgba(value)[:3]) < 1.35 else "black"
            style = {"ha": "center", "va": "center", "size": 7.5, "in_layout": False}
            axes.text(column, row, f"{value:.{digits}f}", color=ink, **style)
