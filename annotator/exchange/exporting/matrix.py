"""Writes a project's matrix in some format: whole or not at all, and never over anybody's work."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.exchange.exporting.options import ExportOptions, shown_estimates
from annotator.exchange.exporting.targets import Targets
from annotator.exchange.written_cells import WrittenCells
from annotator.formats.registry import BY_NAME, FORMATS, WRITERS, writer_name
from annotator.formats.shared.export_job import WITHOUT_SPLIT, ExportJob
from annotator.formats.shared.format import Writer
from annotator.formats.tables.item_columns import imported_headers
from annotator.formats.tables.wide import WIDE
from annotator.labels.edits.shape_operations import whole_images
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.records import YES
from annotator.labels.tables import NONE, folded
from annotator.labels.views.corrected import learnt_names
from annotator.labels.views.outgoing.matrix import Matrix, Values
from annotator.labels.views.outgoing.withheld import withheld
from annotator.store.export_log import ExportLayout, ExportLog, digest_of
from annotator.store.files import place_staged, staging


class ExportResult(NamedTuple):
    """What an export wrote, in words, and its warnings."""

    summary: str
    warnings: list[str]
    proven: str = ""
    """What checks say of the estimates that were written."""


def export_matrix(
    targets: Targets,
    labels: Labels,
    estimates: Callable[[SheetKind], Estimates],
    vectors: Callable[[SheetKind, Ints], Floats | None],
    path: Path,
    options: ExportOptions,
) -> ExportResult:
    """Write all that a format can hold. `estimates` and `vectors` are called only if needed."""
    path = path.resolve() if path.is_dir() else path
    name = writer_name(path, options.format)
    writer = WRITERS[name]
    if not options.confirmed and options.values != "answers":
        raise AnnotatorError(f"{path}: only an export of answers can leave out confirmed ones.")
    if path.is_dir() and not writer.makes_folder:
        raise AnnotatorError(f"{path}: is a folder. Name the file to write.")
    sheets = options.sheets(labels, writer)
    options = options.suited_to(writer, sheets[0])
    labels.refuse_unknown_splits(options.answers_only)
    targets.check(path)

    with staging(path) as temporary:
        known = dict.fromkeys(SheetKind, Estimates())
        for what in sheets if options.values != "answers" else ():
            # Only the main sheet is written with probabilities.
            is_main = what is sheets[0] and writer.sheets != "neither"
            values = options.values if is_main else "completed"
            known[what] = shown_estimates(estimates(what), values, options.fill)
        strays = _wholes_among_objects(labels, name) if sheets[0].has_items else np.arange(0)
        options = _without(labels, options, strays)
        job = _job(targets, labels, known, vectors, path, writer, sheets, options)
        job.tags_written_before = cache(partial(_tags_written_before, targets.log, job, name))
        job.lose(len(strays), "whole-image item", "left out, being no object")
        _count_common_losses(job, name)
        writer.write(temporary, job)
        _claim(targets, temporary, job, name, sheets, learnt_names(labels, known))
        place_staged(temporary, path)

    if not writer.holds_items:
        tags = counted(len(labels.tags.live()), "tag")
        return ExportResult(f"{counted(len(labels.fields), 'field')} and {tags}", [])
    warnings = []
    for own in (job.matrix, job.other):
        keys = [CATEGORY_FIELD] if writer.sheets == "neither" else None
        warnings += withheld(labels, own.what, known[own.what], own.rows, keys)
    warnings += ["--fill, or “Guess anyway” in the window, fills those cells too."] * bool(warnings)
    summary = job.table.summary
    if len(sheets) > 1:
        summary = f"{summary}; tags: " * bool(len(labels.fields)) + job.other.summary
    return ExportResult(summary, warnings + job.losses)


def _tags_written_before(
    log: ExportLog | None, job: ExportJob, format: str
) -> dict[str, list[str]]:
    """Estimates are left out if the files mark them, since the files then know best."""
    written = defaultdict(list)
    for export in log.exports() if log else ():
        if log and (export.path, export.layout.format) == (log.spelling(job.path), format):
            cells = WrittenCells.unpacked(log.cells(export))
            for column in cells.columns:
                for row in np.flatnonzero((column.values == YES) & ~(column.guessed & job.sources)):
                    written[cells.rows[column.what][row]].append(column.name)
            break
    return written


def _wholes_among_objects(labels: Labels, format: str) -> Ints:
    """The items that a format would give a box around the image, unless it has brought them."""
    items = labels.items
    if not WRITERS[format].boxes_every_item or np.isnan(items.x[items.included()]).all():
        return np.arange(0)
    rows = whole_images(labels)
    return rows[[not native(extra, BY_NAME[format].native_key) for extra in items.extra[rows]]]


def _without(labels: Labels, options: ExportOptions, items: Ints) -> ExportOptions:
    if not len(items):
        return options
    only = options.only or {what: labels.rows(what) for what in SheetKind}
    return replace(options, only=only | {ATTRIBUTES: np.setdiff1d(only[ATTRIBUTES], items)})


def _job(
    targets: Targets,
    labels: Labels,
    known: dict[SheetKind, Estimates],
    vectors: Callable[[SheetKind, Ints], Floats | None],
    path: Path,
    writer: Writer,
    sheets: list[SheetKind],
    options: ExportOptions,
) -> ExportJob:
    what = sheets[0]

    def file_of(image: int) -> Path:
        return targets.folder / labels.images.path[image]

    @cache
    def size_of(image: int) -> tuple[int, int]:
        return targets.picture_file(image).size()

    def copy_picture(image: int, to: Path) -> None:
        targets.picture_file(image).copy_to(to)

    def matrix(
        what: SheetKind,
        values: Values,
        estimates: Estimates,
        by_field: bool,
        keys: Ints | None = None,
    ) -> Matrix:
        return Matrix.of(
            labels,
            what,
            values,
            estimates,
            options.rows(labels, what),
            by_field,
            keys,
            confirmed=options.confirmed,
            confidence=options.confidence,
            answers_only=options.answers_only,
        )

    holds_no_values = writer.sheets == "neither" and not options.fields
    values: Values = "answers" if holds_no_values else options.values
    table = matrix(what, values, known[what], options.fields)
    is_by_option = table.by_field and writer.holds_fields != "confidences"
    others: Values = "completed" if len(sheets) > 1 and options.values != "answers" else "answers"
    with_categories = table
    if not table.by_field:
        # Where each option has a column, the category has no probability.
        keys = labels.fields.keys[labels.fields.keys == CATEGORY_FIELD]
        shown = shown_estimates(known[ATTRIBUTES], "completed", options.fill)
        with_categories = matrix(ATTRIBUTES, options.values, shown, True, keys)
    return ExportJob(
        path,
        table,
        table.by_option() if is_by_option else table,
        matrix(what.other, others, known[what.other], False),
        with_categories.categories(),
        options.sources,
        file_of,
        size_of,
        partial(vectors, what, table.rows),
        options.flag,
        copy_picture,
    )


def _claim(
    targets: Targets,
    temporary: Path,
    job: ExportJob,
    format: str,
    sheets: list[SheetKind],
    learnt: list[str],
) -> None:
    """Make sure that the written files' places are free, and log what they hold."""
    path = job.path
    made = (file for file in temporary.parent.rglob("*") if file.is_file())
    digests = {path.parent / own.relative_to(temporary.parent): digest_of(own) for own in made}
    home = (path if path.is_dir() else path.parent).resolve()
    for target in digests:
        if not target.parent.resolve().is_relative_to(home):
            raise AnnotatorError(f"{target.parent}: a link that leads out of the export's folder.")
    cells = WrittenCells.of(job, sheets)
    packed = cells.packed()
    targets.claim(digests)
    if targets.log and WRITERS[format].holds_items:
        headers = sorted(map(folded, job.headers))
        layout = ExportLayout(
            digests.get(path, ""),
            format,
            headers,
            format == WIDE.name and set(headers) not in imported_headers(job.labels),
            cells.holds_estimates,
            learnt,
        )
        targets.log.note_cells(path, layout, packed)


