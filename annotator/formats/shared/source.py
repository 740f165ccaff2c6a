"""What a file says, in the same terms whatever its format."""

from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Box, Floats, Ints
from annotator.labels.fields.schema import Schema
from annotator.labels.kinds import SheetKind, Vocabulary
from annotator.labels.natives import Native


@dataclass(slots=True)
class Entry:
    """One item of a source, or an image that it only names or tags."""

    id: str = ""
    image: str = ""
    box: Box | None = None
    category: str = ""
    split: str = ""
    note: str = ""
    native: Native | None = None
    shape: str = ""
    is_item: bool = True
    author: str = ""
    """Whose answers it has, if the file says. Several may have an entry for one item."""


@dataclass(slots=True)
class ImageNote:
    """What a source says about one image, and where its file is."""

    width: int = 0
    height: int = 0
    """The size as the source states it; 0 if it does not."""
    native: Native | None = None
    file: Path | None = None
    """Where it is, if the reader has found it."""


@dataclass(frozen=True)
class SourceColumn:
    """What a source says about one attribute or tag. Entries that it does not list are absent."""

    name: str
    entries: Ints
    values: Ints
    """YES, NO, CANNOT_TELL, or OPEN for a cell that stays open when absent ones are no."""
    defaults: Bools | None = None
    """Which values a tool would have written had nobody looked."""
    group: str = ""
    """The name of the field that it is an option of."""

    def without(self, entries: Ints) -> "SourceColumn":
        kept = ~np.isin(self.entries, entries)
        defaults = None if self.defaults is None else self.defaults[kept]
        return replace(
            self, entries=self.entries[kept], values=self.values[kept], defaults=defaults
        )


class SecondLook(NamedTuple):
    """A person's new answer to one of the project's fields, given in sight of the earlier one."""

    entry: int
    key: int
    earlier: int
    value: int


@dataclass
class Source:
    """All that was read from a file or folder, ready to be imported."""

    name: str
    format: str = ""
    family: str = ""
    """The key under which its native records are kept in `extra` fields."""
    entries: list[Entry] = field(default_factory=list)
    columns: dict[SheetKind, list[SourceColumn]] = field(
        default_factory=lambda: {what: [] for what in SheetKind}
    )
    images: dict[str, ImageNote] = field(default_factory=dict)
    terms: dict[tuple[Vocabulary, str], Native] = field(default_factory=dict)
    """Terms that it declares, whether or not it uses them."""
    bars: list[tuple[str, str]] = field(default_factory=list)
    """(attribute or group, a category that it does not apply to)."""
    schema: Schema | None = None
    unsure_categories: list[int] = field(default_factory=list)
    """The entries whose category it says cannot be told."""
    second_looks: list[SecondLook] = field(default_factory=list)
    possible_fields: list[str] = field(default_factory=list)
    """Values that were kept as text, but that a person may want as fields."""
    roles: dict[str, str] = field(default_factory=dict)
    """By header, what each column of a wide table was taken for."""
    header: Native = field(default_factory=dict)
    vectors: Floats | None = None
    """A feature vector for each entry."""
    files: list[Path] = field(default_factory=list)
    """The annotation files that were read."""
    own_layout: bool = False
    """Whether it is a table that begins as our exports do."""
    lost_estimate_marks: bool = False
    """Whether it is a table that `apply` wrote, without the confidences."""
    warnings: list[str] = field(default_factory=list)

    def keep_entries(self, kept: Bools) -> None:
        """Drop the other entries, with their values."""
        places = np.cumsum(kept) - 1
        self.entries = list(compress(self.entries, kept))
        for what, columns in self.columns.items():
            rest = (column.without(np.flatnonzero(~kept)) for column in columns)
            self.columns[what] = [replace(own, entries=places[own.entries]) for own in rest]
