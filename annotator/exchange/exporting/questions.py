"""Writes the best questions as a long table, to be filled in anywhere."""

from collections.abc import Callable
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.crops import write_crops
from annotator.exchange.exporting.targets import refuse_targets
from annotator.formats.files.typed_tables import TABLE_SUFFIXES
from annotator.formats.tables.field_rows import answers_to_check, field_questions
from annotator.formats.tables.long import term_questions, write_questions
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.learn.asking.questions import together_by_row
from annotator.learn.asking.sampling import questions_on
from annotator.store.files import relative_to, replacing
from annotator.store.project_file import ProjectFile


def write_question_table(
    file: ProjectFile,
    labels: Labels,
    estimates: Callable[[SheetKind], Estimates],
    path: Path,
    what: SheetKind,
    count: int,
    crops: Path | None,
    fields: bool = False,
    second_looks: bool = False,
) -> tuple[int, list[str]]:
    """Write the best questions as a long table. Returns how many there were, and warnings.

    With `second_looks`, which are always by field, doubtful answers may be among them.
    """
    fields = fields or second_looks
    spelt = relative_to(file.folder, path)
    # The last batch of questions may have been filled in and imported under the same name.
    refuse_targets(file, labels, [path], file.has_written(spelt))
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise AnnotatorError(f"{path}: questions are written as {', '.join(TABLE_SUFFIXES)}.")
    if fields and not what.has_items:
        raise AnnotatorError(f"{path}: fields belong to items, so tags are not asked by field.")
    with replacing(path) as temporary:
        keys = labels.fields.keys if fields else labels.terms(what).live()
        cells, questions = questions_on(
            labels, what, estimates(what), keys, least=count, by_field=fields
        )
        if second_looks:
            questions.add_second_looks(cells)
        rows, columns = questions.ranked(count)
        if fields:
            rows, columns = together_by_row(rows, columns)
        earlier = cells.answers[rows, columns]
        rows = cells.rows[rows]
        columns = cells.columns[columns]
        asked = (
            field_questions(labels, columns) if fields else term_questions(labels, what, columns)
        )
        if second_looks:
            asked += answers_to_check(labels, columns, earlier)
        files = None
        warnings = list[str]()
        if crops:
            files, warnings = write_crops(crops, path.parent, file.folder, labels, what, rows)
        write_questions(temporary, labels, what, rows, asked, files)
        file.note_exports({spelt: None})
    return len(rows), warnings