def _count_common_losses(job: ExportJob, written: str) -> None:
    """Count what any format leaves out: excluded items, and the text fields of other formats."""
    items = job.labels.items
    job.lose(items.excluded[items.live()].sum(), "excluded item")
    if not job.matrix.what.has_items:
        return
    rows = job.matrix.rows
    has_category_field = job.by_field and job.labels.fields.get(CATEGORY_FIELD)
    present = {
        "note": lambda: items.note[rows] != "",
        "split": lambda: items.split[rows] != "",
        "box": lambda: ~np.isnan(items.x[rows]),
        "outline": lambda: items.shape[rows] != "",
        "tag": lambda: job.tags.values == YES,
        "category": lambda: (job.categories != NONE) & (not has_category_field),
    }
    for noun in WRITERS[written].lacks:
        job.lose(present[noun]().sum(), *(WITHOUT_SPLIT if noun == "split" else [noun]))
    fate = "written without their source's text fields"
    for format in FORMATS:
        if format.text_fields != "none" and format.name != written:
            key = format.native_key
            records = (native(extra, key) for extra in items.extra[rows] if f'"{key}":' in extra)
            texts = (
                r.get("attributes") if format.text_fields == "attributes" else r for r in records
            )
            job.lose(sum(map(bool, texts)), "item", fate)
            on_images = job.labels.images.extra if format.has_text_on_images else ()
            job.lose(sum(bool(native(extra, key)) for extra in on_images), "image", fate)
