"""Writes suggested objects as a table."""

from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.targets import refuse_targets
from annotator.formats.files.typed_tables import TABLE_SUFFIXES, write_table
from annotator.labels.labels import Labels
from annotator.labels.suggestions import Suggestions
from annotator.labels.tables import BOX_FIELDS
from annotator.store.files import replacing
from annotator.store.project_file import ProjectFile


def refuse_suggestions_target(file: ProjectFile, labels: Labels, path: Path) -> None:
    refuse_targets(file, labels, [path], overwrite=False)
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise AnnotatorError(f"{path}: suggestions are written as {', '.join(TABLE_SUFFIXES)}.")
    if not path.absolute().parent.is_dir():
        raise AnnotatorError(f"{path.parent}: no such folder.")


def write_suggestions(labels: Labels, path: Path, suggestions: Suggestions) -> None:
    columns = [
        ("image", labels.images.name[suggestions.images]),
        *zip(BOX_FIELDS, suggestions.boxes.T, strict=True),
        ("category", suggestions.kinds),
        ("score", suggestions.scores.clip(0, 0.9999).round(4)),
    ]
    with replacing(path) as temporary:
        write_table(temporary, columns)
