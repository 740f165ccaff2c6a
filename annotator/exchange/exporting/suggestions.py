"""Writes suggested objects as a table."""

from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.targets import Targets
from annotator.formats.files.typed_tables import write_table
from annotator.labels.labels import Labels
from annotator.labels.suggestions import Suggestions
from annotator.labels.tables import BOX_FIELDS


def refuse_suggestions_target(targets: Targets, path: Path) -> None:
    targets.check_table(path, "suggestions")
    if not path.absolute().parent.is_dir():
        raise AnnotatorError(f"{path.parent}: no such folder.")


def write_suggestions(
    targets: Targets, labels: Labels, path: Path, suggestions: Suggestions
) -> None:
    columns = [
        ("image", labels.images.name[suggestions.images]),
        *zip(BOX_FIELDS, suggestions.boxes.T, strict=True),
        ("category", suggestions.kinds),
        ("score", suggestions.scores.clip(0, 0.9999).round(4)),
    ]
    with targets.writing(path) as temporary:
        write_table(temporary, columns)
