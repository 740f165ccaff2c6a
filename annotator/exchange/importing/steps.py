"""An import from start to end: read the source, match it to the project, and make one edit."""

import filecmp
import os
import uuid
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.pages import split_page, with_page
from annotator.common.wording import counted, first_few
from annotator.exchange.exporting.targets import ANSWERED_QUESTIONS
from annotator.exchange.importing.answers.authors import author_of
from annotator.exchange.importing.answers.defaults import open_defaults
from annotator.exchange.importing.answers.text_columns import (
    adopt_text_columns,
    blank_fields,
    settled_details,
)
from annotator.exchange.importing.edit import entry_rows, import_source
from annotator.exchange.importing.hints import coco_ids, import_hints, keep_to_project
from annotator.exchange.importing.matching import Matches, SourceImages, match_source
from annotator.exchange.importing.opinions import marked_opinions, take_all_as_opinions
from annotator.exchange.importing.options import ImportOptions
from annotator.exchange.importing.round_trips.corrections import keep_only_changes
from annotator.exchange.importing.round_trips.origin import (
    HoldsEstimates,
    find_origin,
    has_earlier_exports,
)
from annotator.exchange.importing.table_pictures import TablePictures
from annotator.exchange.importing.unknown_names import (
    refuse_names_since_export,
    refuse_unknown_names,
    respell_categories,
)
from annotator.exchange.importing.vectors import import_vectors
from annotator.formats.files.context import ReadContext
from annotator.formats.files.vectors import read_vectors
from annotator.formats.folder import FOLDER, folder_categories, folder_splits, split_of_folder
from annotator.formats.reading import read_source
from annotator.formats.shared.source import Source
from annotator.formats.tables.long import LONG
from annotator.formats.tables.wide import WIDE
from annotator.labels.edit import PlannedEdit
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.natives import native, with_native
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.tables import NONE, folded
from annotator.labels.views.corrected import CORRECTED
from annotator.store.export_log import ExportLog, digest_of
from annotator.store.files import relative_to, reporting
from annotator.store.project_file import ProjectFile
from annotator.vision.decode import has_unread_frames, page_count, upright_size

TAKEN_AS_HINTS = (
    "It has confidences, so it was taken for a model's output: as hints, and not as answers."
)


def read_for_project(
    file: ProjectFile, labels: Labels, path: Path, options: ImportOptions
) -> Source:
    """Read a file or folder as a `Source` for this project.

    Every image that it names has a note, with the image's file if that was found.
    """
    if options.images and not options.images.is_dir():
        raise AnnotatorError(f"{options.images}: no such folder.")
    context = ReadContext(
        options.images,
        options.what,
        options.minus_one,
        options.encoding,
        labels.attributes.by_name(),
        labels.tags.by_name(),
        not np.isnan(labels.items.x[labels.items.live()]).all(),
        upright_size,
        {folded(name): [] for name in options.fields}
        | {folded(f.name): list(f.options) for f in labels.fields.choices if not f.is_category},
        labels.fields,
        {folded(header): role.lower() for header, role in options.columns},
        {folded(own.name) for own in labels.fields if not own.is_choice} - {*blank_fields(labels)},
        options.accept_estimates,
        {*options.details, *settled_details(labels)},
        options.hints,
        partial(coco_ids, labels),
        page_count,
    )
    with reporting(path):
        source = read_source(path, options.format, context)
    if options.hints and (source.schema or options.accept_estimates):
        raise AnnotatorError(f"{path}: hints can be neither a schema nor accepted as answers.")
    if options.columns and not source.roles:
        raise AnnotatorError(f"{path}: only a wide table has columns to describe.")
    if not (options.hints or source.scores):
        adopt_text_columns(labels, source)
    if source.family == WIDE.native_key:
        respell_categories(labels, source)
    if source.format == FOLDER.name and options.folder_categories:
        names = folder_categories(
            [entry.image for entry in source.entries], labels.categories.by_name()
        )
        for entry, name in zip(source.entries, names, strict=True):
            entry.category = name
    if source.format != FOLDER.name:
        TablePictures(labels, file.folder, options.images or path.parent).locate(source)
    for entry in source.entries if options.author else ():
        entry.author = entry.author and f"{options.author}, {entry.author}"
    return source


