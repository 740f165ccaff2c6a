"""What the first rows of an export will hold, for a person to see beforehand."""

from collections.abc import Mapping

import numpy as np

from annotator.exchange.cell_blocks import GUESS
from annotator.exchange.exporting.options import ExportOptions, shown_estimates
from annotator.formats.shared.format import Writer
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.views.outgoing.matrix import Matrix

ROWS = 5


def first_rows(
    labels: Labels, estimates: Mapping[SheetKind, Estimates], options: ExportOptions, writer: Writer
) -> list[list[str]]:
    """A header and some rows, in which a guess ends in a question mark."""
    what = options.sheets(labels, writer)[0]
    table = Matrix.of(
        labels,
        what,
        options.values,
        shown_estimates(estimates[what], options.values, options.fill),
        options.rows(labels, what)[:ROWS],
        by_field=True,
        confirmed=options.confirmed,
        confidence=options.confidence,
        answers_only=options.answers_only,
    )
    lines = [["item", *table.column_names] if what.has_items else ["image", "tags"]]
    marks = np.where(table.answered | table.ruled, "", GUESS).tolist()
    for name, values, own in zip(table.row_names, table.shown.tolist(), marks, strict=True):
        if what.has_items:
            cells = zip(table.fields, values, own, strict=True)
            texts = [field.options[at] + mark if at >= 0 else "" for field, at, mark in cells]
        else:
            tags = zip(table.column_names, values, own, strict=True)
            texts = [", ".join(tag + mark for tag, value, mark in tags if value == YES)]
        lines.append([name, *texts])
    return lines
