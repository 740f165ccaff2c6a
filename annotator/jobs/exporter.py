"""Writes a project's matrix in some format: whole or not at all, and never over its sources."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.formats import registry
from annotator.formats.export import Export
from annotator.formats.fingerprints import file_fingerprint, matrix_fingerprint
from annotator.jobs.catalogue import Catalogue
from annotator.labels.arrays import Floats, Ints
from annotator.labels.cancelling import no_return
from annotator.labels.errors import AnnotatorError, some
from annotator.labels.estimates import Estimates
from annotator.labels.labels import Labels
from annotator.labels.matrix import Matrix, Values
from annotator.labels.natives import native
from annotator.labels.records import What
from annotator.store.files import place_staged, relative_to, staging
from annotator.store.project_file import MAGIC, ProjectFile
from annotator.vision.decode import upright_size

# These say of every cell whether it is an answer.
CANDID = ("long", "npz", "mat")
ANNOTATIONS = (".json", ".xml", ".csv", ".txt")


@dataclass(frozen=True)
class ExportOptions:
    what: What = "attributes"
    values: Values = "completed"
    format: str | None = None
    confirmed: bool = True
    """Whether an export of answers keeps those that only confirm a guess."""
    confidence: float = 0.0
    """Estimates that are less sure than this are left empty."""
    sources: bool = False
    overwrite: bool = False
    only: dict[What, Ints] | None = None
    """The items and images to keep to."""
    answers_only: tuple[str, ...] = ()
    """Splits that get no estimates."""


class OverwritesSource(AnnotatorError):
    """The export would replace a file that the project was imported from."""


class Exported(NamedTuple):
    summary: str
    warnings: list[str]


def export(
    file: ProjectFile,
    labels: Labels,
    catalogue: Callable[[], Catalogue],
    estimates: Callable[[], Estimates],
    path: Path,
    options: ExportOptions,
) -> Exported:
    path = path.resolve() if path.is_dir() else path
    writer = registry.writer_name(path, options.format)
    what = options.what
    if not options.confirmed and options.values != "answers":
        raise AnnotatorError(f"{path}: only an export of answers can leave out confirmed ones.")
    if path.is_dir() and writer != "labelme":
        raise AnnotatorError(f"{path}: is a folder. Name the file to write.")
    labels.refuse_unknown_splits(options.answers_only)
    refuse_targets(file, labels, [path], options.overwrite)

    def matrix(sheet: What, values: Values, known: Estimates) -> Matrix:
        rows = labels.rows(sheet)
        rows = rows[np.isin(rows, options.only[sheet])] if options.only else rows
        limits = options.confirmed, options.confidence, options.answers_only
        return Matrix.of(labels, sheet, values, known, rows, *limits)

    def file_of(image: int) -> Path:
        return file.folder / labels.images.path[image]

    @cache
    def size_of(image: int) -> tuple[int, int]:
        return labels.images.size(image) or upright_size(file_of(image))

    with staging(path) as temporary:
        main = matrix(
            what, options.values, Estimates() if options.values == "answers" else estimates()
        )
        other = matrix("tags" if what == "attributes" else "attributes", "answers", Estimates())
        job = Export(
            path,
            main,
            other,
            options.sources,
            file_of,
            size_of,
            lambda: _vectors(catalogue(), main),
        )
        job.lose(labels.items.excluded[labels.items.live()].sum(), "excluded item")
        for family in ("table", "via", "coco", "cvat", "labelme") if what == "attributes" else ():
            if family != writer.replace("wide", "table"):
                job.lose(
                    _with_own_fields(labels, main.rows, family),
                    "item",
                    "written without their source's text fields",
                )
        registry.WRITERS[writer](temporary, job)
        staged = {
            p: path.parent / p.relative_to(temporary.parent)
            for p in temporary.parent.rglob("*")
            if p.is_file()
        }
        refuse_targets(file, labels, list(staged.values()), options.overwrite)
        for target in staged.values():
            if not target.parent.resolve().is_relative_to(
                (path if path.is_dir() else path.parent).resolve()
            ):
                raise AnnotatorError(
                    f"{target.parent}: a link that leads out of the export's folder."
                )
        disguised = options.values == "completed" and not options.sources and writer not in CANDID
        disguised = disguised and bool((np.isfinite(main.values) & ~main.answered).any())
        prints = {
            relative_to(file.folder, target): (
                matrix_fingerprint(main) if writer == "wide" else file_fingerprint(made)
            )
            if disguised
            else None
            for made, target in staged.items()
            if made == temporary or made.suffix == ".json"
        }
        no_return()
        file.note_exports(prints)
        place_staged(temporary, path)
    warnings = job.losses
    if unfounded := main.unfounded:
        warnings.append(f"No answer is yes for {some(unfounded)}: do not trust those estimates.")
    return Exported(main.summary, warnings)


def refuse_targets(file: ProjectFile, labels: Labels, targets: list[Path], overwrite: bool) -> None:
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
        with open(target, "rb") as opened:
            if opened.read(len(MAGIC)) == MAGIC:
                raise AnnotatorError(f"{target}: an export cannot take the place of a project.")
        place = target.resolve()
        inside = place.suffix.lower() in ANNOTATIONS and not sources.isdisjoint(place.parents)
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


def _with_own_fields(labels: Labels, rows: Ints, family: str) -> int:
    """How many items have values from that format which never became attributes."""
    records = (
        native(extra, family) for extra in labels.items.extra[rows] if f'"{family}":' in extra
    )
    return sum(bool(r if family in ("table", "via") else r.get("attributes")) for r in records)


def _vectors(catalogue: Catalogue, matrix: Matrix) -> Floats | None:
    """NaN for a row that has none."""
    # Imported late, as it loads SciPy.
    from annotator.jobs.gathering import Gatherer

    gatherer = Gatherer()
    if matrix.what == "attributes":
        items = gatherer.best_items(catalogue)
        known = items.known[matrix.rows, None]
        return np.where(known, items.vectors[matrix.rows], np.nan) if known.any() else None
    if not (images := gatherer.regions(catalogue, catalogue.encoder, matrix.rows)):
        return None
    vectors = np.full((len(matrix.rows), images.wholes.shape[1]), np.nan)
    vectors[np.isin(matrix.rows, images.images)] = images.wholes
    return vectors