def plan_import(
    file: ProjectFile,
    labels: Labels,
    path: Path,
    source: Source,
    options: ImportOptions,
    may_be_export: bool = True,
) -> PlannedEdit:
    """The edit that imports a source, which `read_for_project` has read from `path`.

    The source is used up.
    """
    images = _source_images(file.folder, path, source, options)
    left_out = (
        _leave_out_deleted(file, labels, source, images) if source.format == FOLDER.name else []
    )
    draft = Draft(labels, options.author or author_of(labels, file.folder, path, source.name))
    matches = match_source(labels, source, images)
    _name_splits(labels, path, source, matches)
    warnings = _settle_shown_categories(labels, source, matches)
    if may_be_export and not options.accept_estimates:
        warnings += _leave_out_estimates(file, draft, path, source, matches, options)
    if source.opinions and not source.has_answers and not source.marks.count:
        warnings += keep_to_project(labels, source, matches, options.extend)
        matches = match_source(labels, source, images)
    elif source.family == WIDE.native_key and not options.extend:
        refuse_unknown_names(labels, source, matches, path)
    warnings += open_defaults(source, options.defaults)
    try:
        warnings += import_source(draft, source, matches, options)
        warnings += import_hints(draft, source, matches, options.author or source.name)
        draft.edit.title = f"import {source.name}"
    except (AnnotatorError, ValueError, OSError) as error:
        raise AnnotatorError(f"{path}: {error}") from None
    if source.files:
        # Once all of it is in the project, the next questions may take its place.
        is_taken = source.format == LONG.name and not source.warnings
        is_taken = is_taken and bool(ExportLog(file).digests(path))
        _note_source(
            draft, relative_to(file.folder, path), source, digest_of(path) if is_taken else ""
        )
    warnings += _missing_images(labels, source, matches, images)
    warnings += _unseen_frames(file.folder, matches)
    return PlannedEdit(draft.edit, [*source.warnings, *left_out, *warnings])


def _name_splits(labels: Labels, path: Path, source: Source, matches: Matches) -> None:
    """Give entries the splits that their folders are named after, unless their items have one."""
    has_split = np.append(labels.items.split != "", False)
    rows = np.minimum(matches.item_rows, len(labels.items))
    splits = folder_splits([entry.image for entry in source.entries])
    of_all = split_of_folder(path) if path.is_dir() else ""
    for entry, split, is_kept in zip(source.entries, splits, has_split[rows].tolist(), strict=True):
        entry.split = entry.split or ("" if is_kept else split or of_all)


def _settle_shown_categories(labels: Labels, source: Source, matches: Matches) -> list[str]:
    """A category beside a question goes only to a new item. Returns a warning."""
    differing = []
    for place, name in source.shown_categories.items():
        entry = source.entries[place]
        row = matches.item_rows[place]
        if row >= len(labels.items):
            entry.category = entry.category or name
        elif not entry.category and folded(labels.category_names(np.array([row]))[0]) != folded(
            name
        ):
            differing.append(entry.id)
    warning = (
        f"The column “category” differs from the project for {first_few(differing)}, and is not "
        "imported. To change a category, add a row whose field is “category”."
    )
    return [warning] if differing else []


def _leave_out_estimates(
    file: ProjectFile,
    draft: Draft,
    path: Path,
    source: Source,
    matches: Matches,
    options: ImportOptions,
) -> list[str]:
    """Of an export, keep only what has been changed. Of a model's output, keep only opinions.

    Returns a warning.
    """
    labels = draft.labels
    rows = entry_rows(labels, matches)
    names = {
        what: np.append(labels.row_names(what), "")[np.minimum(own, len(labels.row_names(what)))]
        for what, own in rows.items()
    }
    is_scored = bool(source.scores) and not (source.marks.complete or source.marks.name_sources)
    try:
        origin = find_origin(file, path, source, names, options.only_changes)
    except HoldsEstimates:
        # A good model repeats our estimates, and none of it is to become an answer.
        if not (options.hints or is_scored):
            raise
        origin = None
    is_own = bool(origin and origin.is_own)
    if options.hints and origin and is_own and (origin.is_same_file or source.marks.count):
        raise AnnotatorError(f"{path}: this project's own export cannot be hints for it.")
    if options.hints or (is_scored and not origin and not has_earlier_exports(file)):
        take_all_as_opinions(source, labels.tags.by_name())
        return [] if options.hints else [TAKEN_AS_HINTS]
    if source.scores and not is_own and (origin or not is_scored):
        source.opinions += marked_opinions(source)
    if origin and origin.is_own and not options.extend:
        refuse_names_since_export(labels, source, origin.written, path)
    count = keep_only_changes(draft, source, origin, rows) if origin else source.marks.count
    if not count:
        return []
    warning = f"{counted(count, 'estimate')} in the file did not become answers."
    if not (origin or source.marks.repeat_values):
        warning += " What they first were is not known here. Remove the marks of any you changed."
    return [warning]


def plan_vectors(labels: Labels, author: str, path: Path) -> PlannedEdit:
    """The edit that stores a file of the user's own vectors."""
    with reporting(path):
        ids, vectors = read_vectors(path)
    draft = Draft(labels, author)
    return PlannedEdit(draft.edit, import_vectors(draft, path.name, ids, vectors))


