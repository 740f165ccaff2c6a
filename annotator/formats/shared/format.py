"""The record that describes a file format: how to tell it, read it and write it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from annotator.formats.files.context import ReadContext
from annotator.formats.files.listing import Listing
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.source import Source


class OtherFormat(Exception):
    """A file in a dataset's folder is not of the dataset's format."""


@dataclass(frozen=True)
class Dataset:
    """What a reader is given: one file, or a folder of them."""

    path: Path
    """The file or folder that the person named."""
    format: str
    context: ReadContext
    files: list[Path]
    """The annotation files to read."""
    parse: Callable[[Path], ParsedFile]
    """Raises `OtherFormat` for a file of another format."""
    listing: Listing | None = None
    """All that is in the folder; None for a single file."""
    is_format_named: bool = False
    """Whether the person has named the format."""

    def table(self) -> TextTable:
        """The content of a dataset that is a single table."""
        table = self.parse(self.path).table
        assert table is not None
        return table


@dataclass(frozen=True)
class FolderLayout:
    """Which files of a folder may be in a format."""

    suffix: str | tuple[str, ...]
    precedence: int
    """Where a folder holds several formats, the one with the lowest number is read."""
    accepts: Callable[[Path], bool] = lambda _: True
    claims_table: Callable[[ParsedFile], bool] = lambda _: False
    """Whether a table, which on its own is a wide one, is part of such a folder."""


@dataclass(frozen=True)
class Reader:
    """How a format is recognised and read."""

    read: Callable[[Dataset], Source]
    recognises: Callable[[ParsedFile], bool] = lambda _: False
    in_folders: FolderLayout | None = None
    """None if the format is never looked for in a folder."""
    takes_any_table: bool = False
    """Whether a person may choose it for a table that looks like something else."""


@dataclass(frozen=True)
class Writer:
    """How a format is written, and how the export dialog offers it."""

    write: Callable[[Path, ExportJob], None]
    choices: dict[str, str]
    """What the export dialog offers: by file ending, a caption."""
    default_for: tuple[str, ...] = ()
    """The endings that choose this format when none is named."""
    holds_fields: Literal["no", "values", "confidences"] = "values"
    """Whether it can hold one value for each field, and a confidence beside that."""
    holds_items: bool = True
    sheets: Literal["either", "both", "tags", "neither"] = "both"
    """Whether it holds the fields or else the tags, the fields with the tags, or less."""
    lacks: tuple[str, ...] = ("note", "split")
    """What it has no place for, beside the losses that it counts itself."""
    boxes_every_item: bool = False
    """Whether an item that is a whole image would be written as a box around it."""
    makes_folder: bool = False
    file_name: str = ""
    """The name that its file must have, if any."""


@dataclass(frozen=True)
class Format:
    """A file format: its names, with its reader, its writer or both."""

    name: str
    """The name as `--format` spells it."""
    title: str
    reader: Reader | None = None
    writer: Writer | None = None
    family: str = ""
    """The key of its records in `extra` fields, where that is not its name."""
    text_fields: Literal["none", "record", "attributes"] = "none"
    """Where it keeps an item's values that no other format can give back: the item's whole
    record, or the record's `attributes`."""
    has_text_on_images: bool = False
    """Whether what it keeps of an image is a person's text, such as a caption."""

    @property
    def native_key(self) -> str:
        return self.family or self.name
