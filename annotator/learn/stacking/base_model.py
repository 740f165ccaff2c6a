"""What every base model offers to the pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from annotator.common.arrays import Floats, Ints, batches, kept_type
from annotator.common.tasks import checkpoint
from annotator.learn.memo import Memo
from annotator.learn.stacking.problem import Inputs, Problem, Target

Rows: TypeAlias = Ints | slice
Consensus: TypeAlias = Callable[[Target, Rows], Floats]
"""Gives a target's logits on some rows by the base models so far, each with its prior weight."""
# Least-squares scores times this are about the logits of a choice.
SHARPNESS = 6.5
# The number of answers at which that is halved: a handful prove little.
ANSWERS_FOR_HALF = 5


class Weight(NamedTuple):
    """The stacker's prior for how far to move from the models before this one to this one."""

    mean: float
    """From 0 to 1. It is the weight while there are no answers to judge by."""
    deviation: float = 0.0
    """How far one target's answers may change it."""
    shared_deviation: float = 0.0
    """How far the answers of all yes/no targets together may change it for all of them."""


class BaseModel(ABC):
    """One source of knowledge. Its logits are rows × terms.

    It is shown `before`, what the models before it say together, and returns that where it has
    nothing to say. The first model that serves a target is shown zeros, and has all the weight.
    """

    is_slow = False
    """Whether it waits for the next complete fit. Until then its lead over the others is held."""

    @abstractmethod
    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        """`memo` is shared by all base models, and lasts from one fit to the next."""

    def refit(self, problem: Problem) -> None:  # noqa: B027
        """Quickly follow newer answers, if its scores depend on them and it is not slow."""

    @abstractmethod
    def weight(self, target: Target) -> Weight | None:
        """None for a target that it does not serve."""

    @abstractmethod
    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        """The logits of some of the problem's rows. No row's may depend on its own answer."""

    @abstractmethod
    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        """The logits of other rows, for one choice or for yes/no targets side by side.

        It is traced to make a model file: see `graphs/tracing.py` for what it may do.
        """

    def aspect_shares(self, target: Target) -> Floats | None:
        """How much it looks at each of the `ASPECTS`, if it can tell."""
        return None


def compact(logits: Floats) -> Floats:
    """Logits as they are kept between fits."""
    return logits.astype(kept_type(len(logits)), copy=False)


def compact_columns(count: int, width: int, compute: Callable[[slice], Floats]) -> Floats:
    """Many rows × terms in half precision, stored by term. `compute` gives a batch of rows."""
    found = np.empty((count, width), np.float16, order="F")
    # The first batch would otherwise claim all the memory at once, while a tick waits.
    for column in found.T:
        checkpoint()
        column[:] = 0
    for rows in batches(count, width):
        checkpoint()
        found[rows] = compute(rows)
    return found


def sparse_rows(matrix: csr_array, rows: Rows) -> csr_array:
    """`matrix[rows]`. For a run of rows, scipy's own way takes several times as long."""
    if not isinstance(rows, slice):
        return matrix[rows]
    start, stop, _ = rows.indices(matrix.shape[0])
    bounds = matrix.indptr[start : stop + 1]
    own = slice(bounds[0], bounds[-1])
    parts = matrix.data[own], matrix.indices[own], bounds - bounds[0]
    return csr_array(parts, (stop - start, matrix.shape[1]))


def choice_sharpness(target: Target) -> float:
    """The factor that turns a choice's least-squares scores into logits."""
    return SHARPNESS * target.answered_in_part / (target.answered_in_part + ANSWERS_FOR_HALF)
