"""Between a model's compact arrays and the project's row numbers."""

import numpy as np

from annotator.jobs.messages import Snapshot
from annotator.labels.answers import OPEN
from annotator.labels.arrays import Floats, Ints
from annotator.labels.errors import AnnotatorError
from annotator.labels.settings import CLASSIC, OWN_VECTORS

# Keeps an estimate from passing for an answer, even at six digits.
SUREST = 0.999999


def with_new_columns(columns: Ints, snapshot: Snapshot) -> Ints:
    """A fitted model keeps its columns in place, so new ones go last."""
    return np.concatenate([columns, np.setdiff1d(snapshot.columns, columns)])


def placed(snapshot: Snapshot, rows: Ints, columns: Ints, probabilities: Floats) -> Floats:
    cells = np.ix_(rows, columns)
    if not np.isfinite(probabilities[snapshot.answers[cells] == OPEN]).all():
        raise AnnotatorError("its estimates were not numbers (NaN).")
    values = np.full(snapshot.answers.shape, np.nan, np.float32)
    values[cells] = probabilities.clip(1e-30, SUREST)
    return values


def basis(encoder: str, described: int, total: int, noun: str) -> str:
    names = {CLASSIC: "classic features", OWN_VECTORS: "supplied vectors"}
    text = names.get(encoder) or f"{encoder.rpartition('/')[2]} embeddings"
    return text if described == total else f"{text} of {described:,} of {total:,} {noun}"
