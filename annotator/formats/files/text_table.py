"""A table as people save it: a header somewhere near the top, with the usual names or synonyms."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.formats.files.context import NeedsChoice
from annotator.formats.files.spellings import INVALID, spelt_values
from annotator.labels.tables import folded

TITLE_ROWS = 50
# Without spaces, hyphens and underscores; the likeliest first.
SYNONYMS = {
    "id": "itemid annotationid objectid uid item",
    "image": "filename #filename imagepath filepath imagename imagefile file path "
    "img imageid imageindex photo picture",
    "category": "categoryname classname class label labelname",
    "x": "xmin left x1 xtl bboxx",
    "y": "ymin top y1 ytl bboxy",
    "width": "bboxwidth boxwidth bboxw w",
    "height": "bboxheight boxheight bboxh h",
    "xmax": "xmax right x2 xbr",
    "ymax": "ymax bottom y2 ybr",
    "split": "subset partition set",
    "tags": "keywords",
    "note": "notes",
    "attribute": "attributename attr property",
    "tag": "tagname keyword",
    "value": "answer val",
}
# The others give way to an attribute of their name, which has only yes, no and empty cells.
ANY_CONTENT = ("value", "x", "y", "xmax", "ymax")
KEYS = {"id", "image", *SYNONYMS["id"].split(), *SYNONYMS["image"].split()}


def _normalised(header: str) -> str:
    return re.sub(r'[ _"-]', "", folded(header))


@dataclass(frozen=True)
class TextTable:
    """A table read from a file, with every cell as text."""

    path: Path
    header: list[str]
    columns: list[Sequence[str]]
    lines: list[int]
    """Each row's number as a spreadsheet shows it."""

    @classmethod
    def of(cls, path: Path, rows: Iterable[tuple[int, Sequence[str]]]) -> "TextTable":
        """Make a table from numbered rows, the header first. Empty rows are dropped."""
        kept = [(line, row) for line, row in rows if any(map(str.strip, row))]
        columns = list(zip_longest(*(row for _, row in kept), fillvalue=""))
        header = [column[0].strip() for column in columns]
        return cls(path, header, [column[1:] for column in columns], [line for line, _ in kept[1:]])

    @cached_property
    def _places(self) -> tuple[dict[str, int], dict[str, int]]:
        first = list(enumerate(self.header))[::-1]
        return {folded(name): i for i, name in first}, {_normalised(name): i for i, name in first}

    def find(self, name: str, exact: bool = False) -> int | None:
        """The first column with this header in any letter case, or else with a synonym."""
        named, squeezed = self._places
        if name in named or exact:
            return named.get(name)
        for synonym in SYNONYMS.get(name, "").split():
            place = squeezed.get(synonym)
            if place is not None and (
                name in ANY_CONTENT or INVALID in spelt_values(self.columns[place])
            ):
                return place
        return None

    def texts(self, name: str) -> list[str]:
        """The stripped cells of a named column; all empty if there is no such column."""
        column = self.find(name)
        if column is None:
            return [""] * len(self.lines)
        return list(map(str.strip, self.columns[column]))

    def error(self, row: int, column: int | None, problem: str) -> AnnotatorError:
        """An error that names the file, row and column of a problem."""
        place = "" if column is None else f", column “{self.header[column] or column + 1}”"
        return AnnotatorError(f"{self.path}, row {self.lines[row]}{place}: {problem}.")


def header_place(rows: Sequence[Sequence[str]], known: Collection[str] = ()) -> int | None:
    """The index of the header among a table's first rows, or None.

    A title that says "File" is told from the header by being narrower.
    """
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    keys = KEYS | set(map(_normalised, known))
    named = [index for index, row in enumerate(rows) if keys.intersection(map(_normalised, row))]
    wide = [index for index in named if 2 * widths[index] > max(widths)]
    return next(iter(wide or named), None)


class NoHeader(NeedsChoice):
    """No column is known to say which item a row is."""

    def __init__(self, path: Path, top_rows: Iterable[Sequence[str]]) -> None:
        filled = ([cell.strip() for cell in row if cell.strip()] for row in top_rows)
        self.headers: list[str] = max(filled, key=len, default=[])
        """The cells of the row that is likeliest to be the header."""
        names = first_few([name[:30] for name in self.headers], 12)
        seen = f" It has {names}." if names else ""
        super().__init__(f"{path}: no header row with a column named “id” or “image”.{seen}")
