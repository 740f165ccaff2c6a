"""Learns what a row's answers to other fields say about each field.

A *residual* is an answer less its held-out chance. Each term has a logistic regression on the
residuals of the other fields. Questions pile up on the same doubtful rows, so pairs are plentiful.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack, vstack

from annotator.common.arrays import Bools, Floats, batches
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.logistic import fit_logistic, left_out
from annotator.learn.logits import chances_of, log_odds
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, sparse_rows
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms
from annotator.learn.validation import examples

DEVIATION = 0.5
MOST_PARTNERS = 64
MOST_EXAMPLES = 3000
ROWS_A_BATCH = 150_000
# Smaller residuals are dropped, which keeps the matrix sparse.
LEAST_RESIDUAL = 0.02
# The regressions' logits are doubled, so that the stacker can raise their weight too.
WEIGHT = Weight(0.5, 0.1, 0.2)


class _Coupling(NamedTuple):
    residuals: csr_array
    """Rows × the other fields' terms."""
    coefficients: Floats
    """Those terms × the target's."""
    shifts: csc_array
    """What takes a row's own answer out of the coefficients."""


class OtherAnswers(BaseModel):
    is_slow = True

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._couplings: dict[Terms, _Coupling] = {}
        sources = [target for target in problem.targets if not target.is_category]
        if not problem.cell_by_cell or not sources or len(problem.targets) < 2:
            return
        ties = np.array([target.tie for target in sources for _ in target.terms])
        by_models = _side_by_side(sources, consensus)
        for target in problem.targets:
            residuals = by_models
            if target.is_category:
                # The other fields' chances were made knowing the category, and would give it away.
                residuals = _side_by_side(sources, None)
            if coupling := _fit_coupling(target, consensus, residuals, ties != target.tie):
                self._couplings[target.terms] = coupling

    def weight(self, target: Target) -> Weight | None:
        return WEIGHT if target.terms in self._couplings else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        residuals, coefficients, shifts = self._couplings[target.terms]
        added = sparse_rows(residuals, rows) @ coefficients + shifts[rows].toarray()
        # In a softmax, the other options' regressions say much the same again.
        once = 1 - 1 / target.option_count if target.is_choice else 1
        return before + once / WEIGHT.mean * added

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        """New rows have no answers."""
        return before


def _side_by_side(sources: list[Target], consensus: Consensus | None) -> csr_array:
    """The residuals of all these targets, turned to rows in steps that a tick can wait for."""
    by_column = hstack([_residuals(source, consensus) for source in sources])
    blocks = []
    for rows in batches(by_column.shape[0], 1, ROWS_A_BATCH):
        checkpoint()
        blocks.append(by_column[rows].tocsr())
    return vstack(blocks)


def _residuals(target: Target, consensus: Consensus | None) -> csc_array:
    """Rows × terms, and zero where open. Without a consensus, the mean answer is taken off."""
    checkpoint()
    rows = np.flatnonzero(target.values != OPEN)
    truth = target.one_hot(rows)
    mean = truth.sum(axis=0) / max(len(rows), 1)
    residuals = truth - (chances_of(consensus(target, rows)) if consensus else mean)
    places, terms = np.nonzero(abs(residuals) >= LEAST_RESIDUAL)
    cells = rows[places].astype(np.int32), terms.astype(np.int32)
    return csc_array((residuals[places, terms], cells), target.answers.shape, np.float32)


def _fit_coupling(
    target: Target, consensus: Consensus, residuals: csr_array, is_free: Bools
) -> _Coupling | None:
    """None if no answered row has an answer in one of the free columns."""
    checkpoint()
    rows = examples(target.values, MOST_EXAMPLES)
    own = residuals[rows]
    counts = np.bincount(own.indices, minlength=len(is_free)) * is_free
    partners = np.argsort(-counts, kind="stable")[: min(MOST_PARTNERS, np.count_nonzero(counts))]
    if not len(partners):
        return None
    design = DEVIATION * own[:, partners].toarray()
    rows = rows[design.any(axis=1)]
    design = design[design.any(axis=1)]
    offsets = log_odds(chances_of(consensus(target, rows)))
    coefficients = np.zeros((len(is_free), len(target.terms)), np.float32)
    shifts = np.zeros(target.answers.shape, np.float32)
    for term, truth in enumerate(target.one_hot(rows).T):
        weights, factor = fit_logistic(design, truth, offsets[:, term])
        coefficients[partners, term] = DEVIATION * weights
        fitted = offsets[:, term] + design @ weights
        shifts[rows, term] = left_out(design, truth, fitted, factor) - fitted
    return _Coupling(residuals, coefficients, csc_array(shifts))
