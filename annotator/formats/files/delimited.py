"""CSV and TSV."""

import csv
import io
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from annotator.common.arrays import Array, batches
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import checkpoint
from annotator.common.wording import first_few
from annotator.formats.files.context import ReadContext
from annotator.formats.files.text_table import TITLE_ROWS, NoHeader, TextTable, header_place

# What a spreadsheet would run as a formula; and the same behind apostrophes, so that adding and
# removing one is exact.
_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]+$))")
LONGEST_CELL = 2**24
MOST_ROWS_NAMED = 200


class TextsOnDemand(Protocol):
    """A column of texts that are made a slice at a time."""

    dtype: np.dtype[Any]

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Array: ...


WrittenColumns = Sequence[tuple[str, Array | TextsOnDemand]]
TableColumns = list[tuple[str, Array]]
"""A table to write: each header, with an array of texts or of numbers with NaN for empty.

An array of int16 holds a field's values, of which the negative ones are empty.
"""


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def escaped(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def read_delimited(path: Path, text: str, context: ReadContext) -> TextTable:
    csv.field_size_limit(LONGEST_CELL)
    separator, start = _find_header(path, text, context.roles)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    has_escapes = bool(re.search("'[=@+\t\r-]", text))
    line = start
    widths = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        nonlocal line
        for line, row in enumerate(islice(reader, start, None), start + 1):
            if not (len(row) == 1 and row[0].startswith("```")):
                widths[line] = len(row)
                yield line, list(map(unescaped, row)) if has_escapes else row

    try:
        table = TextTable.of(path, rows())
    except csv.Error as error:
        raise AnnotatorError(f"{path}, row {line + 1}: {error}. Is a quote left open?") from None
    width = widths[start + 1]
    beyond = enumerate(zip(*table.columns[width:], strict=True))
    if long_rows := [row for row, cells in beyond if any(map(str.strip, cells))]:
        others = first_few([table.lines[row] for row in long_rows[1:]], MOST_ROWS_NAMED)
        problem = "more cells than the header has" + (f", and so have rows {others}" * bool(others))
        advice = f"Put quotes around a cell that has “{separator}” in it"
        raise table.error(long_rows[0], width, f"{problem}. {advice}")
    return table


def _find_header(path: Path, text: str, named: Collection[str]) -> tuple[str, int]:
    """The separator, and the number of rows above the header."""
    found: list[tuple[int, int, int, str]] = []
    seen = []
    for separator in ",;\t|":
        try:
            reader = csv.reader(io.StringIO(text[:1_000_000], newline=""), delimiter=separator)
            rows = list(islice(reader, TITLE_ROWS))
        except csv.Error:
            continue
        seen += rows
        if (index := header_place(rows, named)) is not None:
            found.append((-min(len(rows[index]), 2), index, -len(rows[index]), separator))
    if not found:
        raise NoHeader(path, seen)
    _, index, _, separator = min(found)
    return separator, index


def with_gaps(values: Array) -> Array:
    """A column, with NaN in its empty cells if it holds a field's values."""
    if values.dtype != np.int16:
        return values
    return np.where(values >= 0, values, np.float32(np.nan))


def streamed_rows(
    columns: WrittenColumns, convert: Callable[[Array], list[Any]]
) -> Iterator[tuple[Any, ...]]:
    """The table's rows. Cells are converted a batch at a time, as they take far more room then."""
    for part in batches(len(columns[0][1]) if columns else 0, len(columns)):
        checkpoint()
        yield from zip(*(convert(with_gaps(values[part])) for _, values in columns), strict=True)


def write_delimited(path: Path, columns: WrittenColumns) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(escaped(header) for header, _ in columns)
        writer.writerows(streamed_rows(columns, _texts))


def _texts(values: Array) -> list[str]:
    if values.dtype == object:
        safe = {text: escaped(text) for text in set(values)}
        return [safe[text] for text in values]
    distinct, index = np.unique(values, return_inverse=True)
    digits = 15 if values.dtype == np.float64 else 6
    texts = ["" if math.isnan(value) else f"{value:.{digits}g}" for value in distinct.tolist()]
    return list(np.array(texts, object)[index])
