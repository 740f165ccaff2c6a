"""Turns a detector's output into proposals."""

import numpy as np
from scipy.special import logit

from annotator.common.arrays import Floats
from annotator.common.boxes import without_repeats
from annotator.learn.logistic import PlattScale
from annotator.learn.objects.proposals import Proposals

# DETR is far too sure of itself, most of all about small boxes. Fitted once on everyday photos.
CALIBRATION = PlattScale(0.9, -2.05)
SMALL_SIDE = 0.1
SMALLNESS_WEIGHT = 0.8
# High, since objects in a crowd overlap.
MOST_OVERLAP = 0.7


def detected(rows: Floats, kind: int, least_chance: float) -> Proposals:
    """One kind's proposals among a picture's rows from `Detector.detect`."""
    rows = rows[(rows[:, 0] == kind) & (rows[:, 1] >= least_chance)]
    rows = rows[without_repeats(rows[:, 2:6], rows[:, 1], MOST_OVERLAP)]
    logits = CALIBRATION.apply(logit(rows[:, 1].clip(0, 0.9999)))
    sides = np.sqrt(rows[:, 4] * rows[:, 5])
    logits += SMALLNESS_WEIGHT * np.log((sides / SMALL_SIDE).clip(1e-3, 1))
    return Proposals(rows[:, 2:6].astype(float), logits, rows[:, 6:].astype(np.float16))
