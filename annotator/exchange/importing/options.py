"""A person's choices for one import."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from annotator.formats.files.context import MinusOne
from annotator.labels.kinds import SheetKind

Defaults: TypeAlias = Literal["auto", "answers", "open"]
"""What the values are that a tool writes unless a person chooses another."""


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
    """Whether the estimates that a file holds become answers too."""
    only_changes: bool = False
    """Whether a file that may be an export without its marks is taken for one."""
    extend: bool = False
    """Whether a table's unknown options, and a long table's unknown fields and ids, are added."""
    replace: bool = False
    """Whether its answers overrule those of other files."""
    defaults: Defaults = "auto"
    minus_one: MinusOne | None = None
    encoding: str | None = None
    fields: tuple[str, ...] = ()
    """Columns or named values that are to be fields, though they would be kept as text."""
    columns: tuple[tuple[str, str], ...] = ()
    """Headers of a wide table, each with what its column is."""
    details: tuple[str, ...] = ()
    """The folded names of columns that are details, whatever they hold."""
    hints: bool = False
    """Whether the whole file is another model's opinion."""
