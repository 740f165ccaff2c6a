"""A `Matrix` with a column for each field."""

from annotator.common.arrays import Ints
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.views.outgoing.matrix import CONFIDENCE, UNFAMILIAR, Matrix, Values

__all__ = ["CONFIDENCE", "UNFAMILIAR", "FieldTable"]


class FieldTable(Matrix):
    @classmethod
    def of(  # type: ignore[override]
        cls, labels: Labels, values: Values, estimates: Estimates, rows: Ints
    ) -> Matrix:
        return Matrix.of(labels, ATTRIBUTES, values, estimates, rows, by_field=True)
