"""Writes the best questions as a long table, to be filled in anywhere."""

from collections.abc import Callable
from pathlib import Path

from annotator.formats.long import write_questions
from annotator.formats.registry import TABLES
from annotator.jobs.asking import questions_on
from annotator.jobs.crops import write_crops
from annotator.jobs.exporter import refuse_targets
from annotator.labels.errors import AnnotatorError
from annotator.labels.estimates import Estimates
from annotator.labels.labels import Labels
from annotator.labels.records import What
from annotator.store.files import relative_to, replacing
from annotator.store.project_file import ProjectFile


def write_question_table(
    file: ProjectFile,
    labels: Labels,
    estimates: Callable[[What], Estimates],
    path: Path,
    what: What,
    count: int,
    crops: Path | None,
) -> tuple[int, list[str]]:
    """Returns how many questions there were, and warnings."""
    spelt = relative_to(file.folder, path)
    # The last batch of questions may have been filled in and imported under the same name.
    refuse_targets(file, labels, [path], file.has_written(spelt))
    if path.suffix.lower() not in TABLES:
        raise AnnotatorError(f"{path}: questions are written as {', '.join(TABLES)}.")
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
