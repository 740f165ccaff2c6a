"""Keeps exports from replacing a project, a source or an image."""

from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.labels.labels import Labels
from annotator.store.files import relative_to
from annotator.store.opening import is_database
from annotator.store.project_file import ProjectFile

ANNOTATION_SUFFIXES = (".json", ".xml", ".csv", ".txt", ".jsonl", ".xmp")


class OverwritesSource(AnnotatorError):
    """The export would replace a file that the project was imported from."""


def refuse_targets(file: ProjectFile, labels: Labels, targets: list[Path], overwrite: bool) -> None:
    """Raise an error if a target is a project, an image or, without `overwrite`, a source."""
    existing = [target for target in targets if target.is_file()]
    if any(target.suffix.lower() == ".annot" for target in targets):
        raise AnnotatorError(f"{targets[0]}: an export cannot take the place of a project.")
    images = set(labels.images.path[labels.images.live()]) if existing else set()
    sources = {
        (file.folder / path).resolve() for path in labels.sources.path[labels.sources.live()]
    }
    sources |= {
        source.with_suffix(".xml") for source in sources if source.suffix.lower() == ".arff"
    }
    for target in existing:
        if is_database(target):
            raise AnnotatorError(f"{target}: an export cannot take the place of a project.")
        place = target.resolve()
        inside = place.suffix.lower() in ANNOTATION_SUFFIXES and not sources.isdisjoint(
            place.parents
        )
        if (
            place in sources or (inside and not file.has_written(relative_to(file.folder, target)))
        ) and not overwrite:
            raise OverwritesSource(
                f"{target}: the project was imported from it, so it is not overwritten."
            )
        if relative_to(file.folder, target) in images and place.suffix.lower() != ".json":
            raise AnnotatorError(
                f"{target}: one of the project's images, which is never overwritten."
            )


def refuse_others_files(file: ProjectFile, targets: list[Path]) -> None:
    """For files that go beside the pictures, where people keep their own."""
    for target in filter(Path.is_file, targets):
        if not file.has_written(relative_to(file.folder, target)):
            raise OverwritesSource(f"{target}: no export wrote it, so it is not overwritten.")
