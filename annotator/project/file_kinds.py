"""What a front end needs to know about the files that go in and out."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.exchange.cell_blocks import copied_text, paste_block, read_block, refuse_large_block
from annotator.exchange.exporting.first_rows import first_rows
from annotator.exchange.exporting.matrix import ExportResult
from annotator.exchange.exporting.options import ExportOptions
from annotator.exchange.importing.options import Defaults, ImportOptions
from annotator.exchange.importing.preview import added_clues, added_text, describe_columns, preview
from annotator.exchange.relinking import FoundImages
from annotator.formats.files.context import (
    AmbiguousColumn,
    AmbiguousMinusOne,
    MinusOne,
    NeedsChoice,
    Undecodable,
)
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.files.text_table import NoHeader
from annotator.formats.files.typed_tables import TABLE_SUFFIXES
from annotator.formats.files.vectors import holds_vectors
from annotator.formats.folder import FOLDER, folder_categories
from annotator.formats.registry import READERS, WRITERS, writer_name
from annotator.formats.shared.format import Writer
from annotator.formats.shared.source import Source
from annotator.formats.tables.roles import ROLES
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.store.models.archive import ModelArchive, is_model
from annotator.store.models.card import ModelCard

__all__ = [
    "EXPORT_CHOICES",
    "PICTURES_ONLY",
    "READABLE_FORMATS",
    "ROLES",
    "WRITABLE_FORMATS",
    "AmbiguousColumn",
    "AmbiguousMinusOne",
    "Defaults",
    "ExportChoice",
    "ExportResult",
    "FoundImages",
    "MinusOne",
    "ModelArchive",
    "ModelCard",
    "NeedsChoice",
    "NoHeader",
    "Source",
    "Undecodable",
    "added_clues",
    "added_text",
    "copied_text",
    "describe_columns",
    "export_sheets",
    "first_import_options",
    "first_rows",
    "folder_categories",
    "holds_vectors",
    "is_model",
    "is_plain_folder",
    "openable",
    "paste_block",
    "preview",
    "read_block",
    "refuse_large_block",
    "usual_format",
]

READABLE_FORMATS = tuple(READERS)
WRITABLE_FORMATS = tuple(WRITERS)
PICTURES_ONLY = ImportOptions(FOLDER.name, folder_categories=False)
"""The options that import just a folder's pictures, whatever annotation files it holds."""


class ExportChoice(NamedTuple):
    """One entry in the export dialog's list of formats."""

    format: str
    suffix: str
    caption: str
    writer: Writer


EXPORT_CHOICES = tuple(
    ExportChoice(name, suffix, caption, writer)
    for name, writer in WRITERS.items()
    for suffix, caption in writer.choices.items()
)


def export_sheets(labels: Labels, path: Path, options: ExportOptions) -> list[SheetKind]:
    """The sheets whose estimates an export needs."""
    writer = WRITERS[writer_name(path, options.format)]
    return options.sheets(labels, writer) if writer.holds_items else []


def openable(path: Path) -> Path:
    """The path itself or, for a picture, its folder."""
    return path.parent if path.suffix.lower() in IMAGE_SUFFIXES else path


def is_plain_folder(source: Source) -> bool:
    """Whether a source is a folder of pictures with no labels."""
    return source.format == FOLDER.name


def first_import_options(path: Path) -> ImportOptions:
    """The import options that the window tries before it asks anything."""
    beside = path.parent / "images"
    # Tables often stand beside a folder of their images.
    found = path.suffix.lower() in TABLE_SUFFIXES and beside.is_dir()
    return ImportOptions(images=beside if found else None, folder_categories=False)


def usual_format(labels: Labels) -> str:
    """The format that the first item came from, or that suits the job; empty for a table."""
    extra = labels.items.extra[0] if len(labels.items) else ""
    records = json.loads(extra or "{}")
    if records or any(not field.is_category for field in labels.fields):
        return next((name for name in records if name in WRITERS), "")
    if np.isfinite(labels.items.x[labels.items.included()]).any():
        return "coco"
    return "xmp" if len(labels.tags.live()) and not len(labels.fields) else ""
