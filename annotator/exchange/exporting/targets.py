"""Keeps exports from replacing a project, a source or an image."""

from collections import defaultdict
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
    if not existing:
        return
    images = defaultdict(list)
    for path in labels.images.path[labels.images.live()]:
        images[path.casefold()].append(path)
    paths = [file.folder / path for path in labels.sources.path[labels.sources.live()]]
    paths += [path.with_suffix(".xml") for path in paths if path.suffix.lower() == ".arff"]
    sources = set(map(_identity, paths)) - {None}
    for target in existing:
        if is_database(target):
            raise AnnotatorError(f"{target}: an export cannot take the place of a project.")
        place = target.resolve()
        relative = relative_to(file.folder, target)
        is_annotation = place.suffix.lower() in ANNOTATION_SUFFIXES
        is_inside = is_annotation and not sources.isdisjoint(map(_identity, place.parents))
        is_source = _identity(place) in sources or (is_inside and not file.has_written(relative))
        if is_source and not overwrite:
            raise OverwritesSource(
                f"{target}: the project was imported from it, so it is not overwritten."
            )
        namesakes = (file.folder / path for path in images[relative.casefold()])
        is_image = _identity(place) in map(_identity, namesakes)
        if is_image and place.suffix.lower() != ".json":
            raise AnnotatorError(
                f"{target}: one of the project's images, which is never overwritten."
            )


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every spelling of a file. macOS and Windows ignore letter case."""
    try:
        stat = path.stat()
    except (OSError, ValueError):
        return None
    return stat.st_dev, stat.st_ino


def refuse_others_files(file: ProjectFile, targets: list[Path]) -> None:
    """For files that go beside the pictures, where people keep their own."""
    for target in filter(Path.is_file, targets):
        if not file.has_written(relative_to(file.folder, target)):
            raise OverwritesSource(f"{target}: no export wrote it, so it is not overwritten.")
