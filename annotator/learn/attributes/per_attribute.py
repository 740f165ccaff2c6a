"""A logistic regression for each attribute, choosing how far to trust the features."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.design import Design, DesignRecipe
from annotator.learn.attributes.problem import Completion, ItemInputs
from annotator.learn.logistic import fit_logistic, left_out, log_loss
from annotator.learn.memo import Memo
from annotator.learn.validation import best_answered, clear_winner

# Prior variances of the features' weights. The first is kept when there are too few answers.
STRENGTHS = (12.0, 3.0, 48.0, 192.0)
ROWS_TO_CHOOSE = 1000
# With more answers than this, a fit to a sample of them saves most of Newton's steps.
MANY_ANSWERS = 8000
SAMPLE_STEP = 6
# Most attributes are absent from most items.
PRIOR_LOGIT = -1.5


@dataclass(frozen=True)
class LogisticModel:
    """A fitted logistic regression for each attribute, all on the same design."""

    recipe: DesignRecipe
    weights: Floats
    """L × design columns."""

    def logits(self, items: ItemInputs) -> Floats:
        return self.logits_of(self.recipe.columns(items))

    def logits_of(self, columns: Floats) -> Floats:
        """The logits of items whose design columns are at hand."""
        logits = np.empty((len(columns), len(self.weights)), np.float32, order="F")
        for rows in batches(*logits.shape):
            logits[rows] = (self.weights @ columns[rows].T).T + PRIOR_LOGIT
            checkpoint()
        return logits

    def predict(self, items: ItemInputs) -> Floats:
        return expit(self.logits(items))


class LogisticFit:
    """The regressions, fitted on construction, with what a quick refit of one of them needs."""

    def __init__(self, answers: Ints, design: Design, memo: Memo) -> None:
        self._design = design
        memo = memo.within("logistic", design)
        self.strength = self._choose_strength(answers, memo)
        weights = np.empty((answers.shape[1], design.columns.shape[1]), np.float32)
        self._held_out: list[tuple[Ints, Floats]] = []
        for column, said in enumerate(answers.T):
            rows = np.flatnonzero(said != OPEN).astype(np.int32)
            inputs = rows, said[rows], self.strength
            weights[column], held_out = memo.get(column, inputs, partial(self._fit, *inputs))
            self._held_out.append((rows, held_out))
            checkpoint()
        self.model = LogisticModel(design.recipe, weights)

    def logits(self, rows: Ints | slice = slice(None)) -> Floats:
        """The logits, rows × L. An answered cell has its logit had it been left out."""
        logits = self.model.logits_of(self._design.columns[rows])
        places = np.full(len(self._design.columns), NONE)
        places[rows] = np.arange(len(logits))
        for column, (answered, held_out) in enumerate(self._held_out):
            wanted = places[answered] != NONE
            logits[places[answered[wanted]], column] = held_out[wanted]
            checkpoint()
        return logits

    def refit_logits(self, place: int, answers: Ints) -> Floats:
        """One column of `logits`, for newer answers or a new attribute."""
        rows = np.flatnonzero(answers != OPEN)
        start = self.model.weights[place] if place < len(self.model.weights) else None
        weights, held_out = self._fit(rows, answers[rows], self.strength, start)
        logits = self._design.columns @ weights + PRIOR_LOGIT
        logits[rows] = held_out
        return logits

    def completion(self) -> Completion:
        def refit_column(place: int, answers: Ints) -> Floats:
            return expit(self.refit_logits(place, answers))

        logits = self.logits()
        return Completion(self.model, expit(logits, out=logits), refit_column)

    def _choose_strength(self, answers: Ints, memo: Memo) -> float:
        losses = np.zeros(len(STRENGTHS))
        for column in best_answered(answers, 8) if self._design.feature_count else []:
            said = answers[:, column]
            losses += memo.get(("losses", column), (said.tobytes(),), partial(self._losses, said))
        return STRENGTHS[clear_winner(losses.tolist())]

    def _losses(self, answers: Ints) -> list[float]:
        """One attribute's held-out loss at each strength."""
        rows = np.flatnonzero(answers != OPEN)
        rows = rows[:: len(rows) // ROWS_TO_CHOOSE + 1]
        fits = (self._fit(rows, answers[rows], strength) for strength in STRENGTHS)
        return [log_loss(held_out, answers[rows]) for _, held_out in fits]

    def _fit(
        self, rows: Ints, truth: Ints, strength: float, start: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The weights, and each row's logit had it been left out."""
        scales = np.ones(self._design.columns.shape[1], np.float32)
        scales[: self._design.feature_count] = strength**0.5
        design = self._design.columns[rows]
        design *= scales
        if start is not None:
            start = start / scales
        elif len(rows) > MANY_ANSWERS:
            start, _ = fit_logistic(design[::SAMPLE_STEP], truth[::SAMPLE_STEP], PRIOR_LOGIT)
        weights, factor = fit_logistic(design, truth, PRIOR_LOGIT, start=start)
        return weights * scales, left_out(design, truth, design @ weights + PRIOR_LOGIT, factor)
