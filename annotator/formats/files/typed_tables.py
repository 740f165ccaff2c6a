"""Tables whose cells have types: XLSX and Parquet. Their libraries load only when needed."""

import io
import re
import zipfile
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Cancelled
from annotator.common.wording import first_few
from annotator.formats.files.context import ReadContext, refuse_large
from annotator.formats.files.delimited import (
    WrittenColumns,
    streamed_rows,
    with_gaps,
    write_delimited,
)
from annotator.formats.files.text_table import TITLE_ROWS, NoHeader, TextTable, header_place

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
TABLE_TITLES = {".csv": "CSV", ".tsv": "TSV", ".xlsx": "Excel", ".parquet": "Parquet"}
MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
LONGEST_TEXT = 32_767


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, list):
        return ";".join(map(_text, value))
    if isinstance(value, dict) and "path" in value:
        return _text(value["path"])
    return "" if value is None else str(value)


def read_xlsx(path: Path, context: ReadContext) -> TextTable:
    """Read the first sheet that has a header. A formula counts as its last result."""
    import openpyxl

    seen = []
    try:
        with zipfile.ZipFile(path) as archive:
            refuse_large(path, sum(member.file_size for member in archive.infolist()))
        with (
            open(path, "rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                # Some programs state the sheet's size wrongly.
                sheet.reset_dimensions()
                rows = (
                    [_text(value) for value in row] for row in sheet.iter_rows(values_only=True)
                )
                top = list(islice(rows, TITLE_ROWS))
                seen += top
                if (start := header_place(top, context.roles)) is not None:
                    if others := [name for name in book.sheetnames if name != sheet.title]:
                        context.warnings.append(
                            f"Only the sheet “{sheet.title}” was read, not {first_few(others)}."
                        )
                    return TextTable.of(path, enumerate(chain(top[start:], rows), start + 1))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise AnnotatorError(f"{path}: a damaged XLSX file ({error}).") from None
    raise NoHeader(path, seen)


def read_parquet(path: Path, context: ReadContext) -> TextTable:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(path).read()
    except pyarrow.ArrowException as error:
        raise AnnotatorError(f"{path}: a damaged Parquet file ({error}).") from None
    if header_place([table.column_names], context.roles) is None:
        raise NoHeader(path, [table.column_names])
    header = [
        "" if name.startswith("__index_level_") else name.strip() for name in table.column_names
    ]
    columns = [[_text(value) for value in column.to_pylist()] for column in table.columns]
    return TextTable(path, header, list(columns), list(range(1, len(table) + 1)))


def _values(column: np.ndarray) -> list[Any]:
    if column.dtype == object:
        return [text or None for text in column]
    exact = column.dtype == np.float64
    return [
        None if v != v else int(v) if v == int(v) else v if exact else float(f"{v:.6g}")
        for v in column.tolist()
    ]


def write_xlsx(path: Path, columns: WrittenColumns) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(columns[0][1]) > MOST_ROWS or len(columns) > MOST_COLUMNS:
        limit = f"{MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns"
        raise AnnotatorError(f"{path.name}: a sheet holds at most {limit}. Use CSV or Parquet.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("labels")
    sheet.freeze_panes = "B2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if ILLEGAL_CHARACTERS_RE.search(value):
            raise AnnotatorError(
                f"{path.name}: XLSX cannot hold the control character in {value!r}."
            )
        if len(value) > LONGEST_TEXT:
            limit = f"{LONGEST_TEXT:,} characters"
            raise AnnotatorError(f"{path.name}: a cell holds at most {limit}. Use CSV or Parquet.")
        if not value.startswith(("=", "#")):
            return value
        # The library would take it for a formula or an error code.
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"
        return text

    values = streamed_rows(columns, _values)
    try:
        for row in chain([[header for header, _ in columns]], values):
            sheet.append(list(map(cell, row)))
        book.save(made := io.BytesIO())
    except (OSError, Cancelled, AnnotatorError):
        # Left open, the sheet's temporary file would fail again at exit, with a traceback.
        with suppress(OSError, StopIteration):
            sheet.close()
        with suppress(OSError):
            sheet._writer.close()
        raise
    # Without the time of writing, the same matrix gives the same bytes.
    with zipfile.ZipFile(made) as dated, zipfile.ZipFile(path, "w") as plain:
        for name in dated.namelist():
            content = dated.read(name)
            if name == "docProps/core.xml":
                content = re.sub(rb"<dcterms:.*</dcterms:\w+>", b"", content)
            plain.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def write_parquet(path: Path, columns: WrittenColumns) -> None:
    import pyarrow
    import pyarrow.parquet

    arrays = []
    names = list[str]()
    for header, column in columns:
        values = with_gaps(column[:])
        array = pyarrow.array(
            values, pyarrow.string() if values.dtype == object else None, from_pandas=True
        )
        whole = values.dtype == np.float32 and np.isin(values[~np.isnan(values)], (0, 1)).all()
        arrays.append(array.cast(pyarrow.int8()) if whole else array)
        # Readers refuse a repeated name, and our own ignores the space.
        names.append(
            header + " " * [name.strip() for name in names if name.startswith(header)].count(header)
        )
    pyarrow.parquet.write_table(pyarrow.Table.from_arrays(arrays, names), path)


def write_table(path: Path, columns: WrittenColumns) -> None:
    """Write a table in the kind of file that its ending names; CSV for any other ending."""
    writers = {".xlsx": write_xlsx, ".parquet": write_parquet}
    writers.get(path.suffix.lower(), write_delimited)(path, columns)
