"""When a Gaussian walk first reaches one of two bounds.

The walk is discrete and overshoots, so diffusion formulas do not hold. Instead the density of the
walks still between the bounds is kept at Gauss-Legendre nodes and advanced a step at a time
(Armitage, McPherson and Rowe 1969). The nodes lie in equal panels, so a few small blocks of the
step matrix serve the whole width. Lengths are in standard deviations of one step.
"""

import math

import numpy as np

from foragesim.exact.panels import SIZE, add_product, dot, zeros
from foragesim.jit import compiled, inlined

REACH = 7.0
"""A normal variable strays this many standard deviations once in 10^12 draws."""
PANEL_WIDTH = 9.0  # wider is faster and less accurate

_NEGLIGIBLE = 1e-12
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(SIZE)
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@inlined
def normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z * math.sqrt(0.5))


@compiled
def first_passage(
    drift: float, sd: float, accept: float, reject: float, above: np.ndarray, below: np.ndarray
) -> tuple[int, float]:
    """Add the chances of leaving at each step to `above` and `below`, which must hold zeros.

    Returns how many steps were written, and the chance of never leaving.
    """
    cap = len(above)
    if sd <= 1e-14 * abs(drift) or sd < 1e-150:
        return _noiseless(drift, accept, reject, above, below)
    drift, upper, lower = drift / sd, accept / sd, -reject / sd
    first = int(min(_first_in_reach(drift, upper), _first_in_reach(-drift, -lower), cap + 1.0))
    if first > cap:
        return 0, 1.0
    if abs(drift) > REACH:
        if drift > 0:
            return _one_way(drift, upper, first, above)
        return _one_way(-drift, -lower, first, below)
    above[first - 1] = normal_cdf((drift * first - upper) / math.sqrt(first))
    below[first - 1] = normal_cdf((lower - drift * first) / math.sqrt(first))
    return _recurse(drift, upper, lower, first, above, below)


@inlined
def _noiseless(
    drift: float, accept: float, reject: float, above: np.ndarray, below: np.ndarray
) -> tuple[int, float]:
    for step in range(1, len(above) + 1):
        if drift * step >= accept or -drift * step >= reject:
            (above if drift * step >= accept else below)[step - 1] = 1.0
            return step, 0.0
    return 0, 1.0


@inlined
def _first_in_reach(drift: float, bound: float) -> float:
    """No step before this one can reach `bound`: it solves drift n + REACH √n = bound."""
    square = REACH**2 + 4 * drift * bound
    if not 0 <= square < math.inf:
        return math.inf
    return max((2 * bound / (REACH + math.sqrt(square))) ** 2, 1.0)


@inlined
def _one_way(drift: float, bound: float, first: int, chances: np.ndarray) -> tuple[int, float]:
    """A walk that never steps back has left by step n just if it is then past the bound."""
    inside, step = 1.0, first - 1
    while step < len(chances) and inside > _NEGLIGIBLE:
        step += 1
        still = normal_cdf((bound - drift * step) / math.sqrt(step))
        chances[step - 1], inside = inside - still, still
    return step, inside


@inlined
def _furthest(drift: float, first: int, last: int) -> float:
    """The highest point within reach at any step from `first` to `last`."""
    step = last if drift >= 0 else min(max((REACH / (2 * drift)) ** 2, first), last)
    return drift * step + REACH * math.sqrt(step)


