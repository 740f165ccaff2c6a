"""A logistic regression for each term, with approximate leave-one-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.attributes.auxiliary import category_prior_map
from annotator.learn.graphs.tracing import column_of
from annotator.learn.kernels import KernelBasis, fit_kernel_basis
from annotator.learn.logistic import fit_logistic, left_out, log_loss
from annotator.learn.logits import sigmoid
from annotator.learn.memo import Memo
from annotator.learn.projections import affordable_components
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, compact
from annotator.learn.stacking.problem import Inputs, Problem, Target
from annotator.learn.validation import best_answered, clear_winner

# Prior variances of the features' weights. The first is kept when there are too few answers.
VARIANCES = (12.0, 3.0, 48.0, 192.0)
ROWS_TO_CHOOSE = 1000
# With more answers than this, a fit to a sample of them saves most of Newton's steps.
MANY_ANSWERS = 8000
SAMPLE_STEP = 6
FEW_CHANGES = 10
# Most attributes are absent from most items.
PRIOR_LOGIT = -1.5
INTERCEPT_DEVIATION = 1.5
# How far apart the kernel holds items of different categories.
DAMPING = 0.7


@dataclass(frozen=True, eq=False)
class Design:
    """How rows become columns: their features, then their auxiliary labels."""

    auxiliary_map: Floats
    kernel: KernelBasis | None = None
    """None to take the features as they are."""

    def columns(self, inputs: Inputs) -> Floats:
        """Each is scaled to its prior deviation, and the last is a constant."""
        in_basis = self.kernel.apply(_kernel_input(inputs)) if self.kernel else inputs.features
        constant = column_of(INTERCEPT_DEVIATION, in_basis)
        return np.hstack([in_basis, inputs.auxiliary @ self.auxiliary_map, constant])


class _Regression(NamedTuple):
    rows: Ints
    truth: Ints
    coefficients: Floats
    logits: Floats
    """Of all rows, and held out where a row is answered."""
    covariance: Floats | None
    """The coefficients', if there are many answers."""


