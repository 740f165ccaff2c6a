"""Writes the best questions as a long table, to be filled in anywhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.exchange.exporting.crops import write_crops
from annotator.exchange.exporting.targets import Targets
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.typed_tables import write_table
from annotator.formats.tables.long import question_columns
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.views.field_cells import answers_at
from annotator.learn.asking.questions import together_by_row
from annotator.learn.asking.sampling import questions_on
from annotator.learn.quality.checks import Check


@dataclass(frozen=True)
class AskOptions:
    """A person's choices for one table of questions."""

    what: SheetKind | None
    """By default the sheet that still needs work, the fields first."""
    count: int
    second_looks: bool = False
    """Whether doubtful answers may be among them."""
    only: Mapping[SheetKind, Ints] | None = None
    """The items and images to keep to."""


class Agenda(NamedTuple):
    """What the next questions are to be about."""

    what: SheetKind
    estimates: Estimates
    keys: Ints
    """The fields or tags that come first."""
    checks: list[Check]
    answers_needed: int
    skipped: int
    """How many checks were passed over in earlier tables."""


class QuestionTable(NamedTuple):
    what: SheetKind
    rows: Ints
    keys: Ints
    """The sheet's row that each question is on, and its field or tag."""
    columns: TableColumns
    warnings: list[str]


def best_question_table(labels: Labels, agenda: Agenda, options: AskOptions) -> QuestionTable:
    """The best questions, with the checks spread among them."""
    what = agenda.what
    checks = [(check.row, check.key) for check in agenda.checks]
    asked: list[tuple[int, int]] = []
    for keys in (agenda.keys, np.setdiff1d(labels.value_keys(what), agenda.keys)):
        if len(keys) and len(asked) + len(checks) < options.count:
            asked += _best_cells(labels, agenda, keys, options, set(checks))
    del asked[options.count - len(checks) :]
    if what.has_items and asked:
        # The checks are left out of this, as they must stay in their order.
        asked = list(zip(*together_by_row(*np.array(asked).T), strict=True))
    # What the aims need comes first, for those who fill in only the top of the table.
    needed = min(agenda.answers_needed, len(asked))
    turns = np.append(np.arange(len(asked)), np.linspace(-1, needed, len(checks) + 2)[1:-1])
    rows, keys = (
        np.array(asked + checks, np.int64).reshape(-1, 2)[np.argsort(turns, kind="stable")].T
    )
    earlier = answers_at(labels, what, rows, keys) if options.second_looks else None
    columns = question_columns(labels, what, rows, keys, earlier)
    warning = (
        "Some checks were left empty earlier, which counts against the aim, so they are asked "
        "again. Fill in every row, from the top."
    )
    return QuestionTable(what, rows, keys, columns, [warning] * bool(agenda.skipped and checks))


def _best_cells(
    labels: Labels, agenda: Agenda, keys: Ints, options: AskOptions, taken: set[tuple[int, int]]
) -> list[tuple[int, int]]:
    only = options.only[agenda.what] if options.only else None
    cells, questions = questions_on(
        labels, agenda.what, agenda.estimates, keys, only, options.count
    )
    if options.second_looks:
        questions.add_second_looks(cells)
    rows, columns = questions.ranked(options.count)
    best = zip(cells.rows[rows].tolist(), cells.columns[columns].tolist(), strict=True)
    return [cell for cell in best if cell not in taken]


def write_question_table(
    targets: Targets,
    labels: Labels,
    questions: Callable[[], QuestionTable],
    path: Path,
    crops: Path | None = None,
) -> tuple[QuestionTable, list[str]]:
    """Write the best questions as a long table, and their pictures into `crops`. Gives warnings."""
    targets.check_table(path, "questions")
    with targets.writing(path) as temporary:
        table = questions()
        warnings = list[str]()
        if crops:
            files, warnings = write_crops(
                crops, path.parent, targets.picture_file, labels, table.what, table.rows
            )
            table.columns.append(("crop", np.array(files, object)))
        write_table(temporary, table.columns)
    return table, table.warnings + warnings
