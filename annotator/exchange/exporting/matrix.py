"""Writes a project's matrix in some format: whole or not at all, and never over its sources."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import no_return
from annotator.common.wording import counted, first_few
from annotator.exchange.exporting.targets import refuse_others_files, refuse_targets
from annotator.exchange.fingerprints import file_fingerprint, matrix_fingerprint, table_fingerprint
from annotator.formats.registry import FORMATS, WRITERS, writer_name
from annotator.formats.shared.export_job import WITHOUT_SPLIT, ExportJob
from annotator.formats.tables.wide import WIDE
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.records import YES
from annotator.labels.start import start_of
from annotator.labels.tables import NONE
from annotator.labels.views.field_table import FieldTable
from annotator.labels.views.matrix import Matrix, Values
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.outlook import cautions
from annotator.store.files import place_staged, relative_to, staging
from annotator.store.project_file import ProjectFile
from annotator.vision.decode import copy_as_shown, upright_size


@dataclass(frozen=True)
class ExportOptions:
    """A person's choices for one export."""

    what: SheetKind = ATTRIBUTES
    values: Values = "completed"
    format: str | None = None
    confirmed: bool = True
    """Whether an export of answers keeps those that only confirm a guess."""
    confidence: float = 0.0
    """Estimates that are less sure than this are left empty."""
    sources: bool = False
    overwrite: bool = False
    only: dict[SheetKind, Ints] | None = None
    """The items and images to keep to."""
    answers_only: tuple[str, ...] = ()
    """Splits that get no estimates."""
    fields: bool = False
    """Whether to write one value for each field, rather than one for each attribute."""
    other_sheet: Estimates | None = None
    """Estimates to complete the other sheet by. Without them, it holds answers alone."""
    flag: str = ""
    """The name of a field that is a remark on its row. It comes last, and has no confidence."""


class ExportResult(NamedTuple):
    """What an export wrote, in words, and its warnings."""

    summary: str
    warnings: list[str]


def export_matrix(
    file: ProjectFile,
    labels: Labels,
    estimates: Callable[[], Estimates],
    vectors: Callable[[Ints], Floats | None],
    path: Path,
    options: ExportOptions,
) -> ExportResult:
    """Write one sheet. `estimates` and `vectors` (of some rows) are called only if needed."""
    path = path.resolve() if path.is_dir() else path
    name = writer_name(path, options.format)
    if not options.confirmed and options.values != "answers":
        raise AnnotatorError(f"{path}: only an export of answers can leave out confirmed ones.")
    if path.is_dir() and not WRITERS[name].makes_folder:
        raise AnnotatorError(f"{path}: is a folder. Name the file to write.")
    if not WRITERS[name].holds_items:
        options = ExportOptions(values="answers", overwrite=options.overwrite)
    if not WRITERS[name].holds_estimates:
        options = replace(options, what=ATTRIBUTES, values="answers", fields=False)
    if WRITERS[name].only_tags:
        options = replace(options, what=TAGS, fields=False, sources=False)
    if options.fields:
        _refuse_unfit_for_fields(path, name, options)
    labels.refuse_unknown_splits(options.answers_only)
    refuse_targets(file, labels, [path], options.overwrite)

    def file_of(image: int) -> Path:
        return file.folder / labels.images.path[image]

    @cache
    def size_of(image: int) -> tuple[int, int]:
        return labels.images.size(image) or upright_size(file_of(image))

    with staging(path) as temporary:
        known = Estimates() if options.values == "answers" else estimates()
        table = _field_table(labels, options, known) if options.fields else None
        main = (
            table.as_matrix(rows_only=WRITERS[name].holds_fields == "confidences")
            if table
            else _matrix(labels, options, options.what, options.values, known)
        )
        others: Values = "completed" if options.other_sheet else "answers"
        other = _matrix(
            labels, options, options.what.other, others, options.other_sheet or Estimates()
        )
        job = ExportJob(
            path, main, other, options.sources, file_of, size_of, partial(vectors, main.rows), table
        )
        job.flag = options.flag
        job.copy_picture = lambda image, to: copy_as_shown(
            file_of(image), to, labels.images.size(image)
        )
        _count_common_losses(job, name)
        WRITERS[name].write(temporary, job)
        targets = _checked_targets(file, labels, temporary, path, options.overwrite)
        if WRITERS[name].only_tags and not options.overwrite:
            refuse_others_files(file, list(targets.values()))
        fingerprints = {
            relative_to(file.folder, target): _fingerprint(job, name, made)
            for made, target in targets.items()
            if made == temporary or made.suffix in (".json", ".jsonl") or WRITERS[name].only_tags
        }
        no_return()
        file.note_exports(fingerprints)
        place_staged(temporary, path)
    if not WRITERS[name].holds_items:
        return ExportResult(
            f"{counted(len(labels.fields), 'field')} and {counted(len(labels.tags.live()), 'tag')}",
            [],
        )
    warnings = job.losses
    inherited = _inherited_names(labels, options.what, known)
    if unfounded := [name for name in (table or main).unfounded if name not in inherited]:
        names = first_few(unfounded)
        lack = "Nothing has been chosen or said yes" if table else "No answer is yes"
        warnings.append(f"{lack} for {names}: do not trust those estimates.")
        if start_of(labels) and not len(known.inherited):
            warnings.append("The imported model applies only to analysed pictures. Run `analyse`.")
    if options.what.has_items and options.values != "answers":
        warnings += cautions(SheetSlice.whole(labels, options.what, known))
    return ExportResult((table or main).summary, warnings)


