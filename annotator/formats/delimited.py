"""CSV as people save it, to and from rows of text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from bs4.dammit import UnicodeDammit

from annotator.labels.errors import AnnotatorError
from annotator.labels.tables import folded

MAX_BYTES = 2**30
TITLE_ROWS = 50
# Tried in order where there is no byte order mark. Guessing from statistics misreads short files.
ENCODINGS = ["utf-8", "windows-1252"]

# What a spreadsheet would run as a formula; and the same behind apostrophes, so that adding and
# removing one is exact.
_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]+$))")


@dataclass(frozen=True)
class TextTable:
    path: Path
    header: list[str]
    columns: list[Sequence[str]]
    lines: list[int]
    """Each row's number as a spreadsheet shows it."""

    def find(self, name: str) -> int | None:
        """The first column with this header, in any letter case."""
        return next((i for i, header in enumerate(self.header) if folded(header) == name), None)

    def texts(self, name: str) -> list[str]:
        column = self.find(name)
        if column is None:
            return [""] * len(self.lines)
        return [plain(text) for text in self.columns[column]]

    def error(self, row: int, column: int | None, problem: str) -> AnnotatorError:
        place = "" if column is None else f", column “{self.header[column] or column + 1}”"
        return AnnotatorError(f"{self.path}, row {self.lines[row]}{place}: {problem}.")


def plain(text: str) -> str:
    text = text.strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def guarded(text: str) -> str:
    """Text that a spreadsheet shows as it is."""
    return f"'{text}" if _FORMULA.match(text) else text


def read_table(path: Path) -> TextTable:
    if path.stat().st_size > MAX_BYTES:
        raise AnnotatorError(f"{path}: larger than 1 GB, the limit for a table.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise AnnotatorError(f"{path}: not a text table. Save it as CSV.")
    separator, start = _find_header(path, text)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    rows, lines, line = [], [], start
    try:
        for line, row in enumerate(islice(reader, start, None), start + 1):
            if any(map(str.strip, row)) and not (len(row) == 1 and row[0].startswith("```")):
                rows.append(row)
                lines.append(line)
    except csv.Error as error:
        raise AnnotatorError(f"{path}, row {line + 1}: {error}. Is a quote left open?") from None
    columns = list(zip_longest(*rows, fillvalue=""))
    header = [plain(column[0]) for column in columns]
    table = TextTable(path, header, [column[1:] for column in columns], lines[1:])
    for index, row in enumerate(rows[1:]):
        if any(map(str.strip, row[len(rows[0]) :])):
            raise table.error(index, len(row) - 1, "more cells than the header has")
    return table


def _find_header(path: Path, text: str) -> tuple[str, int]:
    """The separator, and the number of rows above the first one that has `id` or `image`."""
    found: list[tuple[int, int, int, str]] = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text[:1_000_000], newline=""), delimiter=separator)
        try:
            for index, row in enumerate(islice(reader, TITLE_ROWS)):
                if {"id", "image"} & {folded(cell).strip('"') for cell in row}:
                    found.append((index, -len(row), len(found), separator))
                    break
        except csv.Error:
            continue
    if not found:
        raise AnnotatorError(f"{path}: no header row with a column named “id” or “image”.")
    index, *_, separator = min(found)
    return separator, index


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Users' text in the rows must be `guarded` already."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(map(guarded, header))
        writer.writerows(rows)
