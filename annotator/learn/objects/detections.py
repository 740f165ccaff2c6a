"""Turns a detector's output into proposals."""

import numpy as np
from scipy.special import logit

from annotator.common.arrays import Floats
from annotator.common.boxes import without_repeats
from annotator.labels.suggestions import SAME_OBJECT
from annotator.learn.logistic import PlattScale
from annotator.learn.objects.proposals import Proposals

# DETR is far too sure of itself. This line was fitted once on everyday photos.
CALIBRATION = PlattScale(0.85, -2.1)


def detected(rows: Floats, kind: int, least_chance: float) -> Proposals:
    """One kind's proposals among a picture's rows from `Detector.detect`."""
    rows = rows[(rows[:, 0] == kind) & (rows[:, 1] >= least_chance)]
    rows = rows[without_repeats(rows[:, 2:6], rows[:, 1], SAME_OBJECT)]
    logits = CALIBRATION.apply(logit(rows[:, 1].clip(0, 0.9999)))
    return Proposals(rows[:, 2:6].astype(float), logits, rows[:, 6:].astype(np.float16))
