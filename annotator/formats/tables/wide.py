"""The wide table: a row for each item."""

from pathlib import Path

from annotator.formats.files.typed_tables import TABLE_SUFFIXES, TABLE_TITLES, write_table
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Format, Reader, Writer
from annotator.formats.tables.wide_columns import wide_columns
from annotator.formats.tables.wide_reader import read_wide


def write_wide(path: Path, export: ExportJob) -> None:
    write_table(path, wide_columns(export))


WIDE = Format(
    "wide",
    "a wide table",
    Reader(read_wide, takes_any_table=True),
    Writer(
        write_wide,
        {suffix: f"{title}, a row per item" for suffix, title in TABLE_TITLES.items()},
        default_for=TABLE_SUFFIXES,
        holds_fields="confidences",
        lacks=(),
    ),
    family="table",
    text_fields="record",
)
