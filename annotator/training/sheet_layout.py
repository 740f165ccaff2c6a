"""Between a model's compact arrays and the project's row numbers."""

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.labels.records import OPEN
from annotator.labels.settings import CLASSIC, OWN_VECTORS


def refuse_nan(probabilities: Floats, answers: Ints) -> None:
    """Raise an error if an open cell has no estimate."""
    for estimates, said in zip(probabilities.T, answers.T, strict=True):
        if not (np.isfinite(estimates) | (said != OPEN)).all():
            raise AnnotatorError("its estimates were not numbers (NaN).")


def laid_on_sheet(shape: tuple[int, ...], rows: Ints, columns: Ints, values: Floats) -> Floats:
    """An array of the whole sheet, with `values` at these rows and columns and NaN elsewhere."""
    if values.shape == shape and (np.diff(columns) > 0).all():
        return np.asfortranarray(values, np.float32)
    sheet = np.full(shape, np.nan, np.float32, order="F")
    for place, column in enumerate(columns):
        sheet[rows, column] = values[:, place]
    return sheet


def describe_basis(encoder: str, described: int, total: int, noun: str) -> str:
    """Say in words which features the estimates rest on, and how many rows have them."""
    names = {CLASSIC: "classic features", OWN_VECTORS: "supplied vectors"}
    text = names.get(encoder) or f"the pictures ({encoder.rpartition('/')[2]})"
    return text if described == total else f"{text} ({described:,} of {total:,} {noun})"
