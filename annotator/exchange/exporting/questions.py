"""Writes the best questions as a long table, to be filled in anywhere."""

from collections.abc import Callable
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.crops import write_crops
from annotator.exchange.exporting.targets import refuse_targets
from annotator.formats.files.typed_tables import TABLE_SUFFIXES
from annotator.formats.tables.long import write_questions
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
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
) -> tuple[int, list[str]]:
    """Write the best questions as a long table. Returns how many there were, and warnings."""
    spelt = relative_to(file.folder, path)
    # The last batch of questions may have been filled in and imported under the same name.
    refuse_targets(file, labels, [path], file.has_written(spelt))
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise AnnotatorError(f"{path}: questions are written as {', '.join(TABLE_SUFFIXES)}.")
    with replacing(path) as temporary:
        terms = labels.terms(what).live()
        cells, questions = questions_on(labels, what, estimates(what), terms, least=count)
        rows, columns = questions.ranked(count)
        rows = cells.rows[rows]
        columns = cells.columns[columns]
        files = None
        warnings = list[str]()
        if crops:
            files, warnings = write_crops(crops, path.parent, file.folder, labels, what, rows)
        write_questions(temporary, labels, what, rows, columns, files)
        file.note_exports({spelt: None})
    return len(rows), warnings
