"""A person's choices for one import."""

from dataclasses import dataclass
from pathlib import Path

from annotator.formats.files.context import MinusOne
from annotator.labels.kinds import SheetKind


@dataclass(frozen=True)
class ImportOptions:
    """A person's choices for one import."""

    format: str | None = None
    images: Path | None = None
    """Where the named files are; by default the source's folder."""
    absent_is_no: bool = False
    author: str | None = None
    """Whose answers these are; by default the source's name."""
    what: SheetKind | None = None
    """What a wide table's columns, or the flags of a file with no shapes, are."""
    folder_categories: bool = True
    accept_estimates: bool = False
    defaults_open: bool = False
    minus_one: MinusOne | None = None
    encoding: str | None = None
    fields: tuple[str, ...] = ()
    """Columns or named values that are to be fields, though they would be kept as text."""
    columns: tuple[tuple[str, str], ...] = ()
    """Headers of a wide table, each with what its column is."""
