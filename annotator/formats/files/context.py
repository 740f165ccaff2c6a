"""What every reader is given, and the text, JSON and XML of a file."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias
from xml.etree.ElementTree import Element, ParseError

from bs4.dammit import EncodingDetector, UnicodeDammit
from defusedxml import DefusedXmlException, ElementTree

from annotator.common.errors import AnnotatorError
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import SheetKind

MAX_BYTES = 2 * 2**30
# Tried in order where there is no byte order mark. Guessing from statistics misreads short files.
ENCODINGS = ["utf-8", "windows-1252"]
MinusOne: TypeAlias = Literal["no", "open"]


class NeedsChoice(AnnotatorError):
    """A file can be read only once a person has chosen an option."""


class AmbiguousMinusOne(NeedsChoice):
    """A table has both 0 and -1, so that either might mean no."""


class Undecodable(NeedsChoice):
    """A file is not in the encoding that was named or tried."""


class AmbiguousColumn(NeedsChoice):
    """A column's spaces may be part of names, or may be between them."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


@dataclass
class ReadContext:
    """One import's choices, what it needs to know of the project, and what it has to report."""

    images: Path | None = None
    what: SheetKind | None = None
    minus_one: MinusOne | None = None
    encoding: str | None = None
    attributes: Collection[str] = ()
    tags: Collection[str] = ()
    """The folded names of the project's attributes and tags."""
    shaped: bool = False
    """Whether the project has boxes."""
    size_of: Callable[[Path], tuple[int, int]] = lambda _: (0, 0)
    groups: dict[str, list[str]] = field(default_factory=dict)
    """By folded name, the options of each choice: the project's, and those that a person named."""
    fields: FieldSet = field(default_factory=FieldSet)
    """The project's fields."""
    roles: dict[str, str] = field(default_factory=dict)
    """By folded header, what a person has said a table's column is."""
    warnings: list[str] = field(default_factory=list)

    def text(self, path: Path) -> str:
        """A file's whole text: in the chosen encoding, that of its XML, Unicode or Windows-1252."""
        refuse_large(path, path.stat().st_size)
        data = path.read_bytes()
        declared = EncodingDetector.find_declared_encoding(data[:200]) or "utf"
        # Many tools declare Unicode whatever they write.
        named = self.encoding or ("" if declared.startswith("utf") else declared)
        text = _strictly(path, data, named) if named else self._unnamed(path, data)
        if "\0" in text:
            raise AnnotatorError(
                f"{path}: not a text table, nor any other format that can be read."
            )
        return text

    def _unnamed(self, path: Path, data: bytes) -> str:
        if not data:
            return ""
        decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
        used = decoded.original_encoding or "utf"
        is_whole = not decoded.contains_replacement_characters
        if b"\0" not in data and not (is_whole and used.startswith(("utf", *ENCODINGS))):
            raise Undecodable(f"{path}: it is neither Unicode nor Windows-1252.")
        if not used.startswith("utf"):
            self.warnings.append(
                f"{path.name} is not Unicode, and was read as Windows-1252. If names look wrong, "
                "undo and import it with its encoding, such as cp1251."
            )
        return decoded.unicode_markup or ""

    def json(
        self, path: Path, text: str = "", hook: Callable[[dict[str, Any]], Any] | None = None
    ) -> Any:
        try:
            return json.loads(text or self.text(path), object_hook=hook)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise AnnotatorError(f"{path}, {place}: not valid JSON ({error.msg}).") from None

    def json_lines(self, path: Path, text: str) -> list[Any]:
        values = []
        for number, line in enumerate(text.split("\n"), 1):
            try:
                values += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as error:
                raise AnnotatorError(
                    f"{path}, line {number}: not valid JSON ({error.msg})."
                ) from None
        return values

    def xml(self, path: Path, text: str = "") -> Element:
        try:
            return ElementTree.fromstring((text or self.text(path)).lstrip())
        except ParseError as error:
            raise AnnotatorError(f"{path}: not valid XML ({error}).") from None
        except DefusedXmlException:
            raise AnnotatorError(f"{path}: it declares XML entities, which are not read.") from None


def _strictly(path: Path, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise Undecodable(f"{path}: it cannot be read as {encoding}.") from None


def refuse_large(path: Path, size: int) -> None:
    """Raise an error if `size`, in bytes, is over the limit for an annotation file."""
    if size > MAX_BYTES:
        raise AnnotatorError(f"{path}: larger than 2 GB, the limit for an annotation file.")
