"""A 95 % confidence sequence for the number of errors among a column's guesses.

Say that each error had a chance f of being checked, that x were, and that w are left. For any bet
λ, a gambler who doubts w then has the capital

    exp(λx) / (1 − f + f·exp(λ)) ^ (x + w)

If w is true this is a martingale, as is a mean over several bets, so by Ville's inequality it
ever reaches 20 with a chance of at most 5 %. The interval is the w for which it has not. See
Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting".

Checks have unequal chances, so x and f are *effective* ones, which give the weighted estimate
and its variance.
"""

from typing import Any

import numpy as np

# A negative bet wins when there are fewer errors than claimed. That proves an aim, so such bets
# get most of the stake.
BETS = np.array([-3.0, -1.2, -0.6, -0.3, -0.12, 0.15, 0.45, 1.4])
STAKES = np.array([0.15, 0.15, 0.2, 0.15, 0.1, 0.07, 0.09, 0.09])
ENOUGH_CAPITAL = 20.0
TRIED = 600


def is_ruled_out(errors: Any, estimate: Any, weight: Any) -> Any:
    """Whether the checks rule out a number of errors. All three may be arrays.

    `weight` is how many errors an error in a check stands for.
    """
    errors, estimate, weight = (np.asarray(own)[..., None] for own in (errors, estimate, weight))
    found = estimate / weight
    logs = BETS * found - (found + errors) * np.log1p(np.expm1(BETS) / (1 + weight))
    return np.exp(np.minimum(logs, 50)) @ STAKES >= ENOUGH_CAPITAL


def error_bounds(estimate: float, weight: float, most: int) -> tuple[float, float]:
    """The fewest and the most errors that are not ruled out, among `most` cells."""
    estimate = min(estimate, most)
    steps = np.append(0, np.geomspace(1e-2, most + 1, TRIED))
    ends = []
    for sign in (-1, 1):
        tried = (estimate + sign * steps).clip(0, most)
        ruled_out = np.append(is_ruled_out(tried[:-1], estimate, weight), True)
        ends.append(float(tried[ruled_out.argmax()]))
    return ends[0], ends[1]
