"""A file parsed as far as that is possible without knowing its format."""

import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from annotator.common.errors import AnnotatorError
from annotator.formats.files.context import JsonHook, ReadContext, refuse_large
from annotator.formats.files.delimited import read_delimited
from annotator.formats.files.spaced import is_spaced, read_spaced
from annotator.formats.files.text_table import TextTable
from annotator.formats.files.typed_tables import read_parquet, read_xlsx

# By a file's first bytes, what to do instead of importing it.
UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old Excel file. Save it as XLSX or CSV",
    b"MATLAB": "MATLAB files are written, but not read. Save the matrix as CSV",
    b"PK\3\4": "a zip archive. Unpack it, and import the folder",
    b"SQLite": "a project or database, not an annotation file",
}
HEAD_CHARACTERS = 100_000
YAML_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class ParsedFile:
    """A file's parsed content. One field beside `path` is set, by the kind of content."""

    path: Path
    json: Any = None
    xml: Element | None = None
    table: TextTable | None = None
    text: str = ""
    """Text that is neither JSON nor XML, and has not been tried as a table."""
    holds_arrays: bool = False

    @property
    def head(self) -> str:
        """The start of the text, which is enough to tell its format."""
        return self.text[:HEAD_CHARACTERS].lstrip()

    @property
    def first_line(self) -> str:
        return self.head.partition("\n")[0]


def parse_file(path: Path, context: ReadContext, json_hook: JsonHook) -> ParsedFile:
    """Parse a file by its content, whatever its ending. `json_hook` sees each JSON object."""
    refuse_large(path, path.stat().st_size)
    with open(path, "rb") as file:
        magic = file.read(8)
    members = []
    if magic.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    if "xl/workbook.xml" in members:
        return ParsedFile(path, table=read_xlsx(path, context))
    if any(name.endswith(".npy") for name in members):
        return ParsedFile(path, holds_arrays=True)
    if magic.startswith(b"PAR1"):
        return ParsedFile(path, table=read_parquet(path, context))
    for start, advice in UNREADABLE.items():
        if magic.startswith(start):
            raise AnnotatorError(f"{path}: {advice}.")

    plain = ParsedFile(path, text=context.text(path))
    if not plain.head:
        raise AnnotatorError(f"{path}: the file is empty.")
    if path.suffix.lower() == ".jsonl":
        return ParsedFile(path, json=context.json_lines(path, plain.text))
    if path.suffix.lower() in YAML_SUFFIXES:
        # YAML may be written in braces too.
        return plain
    if re.match(r"\{|\[\s*[{\]]", plain.head):
        return ParsedFile(path, json=context.json(path, plain.text, json_hook))
    if plain.head.startswith("<"):
        return ParsedFile(path, xml=context.xml(path, plain.text))
    return plain


def parse_as_table(file: ParsedFile, context: ReadContext) -> ParsedFile:
    """Parse plain text that no format has claimed as a delimited table."""
    if file.path.suffix.lower() == ".json" and "{" in file.head:
        # It was meant as JSON, so the JSON parser's complaint is the useful one.
        return ParsedFile(file.path, json=context.json(file.path, file.text))
    if is_spaced(file.head):
        return ParsedFile(file.path, table=read_spaced(file.path, file.text, context))
    return ParsedFile(file.path, table=read_delimited(file.path, file.text, context))