class Logistic(BaseModel):
    """On the features beside the auxiliary labels, which a scale of 0 leaves out."""

    def __init__(self, auxiliary_scale: float = 0.0) -> None:
        self._auxiliary_scale = auxiliary_scale
        self._regressions: dict[object, _Regression] = {}
        self._variance = VARIANCES[0]

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._inputs = problem.inputs
        memo = memo.within("logistic", self._inputs)
        columns = self._columns_to_fit(problem)
        self._variance = self._choose_variance(columns, memo)
        for term, said in columns.items():
            rows = np.flatnonzero(said != OPEN).astype(np.int32)
            given = rows, said[rows], self._variance
            self._regressions[term] = memo.get(term, given, partial(self._regression, *given))
            checkpoint()

    def refit(self, problem: Problem) -> None:
        for term, said in self._columns_to_fit(problem).items():
            rows = np.flatnonzero(said != OPEN)
            old = self._regressions.get(term)
            if old and np.array_equal(old.rows, rows) and np.array_equal(old.truth, said[rows]):
                continue
            checkpoint()
            if old and (stepped := self._one_step_on(old, said)):
                self._regressions[term] = stepped
                continue
            start = old.coefficients if old else None
            self._regressions[term] = self._regression(rows, said[rows], self._variance, start)

    def weight(self, target: Target) -> Weight | None:
        return None if target.is_category else Weight(1)

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        logits = [self._regressions[term].logits[rows] for term in target.terms]
        return _for_target(np.stack(logits, axis=1, dtype=np.float32), target)

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        return _for_target(
            self.columns(inputs) @ self.coefficients(targets) + PRIOR_LOGIT, targets[0]
        )

    def columns(self, inputs: Inputs) -> Floats:
        """The design's columns for the problem's rows, or for others."""
        design, columns = self._design()
        if inputs is self._inputs:
            return columns
        return inputs.memo.get(self, (), partial(design.columns, inputs))

    def coefficients(self, targets: Sequence[Target]) -> Floats:
        """The design's columns × the targets' terms."""
        fits = [self._regressions[term] for target in targets for term in target.terms]
        return np.stack([fit.coefficients for fit in fits], axis=1)

    def _fit_design(self) -> tuple[Design, Floats]:
        scaled = self._auxiliary_scale * np.eye(self._inputs.auxiliary.shape[1], dtype=np.float32)
        design = Design(scaled if self._auxiliary_scale else scaled[:, :0])
        return design, design.columns(self._inputs)

    def _design(self) -> tuple[Design, Floats]:
        """The design and the problem's columns. A project of choices alone never needs them."""
        return self._inputs.memo.get((type(self), self._auxiliary_scale), (), self._fit_design)

    def _columns_to_fit(self, problem: Problem) -> dict[object, Ints]:
        served = filter(self.weight, problem.targets)
        return {
            term: said
            for own in served
            for term, said in zip(own.terms, own.answers.T, strict=True)
        }

    def _choose_variance(self, columns: dict[object, Ints], memo: Memo) -> float:
        losses = np.zeros(len(VARIANCES))
        terms = list(columns)
        for place in best_answered(list(columns.values()), 8):
            said = columns[terms[place]]
            compute = partial(self._losses, said)
            losses += memo.get(("losses", terms[place]), (said.tobytes(),), compute)
        return VARIANCES[clear_winner(losses.tolist())]

    def _losses(self, answers: Ints) -> list[float]:
        """One term's held-out loss at each variance."""
        rows = np.flatnonzero(answers != OPEN)
        rows = rows[:: len(rows) // ROWS_TO_CHOOSE + 1]
        fits = (self._solve(rows, answers[rows], variance) for variance in VARIANCES)
        return [log_loss(held_out, answers[rows]) for _, held_out, _ in fits]

    def _one_step_on(self, old: _Regression, said: Ints) -> _Regression | None:
        """One Newton step with the old curvature. None unless a few answers among many changed."""
        if old.covariance is None:
            return None
        before = np.full_like(said, OPEN)
        before[old.rows] = old.truth
        changed = np.flatnonzero(before != said)
        if len(changed) > FEW_CHANGES:
            return None
        chances = sigmoid(old.logits[changed].astype(np.float32))
        was, now = (np.where(own == OPEN, chances, own) for own in (before[changed], said[changed]))
        columns = self._design()[1]
        own = columns[changed]
        # The changed rows add curvature of their own, which matters where few others are like them.
        reach = old.covariance @ own.T
        damping = 1 + chances * (1 - chances) * np.einsum("ij,ji->i", own, reach)
        step = reach @ ((now - was) / damping)
        logits = old.logits + columns @ step
        logits[changed] = old.logits[changed]
        rows = np.flatnonzero(said != OPEN)
        return _Regression(
            rows, said[rows], old.coefficients + step, compact(logits), old.covariance
        )

    def _regression(
        self, rows: Ints, truth: Ints, variance: float, start: Floats | None = None
    ) -> _Regression:
        checkpoint()
        coefficients, held_out, covariance = self._solve(rows, truth, variance, start)
        checkpoint()
        logits = self._design()[1] @ coefficients + PRIOR_LOGIT
        logits[rows] = held_out
        return _Regression(rows, truth, coefficients, compact(logits), covariance)

    def _solve(
        self, rows: Ints, truth: Ints, variance: float, start: Floats | None = None
    ) -> tuple[Floats, Floats, Floats | None]:
        """The coefficients, each row's logit had it been left out, and the covariance."""
        design, columns = self._design()
        scales = np.ones(columns.shape[1], np.float32)
        scales[: -1 - design.auxiliary_map.shape[1]] = variance**0.5
        own = columns[rows]
        own *= scales
        if start is not None:
            start = start / scales
        elif len(rows) > MANY_ANSWERS:
            start, _ = fit_logistic(own[::SAMPLE_STEP], truth[::SAMPLE_STEP], PRIOR_LOGIT)
        weights, factor = fit_logistic(own, truth, PRIOR_LOGIT, start=start)
        checkpoint()
        held_out = left_out(own, truth, own @ weights + PRIOR_LOGIT, factor)
        covariance = None
        if len(rows) > MANY_ANSWERS:
            covariance = scales[:, None] * cho_solve((factor, True), np.diag(scales))
        return weights * scales, held_out, covariance


class KernelLogistic(Logistic):
    """For yes/no targets, on an RBF kernel. Categories that look alike get like rates."""

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._share = problem.cell_by_cell
        super().fit(problem, memo, consensus)

    def weight(self, target: Target) -> Weight | None:
        return Weight(self._share, 0.1, 0.2) if self._share and not target.is_choice else None

    def _fit_design(self) -> tuple[Design, Floats]:
        inputs = self._inputs
        most = affordable_components(len(inputs.features))
        kernel = fit_kernel_basis(_kernel_input(inputs), most)
        checkpoint()
        design = Design(category_prior_map(inputs.features, inputs.auxiliary), kernel)
        return design, design.columns(inputs)


def _kernel_input(inputs: Inputs) -> Floats:
    # A row without features stays at zero.
    damping = DAMPING * inputs.auxiliary * inputs.features.any(axis=1, keepdims=True)
    return np.hstack([inputs.features, damping])


def _for_target(log_odds: Floats, target: Target) -> Floats:
    """A choice's logits are the logarithms of its options' chances."""
    return np.log(sigmoid(log_odds)) if target.is_choice else log_odds
