"""The Gittins index of a Bernoulli arm with a Beta belief."""

import math

import numpy as np

from foragesim.decisions.beliefs import TIE, memo_key, prefer, variance
from foragesim.decisions.rules import Arm
from foragesim.jit import allocating_kernel, compiled, inlined
from foragesim.jit.native import memorise, recall


@allocating_kernel
def gittins_index(successes: float, failures: float, discount: float) -> float:
    """The sure reward per move that is worth as much as playing this arm, to within 1e-7."""
    key = memo_key(successes, failures, discount)
    known = recall(key)
    return memorise(key, _calibrate(successes, failures, discount)) if math.isnan(known) else known


@inlined
def compare_indices(this: Arm, other: Arm, discount: float) -> float:
    """1 if `this` arm has the higher index, 0 if the `other` has, and 0.5 on a tie."""
    if this.mean > _ceiling(other, discount) + TIE:
        return 1.0
    if other.mean > _ceiling(this, discount) + TIE:
        return 0.0
    return prefer(
        gittins_index(this.successes, this.failures, discount),
        gittins_index(other.successes, other.failures, discount),
    )


@inlined
def _ceiling(arm: Arm, discount: float) -> float:
    """No index is below the arm's mean or above this, which settles most comparisons.

    It is the index of an arm whose density is revealed by one move, maximised over all beliefs
    with the same mean and variance.
    """
    spread = variance(arm.successes, arm.failures) / (1 - discount)
    return arm.mean + 0.5 * discount * math.sqrt(spread)


@compiled
def _calibrate(a: float, b: float, discount: float) -> float:
    """The best ratio of discounted reward to discounted time over all rules for giving up.

    Each pass finds, backwards from a horizon, the best rule against a sure reward of `index`.
    That rule's ratio is the next `index`, which rises to the answer in a few passes.
    """
    horizon = int(8 / (1 - discount)) + 12
    gain, time = np.empty(horizon + 1), np.empty(horizon + 1)
    index = a / (a + b)
    while True:
        for wins in range(horizon + 1):
            gain[wins] = max((a + wins) / (a + b + horizon) - index, 0.0) / (1 - discount)
            time[wins] = (gain[wins] > 0) / (1 - discount)
        for plays in range(horizon - 1, 0, -1):
            scale = 1 / (a + b + plays)
            for wins in range(plays + 1):
                p = (a + wins) * scale
                ahead = p - index + discount * (gain[wins] + p * (gain[wins + 1] - gain[wins]))
                longer = 1 + discount * (time[wins] + p * (time[wins + 1] - time[wins]))
                gain[wins] = ahead if ahead > 0 else 0.0
                time[wins] = longer if ahead > 0 else 0.0
        p = a / (a + b)
        surplus = p - index + discount * (gain[0] + p * (gain[1] - gain[0]))
        rise = surplus / (1 + discount * (time[0] + p * (time[1] - time[0])))
        index += rise
        if not rise > 1e-10:
            return index
