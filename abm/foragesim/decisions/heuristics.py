"""The eleven choice rules of Reid et al. 2016 (J. R. Soc. Interface 13:20160030).

Each returns P(right) before noise. The paper's A and B are `successes` and `failures`.
"""

from foragesim.decisions.beliefs import chance_richer, prefer
from foragesim.decisions.gittins import compare_indices
from foragesim.decisions.rules import Arm, choice_rule


@choice_rule
def random(left: Arm, right: Arm) -> float:
    """Either arm, with equal chance."""
    return 0.5


@choice_rule
def autocorrelation(left: Arm, right: Arm) -> float:
    """Repeat the last move."""
    return prefer(right.last, left.last)


@choice_rule
def anti_autocorrelation(left: Arm, right: Arm) -> float:
    """Do the opposite of the last move."""
    return prefer(left.last, right.last)


@choice_rule
def most_successes(left: Arm, right: Arm) -> float:
    """The arm that has given more food."""
    return prefer(right.successes, left.successes)


@choice_rule
def highest_mean(left: Arm, right: Arm) -> float:
    """The arm with the higher expected density of food."""
    return prefer(right.mean, left.mean)


@choice_rule
def relative_means(left: Arm, right: Arm) -> float:
    """Each arm in proportion to its expected density of food."""
    return right.mean / (left.mean + right.mean)


@choice_rule
def relative_successes(left: Arm, right: Arm) -> float:
    """Each arm in proportion to the food that it has given."""
    return right.successes / (left.successes + right.successes)


@choice_rule
def most_likely(left: Arm, right: Arm) -> float:
    """The arm that is more likely to be the richer."""
    return prefer(chance_richer(right, left), 0.5)


@choice_rule
def probability_matching(left: Arm, right: Arm) -> float:
    """Each arm with the probability that it is the richer."""
    return chance_richer(right, left)


@choice_rule(discount=(0, 0.999))
def gittins(left: Arm, right: Arm, discount: float = 0.9) -> float:
    """The arm with the higher Gittins index: optimal on endless arms."""
    return compare_indices(right, left, discount)


@choice_rule
def chemotaxis(left: Arm, right: Arm) -> float:
    """The arm whose next block holds more food."""
    return prefer(right.next_food, left.next_food)
