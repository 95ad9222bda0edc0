"""Fitting one rule to each group of moves: its evidence, and the posteriors of its parameters."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from foragesim.decisions.rules import Rule
from foragesim.scoring.importance import Cloud, Evaluate, Sample, draw, prior_cloud, refine
from foragesim.scoring.moves import Groups, Moves
from foragesim.scoring.noise import LOG_EVIDENCE, MEAN, MODE, QUANTILES
from foragesim.scoring.priors import Priors
from foragesim.scoring.replay import Replay
from foragesim.scoring.stopping import Verdicts

CLOSE, ROUGH = 0.02, 0.15
"""The errors in log evidence to aim for: in the main comparison, and among many small groups."""

_INTERVAL = np.array([0.025, 0.975])
_SCORES = ["log_evidence", "error", "noise", "noise_mode", "noise_low", "noise_high"]
_ESTIMATES = ["group", "parameter", "estimate", "low", "high", "note"]
_WORK = 4e7  # moves replayed for one fit, beyond which a larger error is accepted
_LARGE = 100_000  # with more moves, a sixteenth of them shows where to look
_AT_ONCE = 2000  # groups


class Fit(NamedTuple):
    """A row of `scores` for each group, and of `estimates` for each of its parameters."""

    scores: pd.DataFrame
    estimates: pd.DataFrame
    typical: list[dict[str, float]]
    """For each group, values from the heart of the posterior that fit well together."""


def likelihood(rule: Rule, moves: Moves, groups: Groups) -> Replay | Verdicts:
    return (Replay if rule.kind == "choice" else Verdicts)(rule, moves, groups)


def fit(rule: Rule, priors: Priors, moves: Moves, groups: Groups, tolerance: float = CLOSE) -> Fit:
    """Integrate over the noise and the free parameters, in each group by itself."""
    if not priors.free:
        return _fit_fixed(rule, priors, moves, groups)
    fitter = _Fitter(rule, priors, tolerance)
    if tolerance == CLOSE:
        parts = (
            moves if len(groups) == 1 else moves.scoring_only(groups.rows_of(g))
            for g in range(len(groups))
        )
        results = [fitter.summarise(fitter.explore(part), part) for part in parts]
    else:
        results = list(fitter.each_of(moves, groups))
    scores, estimates, typical = zip(*results, strict=True)
    rows = [(group, *row) for group, own in enumerate(estimates) for row in own]
    return Fit(
        pd.DataFrame(scores, columns=_SCORES), pd.DataFrame(rows, columns=_ESTIMATES), list(typical)
    )


def _fit_fixed(rule: Rule, priors: Priors, moves: Moves, groups: Groups) -> Fit:
    of = likelihood(rule, moves, groups)
    name, tried = priors.best_of or ("", (0.0,))
    options = [priors.fixed | ({name: value} if name else {}) for value in tried]
    best, chosen = of(options[0], _INTERVAL), np.zeros(len(groups), int)
    for number, values in enumerate(options[1:], 1):
        found = of(values, _INTERVAL)
        better = found[:, LOG_EVIDENCE] > best[:, LOG_EVIDENCE] + 1e-9
        best[better], chosen[better] = found[better], number
    error = _roughness(rule, moves, groups, options[0]) if of.approximate else 0.0
    columns = best[:, LOG_EVIDENCE], error, best[:, MEAN], best[:, MODE], *best[:, QUANTILES:].T
    estimates = pd.DataFrame(columns=_ESTIMATES)
    if name:
        cells = np.arange(len(groups)), name, np.take(tried, chosen), np.nan, np.nan, ""
        estimates = pd.DataFrame(dict(zip(_ESTIMATES, cells, strict=True)))
    scores = pd.DataFrame(dict(zip(_SCORES, columns, strict=True)))
    return Fit(scores, estimates, [options[number] for number in chosen])


def _roughness(rule: Rule, moves: Moves, groups: Groups, values: dict[str, float]) -> Any:
    """How far an approximate likelihood is from a finer one."""
    rough, fine = (Verdicts(rule, moves, groups, n)(values, _INTERVAL) for n in (1, 2))
    return abs(fine - rough)[:, LOG_EVIDENCE] * 1.15  # the finer one errs a little too


class _Fitter:
    """Integrates over the free parameters of one rule."""

    def __init__(self, rule: Rule, priors: Priors, tolerance: float) -> None:
        self.rule, self.priors, self.tolerance = rule, priors, tolerance
        self.dimensions = len(priors.free)

    def explore(self, moves: Moves) -> Sample:
        """A sample of the posterior, given all the scored moves."""
        of = likelihood(self.rule, moves, Groups(moves))
        evaluate = self._evaluator(of)
        clouds = [prior_cloud(self.dimensions, 48 * self.dimensions), *self._hints(moves)]
        if self.rule.kind == "choice" and len(moves) > _LARGE:
            if (part := _sixteenth(moves))["scored"].any():
                clouds = self.explore(part).next_clouds(16 * self.dimensions)[:1]
                clouds = [
                    clouds[0]._replace(count=16 * self.dimensions),
                    prior_cloud(self.dimensions, 4),
                ]
        sample = Sample(clouds, evaluate(*draw(clouds)))
        budget = int(min(_WORK / of.cost, 1500 * self.dimensions))
        refine(sample, evaluate, self.tolerance, budget, max(budget, 500 * self.dimensions))
        return sample

    def each_of(self, moves: Moves, groups: Groups) -> Any:
        """Summaries of many groups. All try the same points first, which is enough for most."""
        clouds = [
            prior_cloud(self.dimensions, min(64 * self.dimensions**2, 512)),
            *self._hints(moves),
        ]
        points, levels = draw(clouds)
        for first in range(0, len(groups), _AT_ONCE):
            last = min(first + _AT_ONCE, len(groups))
            rows = groups.rows[groups.bounds[first] : groups.bounds[last]]
            block = moves.scoring_only(np.sort(rows))
            inner = Groups(block, groups.by)
            of = likelihood(self.rule, block, inner)
            found = np.array([of(v, levels[i : i + 1]) for i, v in enumerate(self._values(points))])
            for group in range(len(inner)):
                sample, part = Sample(clouds, found[:, group]), None
                if sample.error > self.tolerance or of.approximate:
                    part = block.scoring_only(inner.rows_of(group))
                    evaluate = self._evaluator(likelihood(self.rule, part, Groups(part)))
                    most = len(points) + 300 * self.dimensions
                    refine(sample, evaluate, self.tolerance, most, most)
                yield self.summarise(sample, part if of.approximate else None)

    def summarise(self, sample: Sample, moves: Moves | None) -> tuple[Any, Any, dict[str, float]]:
        weights, found, levels = sample.weights, sample.found, _expit(sample.points)
        best = found[:, LOG_EVIDENCE].argmax()
        typical, error = self._values(sample.points[best : best + 1])[0], sample.error
        if moves is not None and self.rule.kind == "stopping":
            groups = Groups(moves)
            if likelihood(self.rule, moves, groups).approximate:
                error = np.hypot(error, _roughness(self.rule, moves, groups, typical)[0])
        low, high = _quantiles(found[:, QUANTILES], weights, _INTERVAL)
        scores = sample.log_evidence, error, weights @ found[:, MEAN], found[best, MODE], low, high
        ends = np.array([_quantiles(own, weights, [0.5, *_INTERVAL]) for own in levels.T])
        notes = self._notes(np.column_stack([levels, found[:, QUANTILES]]), weights, ends)
        estimates = [
            (name, *spread.at(own), note)
            for (name, spread), own, note in zip(self.priors.free.items(), ends, notes, strict=True)
        ]
        return scores, estimates, typical

    def _notes(self, levels: np.ndarray, weights: np.ndarray, ends: np.ndarray) -> list[str]:
        """What the moves leave open about each parameter. The last of `levels` is the noise."""
        names, centred = [*self.priors.free, "noise"], levels - weights @ levels
        spread = centred.T * weights @ centred
        sd = np.sqrt(spread.diagonal() + 1e-30)
        correlation = spread / np.outer(sd, sd)
        inverse = np.linalg.inv(correlation + 1e-6 * np.eye(len(sd)))
        partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
        # Two parameters are tied if they move together, far, whether or not the rest are held.
        tied = (np.maximum(abs(correlation), abs(partial)) > 0.8) & (
            np.maximum.outer(sd, sd) > 0.04
        )
        tied |= (tied @ tied) & (abs(correlation) > 0.7)
        notes = []
        for own, (_, low, high) in enumerate(ends):
            others = [names[other] for other in np.flatnonzero(tied[own]) if other != own]
            if others:
                notes.append(f"not separable from {' and '.join(others)}")
            elif high - low > 0.7:
                notes.append("not determined by the data")
            elif low < 0.01 or high > 0.99:
                notes.append(f"reaches the {'lower' if low < 0.01 else 'upper'} end of its prior")
            else:
                notes.append("")
        return notes

    def _hints(self, moves: Moves) -> list[Cloud]:
        """Only one value of `samples` fits logged counts, and nothing nearby leads to it."""
        if "samples" not in moves or "samples" not in self.priors.free:
            return []
        spread, usual = self.priors.free["samples"], np.bincount(moves["samples"]).argmax()
        if not max(spread.range.low, 1) <= usual <= spread.range.high:
            return []
        levels = np.clip([spread.level_of(usual), spread.level_of(usual + 1)], 1e-4, 1 - 1e-4)
        low, high = np.log(levels / (1 - levels))
        cloud, own = (
            prior_cloud(self.dimensions, 48 * self.dimensions),
            list(self.priors.free).index("samples"),
        )
        cloud.centre[own], cloud.shape[own, own] = (low + high) / 2, (high - low) / 6
        return [cloud]

    def _values(self, points: np.ndarray) -> list[dict[str, float]]:
        free = self.priors.free
        columns = (
            s.at(own).tolist() for s, own in zip(free.values(), _expit(points).T, strict=True)
        )
        return [
            self.priors.fixed | dict(zip(free, row, strict=True))
            for row in zip(*columns, strict=True)
        ]

    def _evaluator(self, of: Replay | Verdicts) -> Evaluate:
        def evaluate(points: np.ndarray, levels: np.ndarray) -> np.ndarray:
            calls = zip(self._values(points), levels[:, None], strict=True)
            return np.concatenate(list(itertools.starmap(of, calls)))

        return evaluate


def _sixteenth(moves: Moves) -> Moves:
    """Every sixteenth sequence, or the beginning of each if there are only a few."""
    sizes = np.diff(moves.starts)
    if len(sizes) >= 160 and sizes[::16].sum() < len(moves) / 4:
        return moves.take((np.arange(len(sizes)) % 16 == 0).repeat(sizes))
    halves = np.column_stack([sizes // 16, sizes - sizes // 16]).ravel()
    return moves.take(np.tile([True, False], len(sizes)).repeat(halves))


def _expit(points: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(points / 2)


def _quantiles(values: np.ndarray, weights: np.ndarray, levels: Any) -> np.ndarray:
    order = values.argsort()
    order = order[weights[order] > 1e-9]
    return np.interp(levels, weights[order].cumsum() - weights[order] / 2, values[order])