@compiled
def _recurse(
    drift: float, upper: float, lower: float, first: int, above: np.ndarray, below: np.ndarray
) -> tuple[int, float]:
    cap = len(above)
    bottom = max(lower, -_furthest(-drift, first, cap))
    span = min(upper, _furthest(drift, first, cap)) - bottom
    if span < _NEGLIGIBLE:
        return first, 0.0
    panels = math.ceil(span / PANEL_WIDTH)
    width = span / panels
    nearest = int(max(np.floor((drift - REACH) / width), 1.0 - panels))
    furthest = int(min(np.ceil((drift + REACH) / width), panels - 1.0))
    blocks = _step_blocks(drift, width, nearest, furthest)

    mass, spare, rises, falls, ones = [zeros(n) for n in (panels, panels, panels, panels, 1)]
    ones[:] = 1.0
    rise_from, fall_to, spread = panels, 0, math.sqrt(first)
    low, high = _window(drift, first, bottom, width, panels)
    for panel in range(panels):
        for node in range(SIZE):
            place, at = bottom + width * (panel + (1 + _NODES[node]) / 2), panel * SIZE + node
            if low <= panel < high:
                density = math.exp(-0.5 * ((place - drift * first) / spread) ** 2)
                mass[at] = density * _WEIGHTS[node] * width / (2 * spread * _ROOT_TWO_PI)
            if place + drift + REACH > upper:
                rises[at], rise_from = normal_cdf(place + drift - upper), min(rise_from, panel)
            if place + drift - REACH < lower:
                falls[at], fall_to = normal_cdf(lower - place - drift), panel + 1

    # By then the density has forgotten where it began, and only shrinks.
    settled = first + 4 + 1.5 * (upper - lower + 1.2) ** 2
    step = first
    while True:
        inside = 0.0
        for panel in range(low, high):
            inside += dot(mass, panel, ones, 0)
        if step == cap or inside < _NEGLIGIBLE:
            return step, inside
        for panel in range(max(low, rise_from), high):
            above[step] += dot(mass, panel, rises, panel)
        for panel in range(low, min(high, fall_to)):
            below[step] += dot(mass, panel, falls, panel)
        step += 1
        if step > settled:
            return _decay(inside, step, above, below)
        was_low, was_high = low, high
        if panels > 3:
            low, high = _window(drift, step, bottom, width, panels)
        else:
            low, high = 0, panels
        _advance(mass, was_low, was_high, blocks, nearest, furthest, spare, low, high)
        mass, spare = spare, mass


@inlined
def _window(drift: float, step: int, bottom: float, width: float, panels: int) -> tuple[int, int]:
    """The panels within reach after `step` steps."""
    middle, reach = (drift * step - bottom) / width, REACH * math.sqrt(step) / width
    return int(min(max(middle - reach, 0), panels)), int(min(max(middle + reach + 1, 0), panels))


@compiled
def _step_blocks(drift: float, width: float, nearest: int, furthest: int) -> np.ndarray:
    """The chance of stepping from node y to node x, some number of panels higher.

    exp(-(x - y + d)² / 2) is exp(x y) g(x) g(-y), which needs few exponentials.
    """
    nodes, last = _NODES * (width / 2), SIZE - 1
    cross, g = np.empty((SIZE, SIZE)), np.empty(SIZE)
    for y in range(SIZE // 2):
        for x in range(y + 1):
            alike = math.exp(nodes[x] * nodes[y])
            for i, j in ((x, y), (y, x)):
                cross[i, j] = cross[last - i, last - j] = alike
                cross[i, last - j] = cross[last - i, j] = 1 / alike
    blocks = zeros(max(furthest - nearest + 1, 0) * SIZE)
    for block in range(furthest - nearest + 1):
        d = (nearest + block) * width - drift
        for x in range(SIZE):
            g[x] = math.exp(-0.5 * nodes[x] ** 2 - d * nodes[x] - 0.25 * d * d)
        for y in range(SIZE):
            leaving, row = g[last - y] * width / (2 * _ROOT_TWO_PI), (block * SIZE + y) * SIZE
            for x in range(SIZE):
                blocks[np.uint64(row + x)] = leaving * cross[y, x] * (g[x] * _WEIGHTS[x])
    return blocks


@inlined
def _advance(
    mass: np.ndarray,
    was_low: int,
    was_high: int,
    blocks: np.ndarray,
    nearest: int,
    furthest: int,
    after: np.ndarray,
    low: int,
    high: int,
) -> None:
    for panel in range(low, high):
        for node in range(SIZE):
            after[np.uint64(panel * SIZE + node)] = 0.0
        for source in range(max(was_low, panel - furthest), min(was_high, panel - nearest + 1)):
            add_product(after, panel, blocks, (panel - source - nearest) * SIZE, mass, source)


@inlined
def _decay(before: float, step: int, above: np.ndarray, below: np.ndarray) -> tuple[int, float]:
    """Go on from `step`, which `before` of the walks took, losing the same shares each time."""
    rise, fall = above[step - 1] / before, below[step - 1] / before
    stay = max(1 - rise - fall, 0.0)
    inside = before * stay
    while step < len(above) and inside > _NEGLIGIBLE:
        above[step], below[step] = inside * rise, inside * fall
        inside *= stay
        step += 1
    return step, inside