def _source_images(home: Path, path: Path, source: Source, options: ImportOptions) -> SourceImages:
    """The means to find and compare a source's images from `home`, the project's folder."""
    base = options.images or (path if path.is_dir() else path.parent)
    if source.format == FOLDER.name:
        base = path
    relative_folder = cache(lambda folder: relative_to(home, Path(folder)))

    def locate(name: str) -> str:
        note = source.images.get(name)
        spelt, page = split_page(name.replace("\\", "/"))
        folder, last = os.path.split(note.file if note and note.file else os.path.join(base, spelt))
        return with_page(f"{relative_folder(folder or '.')}/{last}".removeprefix("./"), page)

    @cache
    def exists(relative: str) -> bool:
        return os.path.isfile(os.path.join(home, split_page(relative)[0]))

    def same(first: str, second: str) -> bool:
        return filecmp.cmp(home / split_page(first)[0], home / split_page(second)[0], shallow=False)

    return SourceImages(locate, exists, same)


def _leave_out_deleted(
    file: ProjectFile, labels: Labels, source: Source, files: SourceImages
) -> list[str]:
    """Take from a folder's entries those that a person has deleted here. Returns a warning."""
    images = labels.images
    items = labels.items
    if not items.removed.any() and not images.removed.any():
        return []
    # The rows of an import that was undone are removed too, but no standing edit says so.
    times = file.change_times()
    gone = {}
    for table in ("images", "items"):
        rows = np.flatnonzero(labels.table(table).removed)
        gone[table] = rows[times.of(table, ("removed",), rows) > 0]
    emptied = np.setdiff1d(items.image[gone["items"]], [NONE, *items.image[items.live()]])
    paths = images.addresses()
    deleted = set(paths[gone["images"]]) - set(paths[images.live()])
    names = [entry.image for entry in source.entries if files.locate(entry.image) in deleted]
    deleted |= set(paths[emptied[~images.removed[emptied]]])
    source.keep_entries(np.array([files.locate(e.image) not in deleted for e in source.entries]))
    return [f"Left out, having been deleted here: {first_few(names, 3)}."] if names else []


def _missing_images(
    labels: Labels, source: Source, matches: Matches, images: SourceImages
) -> list[str]:
    """Warnings about new images whose files are not there, and new items that name none."""
    warnings = []
    missing = [name for name, path in matches.images.new.items() if not images.exists(path)]
    if missing:
        warnings.append(
            f"{counted(len(missing), 'image')} missing: {first_few(missing, 3)}. Their items and "
            "answers are usable. Name their folder with --images, or use File ▸ Find moved images "
            "or the relink command. Or import vectors of your own, as an NPZ."
        )
    entries = (source.entries[index] for index in matches.new_items)
    loose = [entry.id for entry in entries if not entry.image]
    if loose and len(labels.items.live()):
        warnings.append(f"{counted(len(loose), 'new id')} added with no image: {first_few(loose)}.")
    return warnings


def _unseen_frames(home: Path, matches: Matches) -> list[str]:
    """Warnings about new images whose files hold more pictures than the project gets."""
    new = matches.images.new
    paged = {split_page(path)[0] for path in new.values() if split_page(path)[1]}
    firsts = {name: home / path for name, path in new.items() if split_page(path)[0] not in paged}
    found = {
        "Only the first page is named (import their folder for the others) of": [
            name for name, path in firsts.items() if page_count(path) > 1
        ],
        "Only the first frame is shown of": [
            name for name, path in firsts.items() if has_unread_frames(path)
        ],
    }
    return [f"{text} {first_few(names, 3)}." for text, names in found.items() if names]


def _note_source(draft: Draft, path: str, source: Source, digest: str) -> None:
    sources = draft.labels.sources
    extra = with_native("", source.family, source.header or None)
    extra = with_native(extra, ANSWERED_QUESTIONS, {"digest": digest} if digest else None)
    rows = np.flatnonzero(~sources.removed & (sources.path == path))
    corrected = native(sources.extra[rows[0]], CORRECTED) if len(rows) else {}
    for what, names in source.corrected.items():
        corrected[what] = sorted({*corrected.get(what, ()), *names})
    extra = with_native(extra, CORRECTED, corrected or None)
    if len(rows):
        draft.set("sources", rows, extra=extra)
    elif digest or not draft.edit.empty:
        draft.add("sources", 1, path=path, extra=extra)


def read_reference(
    file: ProjectFile, labels: Labels, path: Path, what: SheetKind, options: ImportOptions
) -> Ints:
    """What a file says of a sheet's cells, matched as an import would. Nothing is changed."""
    # An author of its own, or what the file repeats of an earlier import would be left out.
    options = replace(options, author=uuid.uuid4().hex, extend=True, replace=True)
    source = read_for_project(file, labels, path, options)
    edit = plan_import(file, labels, path, source, options, may_be_export=False).edit
    truth = np.full(labels.sheets[what].values.shape, OPEN, np.int8)
    choices = labels.terms(what).choice
    for record in edit.records:
        if record.what == what and record.column < truth.shape[1]:
            known = record.rows < len(truth)
            if record.whole:
                chosen = record.rows[known & (record.values == YES)]
                truth[np.ix_(chosen, choices == choices[record.column])] = NO
            truth[record.rows[known], record.column] = np.maximum(record.values[known], OPEN)
    return truth
