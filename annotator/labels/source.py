"""What a file says, in the same terms whatever its format."""

from dataclasses import dataclass, field

from annotator.labels.answers import What
from annotator.labels.arrays import Box, Ints


@dataclass(slots=True)
class Entry:
    """One item of a source, or an image that it only tags."""

    id: str = ""
    image: str = ""
    box: Box | None = None
    category: str = ""
    split: str = ""
    note: str = ""
    extra: str = ""


@dataclass(frozen=True)
class Column:
    """What a source says about one attribute or tag. Entries that it does not list are absent."""

    name: str
    entries: Ints
    values: Ints
    """YES, NO, CANNOT_TELL, or OPEN for a cell that stays open when absent ones are no."""


@dataclass
class Source:
    name: str
    entries: list[Entry] = field(default_factory=list)
    columns: dict[What, list[Column]] = field(
        default_factory=lambda: {"attributes": [], "tags": []}
    )
    warnings: list[str] = field(default_factory=list)