def _inherited_names(labels: Labels, what: SheetKind, estimates: Estimates) -> set[str]:
    """The names of the terms, and of their fields, that a model file has taught."""
    keys = estimates.inherited
    fields = map(labels.fields.get, keys.tolist()) if what.has_items else ()
    return {*labels.terms(what).name[keys[keys >= 0]], *(field.name for field in fields if field)}


def _refuse_unfit_for_fields(path: Path, name: str, options: ExportOptions) -> None:
    holds = WRITERS[name].holds_fields
    if not options.what.has_items:
        raise AnnotatorError(f"{path}: fields belong to items, so tags are not exported by field.")
    if holds == "no":
        raise AnnotatorError(
            f"{path}: {name} holds a matrix of numbers, not a value for each field."
        )
    if options.values == "probabilities" and holds != "confidences":
        raise AnnotatorError(f"{path}: only a table can hold fields with their confidences.")


def _rows(labels: Labels, options: ExportOptions, what: SheetKind) -> Ints:
    rows = labels.rows(what)
    return rows[np.isin(rows, options.only[what])] if options.only else rows


def _field_table(labels: Labels, options: ExportOptions, estimates: Estimates) -> FieldTable:
    return FieldTable.of(
        labels,
        options.values,
        estimates,
        _rows(labels, options, ATTRIBUTES),
        confirmed=options.confirmed,
        confidence=options.confidence,
        answers_only=options.answers_only,
    )


def _matrix(
    labels: Labels, options: ExportOptions, what: SheetKind, values: Values, estimates: Estimates
) -> Matrix:
    return Matrix.of(
        labels,
        what,
        values,
        estimates,
        _rows(labels, options, what),
        confirmed=options.confirmed,
        confidence=options.confidence,
        answers_only=options.answers_only,
    )


def _count_common_losses(job: ExportJob, written: str) -> None:
    """Count what any format leaves out: excluded items, and the text fields of other formats."""
    items = job.labels.items
    job.lose(items.excluded[items.live()].sum(), "excluded item")
    if not job.matrix.what.has_items:
        return
    rows = job.matrix.rows
    counts = {
        "note": lambda: job.lose((items.note[rows] != "").sum(), "note"),
        "split": lambda: job.lose((items.split[rows] != "").sum(), *WITHOUT_SPLIT),
        "box": lambda: job.lose((~np.isnan(items.x[rows])).sum(), "box"),
        "outline": lambda: job.lose((items.shape[rows] != "").sum(), "outline"),
        "tag": lambda: job.lose((job.tags.values == YES).sum(), "tag"),
        "category": lambda: job.lose(
            0 if job.table else (job.categories != NONE).sum(), "category"
        ),
    }
    for lacking in WRITERS[written].lacks:
        counts[lacking]()
    extras = items.extra[job.matrix.rows]
    for format in FORMATS:
        if format.has_own_text and format.name != written:
            key = format.native_key
            records = (native(extra, key) for extra in extras if f'"{key}":' in extra)
            count = sum(map(format.has_own_text, records))
            job.lose(count, "item", "written without their source's text fields")
            on_images = job.labels.images.extra if format.has_text_on_images else ()
            count = sum(bool(native(extra, key)) for extra in on_images if extra)
            job.lose(count, "image", "written without their source's text fields")


def _checked_targets(
    file: ProjectFile, labels: Labels, temporary: Path, path: Path, overwrite: bool
) -> dict[Path, Path]:
    """For each file that the writer made, where it goes. Refuses places that are not free."""
    targets = {
        made: path.parent / made.relative_to(temporary.parent)
        for made in temporary.parent.rglob("*")
        if made.is_file()
    }
    refuse_targets(file, labels, list(targets.values()), overwrite)
    home = (path if path.is_dir() else path.parent).resolve()
    for target in targets.values():
        if not target.parent.resolve().is_relative_to(home):
            raise AnnotatorError(f"{target.parent}: a link that leads out of the export's folder.")
    return targets


def _fingerprint(job: ExportJob, written: str, made: Path) -> str | None:
    """The fingerprint to recognise a file by on import; None unless estimates look like answers."""
    if job.sources or WRITERS[written].marks_estimates:
        return None
    guessed = bool(job.table.completed_places) if job.table else job.matrix.holds_estimates
    if job.matrix.kind != "completed" or not guessed:
        return None
    if job.table and written == WIDE.name:
        return table_fingerprint(job.table)
    return matrix_fingerprint(job.matrix) if written == WIDE.name else file_fingerprint(made)
