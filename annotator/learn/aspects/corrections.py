"""Corrects a yes/no field's estimates by what its own lens sees, as far as that proves right."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.labels.records import NO, OPEN, YES
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.aspects.field_lens import FieldLens
from annotator.learn.calibration import bent, fit_stretch
from annotator.learn.logistic import fit_logistic

FEWEST_OF_EACH = 2
# The logits that a lens adds for each unit by which its score exceeds the estimate: as expected
# with many answers of each kind, and how far that may be off.
USUAL_PULL = 3.0
PULL_DEVIATION = 2.0
ANSWERS_FOR_HALF = 4


def can_be_corrected(answers: Ints) -> bool:
    return min((answers == YES).sum(), (answers == NO).sum()) >= FEWEST_OF_EACH


@dataclass(frozen=True)
class Correction:
    """One yes/no field's lens, how hard it pulls, and how sure the result may be."""

    lens: FieldLens
    pull: float
    stretch: float

    @classmethod
    def fit(cls, lens: FieldLens, gaps: Floats, estimates: Floats, answers: Ints) -> "Correction":
        """`gaps` are the lens's scores for yes less the `estimates`; both are held out."""
        rows = np.flatnonzero(answers != OPEN)
        rarer = np.bincount(answers[rows]).min()
        usual = USUAL_PULL * rarer / (rarer + ANSWERS_FOR_HALF)
        offsets = _logits(estimates[rows]) + usual * gaps[rows]
        change = fit_logistic(PULL_DEVIATION * gaps[rows, None], answers[rows], offsets)[0]
        pull = max(0.0, float(usual + PULL_DEVIATION * change[0]))
        logits = _logits(estimates[rows]) + pull * gaps[rows]
        return cls(lens, pull, fit_stretch(logits, answers[rows]))

    def apply(self, estimates: Floats, aspects: AspectColumns) -> Floats:
        """The corrected estimates of items that it was not fitted on."""
        return self.corrected(estimates, self.lens.scores(aspects)[:, YES] - estimates)

    def corrected(self, estimates: Floats, gaps: Floats) -> Floats:
        return expit(bent(self.stretch * (_logits(estimates) + self.pull * gaps)))


def shifted(estimates: Floats, shifts: Floats) -> Floats:
    """Probabilities with something added to their logits."""
    return expit(_logits(estimates) + shifts)


def _logits(estimates: Floats) -> Floats:
    return logit(estimates.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE))
