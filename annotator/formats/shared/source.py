"""What a file says, in the same terms whatever its format."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Box, Floats, Ints
from annotator.labels.clues.hints import Said
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.fields.schema import Schema
from annotator.labels.kinds import ATTRIBUTES, SheetKind, Vocabulary
from annotator.labels.natives import Native
from annotator.labels.tables import folded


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

    @classmethod
    def of(cls, name: str, by_entry: Mapping[int, int]) -> "SourceColumn":
        return cls(name, np.fromiter(by_entry, np.int64), np.fromiter(by_entry.values(), np.int8))

    @property
    def is_default(self) -> Bools:
        """`defaults`, which is all false for a file that has none."""
        return np.zeros(len(self.entries), bool) if self.defaults is None else self.defaults

    def without(self, entries: Ints) -> "SourceColumn":
        kept = ~np.isin(self.entries, entries)
        defaults = None if self.defaults is None else self.defaults[kept]
        return replace(
            self, entries=self.entries[kept], values=self.values[kept], defaults=defaults
        )

    def saying(self, entries: Ints, values: Ints | int) -> "SourceColumn":
        """The column with these values for some entries, in place of what it said of them."""
        rest = self.without(entries)
        return replace(
            self,
            entries=np.append(rest.entries, entries).astype(np.int64),
            values=np.append(rest.values, np.broadcast_to(values, len(entries)).astype(np.int8)),
            defaults=None if rest.defaults is None else np.pad(rest.defaults, (0, len(entries))),
        )


@dataclass
class EstimateMarks:
    """What a file marks as estimated. Those values are not in its columns."""

    values: dict[tuple[SheetKind, str], dict[int, str]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """By the name of a field or tag, and then by entry, the value as the file spells it."""
    complete: set[int] = field(default_factory=set)
    """The entries all of whose estimates are marked, also if they have none."""
    confirmed: dict[str, set[int]] = field(default_factory=dict)
    """By a field's folded name, the entries whose confidence has been cleared."""
    repeat_values: bool = False
    """Whether the marks say what each estimate was, so that no marked cell is a correction."""
    struck: dict[str, set[int]] = field(default_factory=dict)
    """By a tag's folded name, the entries whose marks have it, and whose lists no longer do."""
    changed: int = 0
    """How many of a table's marked cells hold another value than their marks repeat."""
    name_sources: bool = False
    """Whether a long table says of each value if it is an answer."""
    are_lost: bool = False
    """Whether `apply` wrote the table, and the column with its values has been deleted."""

    def add(self, what: SheetKind, name: str, entry: int, value: object) -> None:
        self.values[what, name][entry] = str(value)
        self.complete.add(entry)

    @property
    def count(self) -> int:
        return sum(map(len, self.values.values()))


class SecondLook(NamedTuple):
    """A person's new answer to one of the project's fields or tags, in sight of the earlier one."""

    what: SheetKind
    key: int
    entry: int
    earlier: int
    value: int


@dataclass(slots=True)
class Opinion:
    """What a model says of an item, an image or a box. It is never imported as an answer."""

    entry: Entry
    """The item, or the image that it is on."""
    fields: Said = field(default_factory=dict)
    tags: Said = field(default_factory=dict)
    box: Box | None = None
    by: str = ""
    """The model's name, if the file has it."""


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
    shown_categories: dict[int, str] = field(default_factory=dict)
    """By entry, what a table of questions showed as its category. Nobody has answered that."""
    second_looks: list[SecondLook] = field(default_factory=list)
    possible_fields: list[str] = field(default_factory=list)
    """Values that were kept as text, but that a person may want as fields."""
    roles: dict[str, str] = field(default_factory=dict)
    """By header, what each column of a wide table was taken for."""
    header: Native = field(default_factory=dict)
    corrected: dict[str, list[str]] = field(default_factory=dict)
    """By sheet, the learnt fields or tags whose exported estimates it corrects."""
    vectors: Floats | None = None
    """A feature vector for each entry."""
    files: list[Path] = field(default_factory=list)
    """The annotation files that were read."""
    headers: list[str] = field(default_factory=list)
    """A table's folded headers, without those of its marks."""
    marks: EstimateMarks = field(default_factory=EstimateMarks)
    opinions: list[Opinion] = field(default_factory=list)
    scores: dict[str, dict[int, float]] = field(default_factory=dict)
    """A table's confidences: by a field's folded name, or an empty one for all, and by entry."""
    chances: dict[str, dict[int, float]] = field(default_factory=dict)
    """In a table of hints, the columns of chances of yes: by name, and by entry."""
    tag_lists: list[int] = field(default_factory=list)
    """The entries whose tags are listed in full, as an export lists them."""
    has_defaults: Literal["no", "by column", "by shape"] = "no"
    """Whether its tool writes values that nobody chose, and how a person's work shows in it."""
    warnings: list[str] = field(default_factory=list)

    @property
    def has_answers(self) -> bool:
        """Or objects, which count as a person's work too."""
        is_drawn = {id(opinion.entry) for opinion in self.opinions if opinion.box}
        entries = (entry for entry in self.entries if id(entry) not in is_drawn)
        columns = (column for own in self.columns.values() for column in own)
        return any(own.category or own.box for own in entries) or any(
            len(own.entries) for own in columns
        )

    def put(self, what: SheetKind, news: SourceColumn) -> None:
        """Add a column, or its values to the column of that name."""
        columns = self.columns[what]
        for place, own in enumerate(columns):
            if folded(own.name) == folded(news.name):
                columns[place] = own.saying(news.entries, news.values)
                return
        columns.append(replace(news, defaults=None))

    def mark_category(self, entry: int) -> None:
        """Record an entry's category as an estimate, so that it is not imported as an answer."""
        self.marks.add(ATTRIBUTES, CATEGORY_NAME, entry, self.entries[entry].category)
        self.entries[entry].category = ""

    def keep_entries(self, kept: Bools) -> None:
        """Drop the other entries, with their values."""
        places = np.cumsum(kept) - 1
        self.entries = list(compress(self.entries, kept))
        self.tag_lists = [int(places[entry]) for entry in self.tag_lists if kept[entry]]
        marks = self.marks
        self.marks = EstimateMarks()
        for (what, name), values in marks.values.items():
            for entry in filter(kept.__getitem__, values):
                self.marks.add(what, name, int(places[entry]), values[entry])
        for what, columns in self.columns.items():
            rest = (column.without(np.flatnonzero(~kept)) for column in columns)
            self.columns[what] = [replace(own, entries=places[own.entries]) for own in rest]
