"""Writes the best questions as a long table, to be filled in anywhere."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.crops import write_crops
from annotator.exchange.exporting.targets import Targets
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.typed_tables import write_table
from annotator.formats.tables.long import question_columns
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.learn.asking.questions import together_by_row
from annotator.learn.asking.sampling import questions_on


@dataclass(frozen=True)
class AskOptions:
    """A person's choices for one table of questions."""

    what: SheetKind
    count: int
    second_looks: bool = False
    """Whether doubtful answers may be among them."""
    only: Ints | None = None
    """The rows to keep to."""


class QuestionTable(NamedTuple):
    rows: Ints
    """The sheet's row that each question is on."""
    columns: TableColumns


def best_question_table(
    labels: Labels, estimates: Callable[[SheetKind], Estimates], options: AskOptions
) -> QuestionTable:
    what = options.what
    if options.second_looks and not what.has_items:
        raise AnnotatorError("Second looks are at fields, not at tags.")
    keys = labels.value_keys(what)
    cells, questions = questions_on(
        labels, what, estimates(what), keys, options.only, options.count
    )
    if options.second_looks:
        questions.add_second_looks(cells)
    rows, columns = questions.ranked(options.count)
    if what.has_items:
        rows, columns = together_by_row(rows, columns)
    earlier = cells.answers[rows, columns] if options.second_looks else None
    rows = cells.rows[rows]
    keys = cells.columns[columns]
    return QuestionTable(rows, question_columns(labels, what, rows, keys, earlier))


def write_question_table(
    targets: Targets,
    labels: Labels,
    estimates: Callable[[SheetKind], Estimates],
    path: Path,
    options: AskOptions,
    crops: Path | None = None,
) -> tuple[QuestionTable, list[str]]:
    """Write the best questions as a long table, and their pictures into `crops`. Gives warnings."""
    targets.check_table(path, "questions")
    with targets.writing(path) as temporary:
        table = best_question_table(labels, estimates, options)
        warnings = list[str]()
        if crops:
            files, warnings = write_crops(
                crops, path.parent, targets.folder, labels, options.what, table.rows
            )
            table.columns.append(("crop", np.array(files, object)))
        write_table(temporary, table.columns)
    return table, warnings
