"""Makes chances come true as often as they say, also where they are close to 0 or 1.

Temperature scaling with a bend. An option that is g logits behind the best ends up

    scale · KNEE · ((1 + g / KNEE)^power − 1) / power

behind it. Between few options, errors thin out faster than a softmax says, so the power is above 1.
Among many, an item may be of an option that has hardly been seen, which held-out answers seldom
show. So a share of the chance, the *tail*, is spread more widely. No ranking of options changes.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from annotator.common.arrays import Floats
from annotator.learn.logits import sigmoid, softmax
from annotator.learn.stacking.problem import Target
from annotator.learn.stacking.stacker import StackerRows

KNEE = 3.3
FEW_OPTIONS = 3
POWER_OF_FEW = 2.0
TAIL_OF_MANY = 0.2
TAIL_SHARPNESS = 0.5
POWER_OF_YES_NO = 1.3
# The number of answers at which half of the usual bend is expected.
ANSWERS_FOR_HALF = 5
# The prior deviations of the logarithms of the scale and the power.
DEVIATIONS = np.array([0.35, 0.2])
# A choice may freely grow surer only with this many answers an option, as some are hardly known.
ANSWERS_AN_OPTION = 100
MOST_EXAMPLES = 40_000


class Calibration(NamedTuple):
    scale: float = 1.0
    power: float = 1.0
    tail: float = 0.0

    def chances(self, logits: Floats, is_choice: bool) -> Floats:
        """For one choice, or for yes/no targets side by side."""
        if is_choice:
            bent = -self._bent(logits.max(axis=1, keepdims=True) - logits)
            return (1 - self.tail) * softmax(bent) + self.tail * softmax(TAIL_SHARPNESS * bent)
        bent = self._bent(abs(logits))
        return sigmoid(np.where(logits > 0, bent, -bent))

    def _bent(self, gaps: Floats) -> Floats:
        return ((1 + gaps / KNEE) ** self.power - 1) * (self.scale * KNEE / self.power)


def fit_calibration(examples: StackerRows, like: Target) -> Calibration:
    """Fit to the held-out logits of one choice, or of all yes/no targets, such as `like`."""
    step = len(examples.truth) // MOST_EXAMPLES + 1
    some = StackerRows(*(part[::step] for part in examples))
    logits = some.logits.astype(float)
    usual = _usual(like)
    share = len(logits) / (len(logits) + ANSWERS_FOR_HALF)
    freedom = min(1, like.answered / like.option_count / ANSWERS_AN_OPTION)

    def calibration(point: Floats) -> Calibration:
        free = [freedom if point[0] > 0 else 1, 0] if like.is_choice else 1
        scale, power = np.exp(point * DEVIATIONS * free).tolist()
        return Calibration(scale, usual.power**share * power, usual.tail * share)

    def loss(point: Floats) -> float:
        chances = calibration(point).chances(logits, like.is_choice)
        return float(point @ point / 2 + step * some.loss(chances))

    best = minimize(loss, [0, 0], bounds=[(-5, 5)] * 2, options={"ftol": 1e-5, "eps": 1e-5})
    return calibration(best.x)


def _usual(target: Target) -> Calibration:
    if not target.is_choice:
        return Calibration(power=POWER_OF_YES_NO if target.silent_noes is None else 1.0)
    is_few = target.option_count <= FEW_OPTIONS
    return Calibration(power=POWER_OF_FEW) if is_few else Calibration(tail=TAIL_OF_MANY)
