"""Reads a file or folder for a project, and makes the edit that imports it."""

import codecs
import filecmp
import os
import uuid
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from annotator.formats import registry
from annotator.formats.finder import Finder
from annotator.formats.fingerprints import file_fingerprint, resembles, source_fingerprint
from annotator.formats.folder import folder_categories
from annotator.formats.reading import MinusOne, Reading
from annotator.labels.arrays import Ints
from annotator.labels.draft import Draft
from annotator.labels.edit import Edit
from annotator.labels.errors import AnnotatorError
from annotator.labels.importing import import_source
from annotator.labels.labels import Labels
from annotator.labels.logic import groups_of
from annotator.labels.matching import Files
from annotator.labels.natives import with_native
from annotator.labels.records import OPEN, What
from annotator.labels.source import ImageNote, Source, option_name
from annotator.labels.tables import folded
from annotator.store.files import relative_to, reporting
from annotator.store.project_file import ProjectFile
from annotator.vision.decode import upright_size


@dataclass(frozen=True)
class ImportOptions:
    format: str | None = None
    images: Path | None = None
    """Where the named files are; by default the source's folder."""
    absent_is_no: bool = False
    author: str | None = None
    """By default the source's name."""
    what: What | None = None
    """What a wide table's columns, or the flags of a file with no shapes, are."""
    folder_categories: bool = True
    accept_estimates: bool = False
    defaults_open: bool = False
    minus_one: MinusOne | None = None
    encoding: str | None = None


class HoldsEstimates(AnnotatorError):
    """The file is one that this project exported as completed."""


def read(file: ProjectFile, labels: Labels, path: Path, options: ImportOptions) -> Source:
    """Every image that it names has a note, with the image's file if that was found."""
    if options.images and not options.images.is_dir():
        raise AnnotatorError(f"{options.images}: no such folder.")
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError:
        raise AnnotatorError(f"{path}: there is no encoding “{options.encoding}”.") from None
    reading = Reading(
        options.images,
        options.what,
        options.minus_one,
        options.encoding,
        labels.attributes.by_name(),
        labels.tags.by_name(),
        not np.isnan(labels.items.x[labels.items.live()]).all(),
        upright_size,
        {
            folded(name): [option_name(name, n) for n in labels.attributes.name[rows]]
            for name, rows in groups_of(labels.attributes).items()
        },
    )
    with reporting(path):
        source = registry.read_source(path, options.format, reading)
        if not options.accept_estimates:
            _refuse_estimates(file, source)
    if source.format == "folder" and options.folder_categories:
        names = folder_categories([entry.image for entry in source.entries])
        for entry, name in zip(source.entries, names, strict=True):
            entry.category = name
    finder = Finder(options.images or path.parent, (".",))
    for name in dict.fromkeys(entry.image for entry in source.entries):
        if name and name not in source.images and source.format != "folder":
            source.images[name] = ImageNote(file=finder.find(name))
    return source


def _refuse_estimates(file: ProjectFile, source: Source) -> None:
    paths, fingerprints = file.completed_exports()
    if not fingerprints:
        return
    for path in source.files:
        if source.format == "wide":
            seen = any(
                resembles(source_fingerprint(source), known, source.own_layout)
                for known in fingerprints
            )
        else:
            seen = file_fingerprint(path) in fingerprints
        if seen or relative_to(file.folder, path) in paths:
            raise HoldsEstimates(
                f"{path}: this project exported it, or nearly it, as completed, so it holds "
                "estimates, which importing would turn into answers."
            )


def plan(
    file: ProjectFile, labels: Labels, path: Path, source: Source, options: ImportOptions
) -> tuple[Edit, list[str]]:
    """The edit, yet to be committed, and warnings."""
    base = (
        path
        if source.format == "folder"
        else options.images or (path if path.is_dir() else path.parent)
    )
    relative_folder = cache(lambda folder: relative_to(file.folder, Path(folder)))

    def locate(name: str) -> str:
        note = source.images.get(name)
        spelt = name.replace("\\", "/")
        folder, last = os.path.split(note.file if note and note.file else os.path.join(base, spelt))
        return f"{relative_folder(folder or '.')}/{last}".removeprefix("./")

    @cache
    def exists(relative: str) -> bool:
        return os.path.isfile(os.path.join(file.folder, relative))

    def same(first: str, second: str) -> bool:
        return filecmp.cmp(file.folder / first, file.folder / second, shallow=False)

    draft = Draft(labels, options.author or source.name)
    try:
        warnings = import_source(
            draft, source, Files(locate, exists, same), options.absent_is_no, options.defaults_open
        )
    except (AnnotatorError, ValueError, OSError) as error:
        raise AnnotatorError(f"{path}: {error}") from None
    if source.files:
        _note_source(draft, relative_to(file.folder, path), source)
    return draft.edit, warnings


def _note_source(draft: Draft, path: str, source: Source) -> None:
    sources = draft.labels.sources
    extra = with_native("", source.family, source.header or None)
    if len(rows := np.flatnonzero(~sources.removed & (sources.path == path))):
        draft.set("sources", rows, extra=extra)
    elif not draft.edit.empty:
        draft.add("sources", 1, path=path, extra=extra)


def reference(
    file: ProjectFile, labels: Labels, path: Path, what: What, options: ImportOptions
) -> Ints:
    """What a file says of a sheet's cells, matched as an import would. Nothing is changed."""
    # An author of its own, or what the file repeats of an earlier import would be left out.
    options = replace(options, author=uuid.uuid4().hex, accept_estimates=True)
    edit, _ = plan(file, labels, path, read(file, labels, path, options), options)
    truth = np.full(labels.sheets[what].values.shape, OPEN, np.int8)
    for record in edit.records:
        if record.what == what and record.column < truth.shape[1]:
            known = record.rows < len(truth)
            truth[record.rows[known], record.column] = np.maximum(record.values[known], OPEN)
    return truth
