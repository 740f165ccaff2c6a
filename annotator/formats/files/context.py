"""What every reader is given, and the text, JSON and XML of a file."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias
from xml.etree.ElementTree import Element, ParseError

from bs4.dammit import EncodingDetector
from defusedxml import DefusedXmlException, ElementTree

from annotator.common.errors import AnnotatorError
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import SheetKind

MAX_BYTES = 2 * 2**30
MinusOne: TypeAlias = Literal["no", "open"]
JsonHook = Callable[[dict[str, Any]], Any]


class Malformed(ValueError):
    """A record cannot be read. The message is the cause, in words that are meant for people."""


class NeedsChoice(AnnotatorError):
    """A file can be read only once a person has chosen an option."""


class AmbiguousMinusOne(NeedsChoice):
    """A table has both 0 and -1, so that either might mean no."""


class Undecodable(NeedsChoice):
    """A file is neither Unicode nor in the encoding that is named or declared."""

    def __init__(self, message: str, sample: bytes) -> None:
        super().__init__(message)
        self.sample = sample
        """The line on which decoding failed."""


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
    """The folded names of the project's attributes."""
    tags: Mapping[str, int] = field(default_factory=dict)
    """By folded name, the row of each of the project's tags."""
    shaped: bool = False
    """Whether the project has boxes."""
    size_of: Callable[[Path], tuple[int, int]] = lambda _: (0, 0)
    groups: dict[str, list[str]] = field(default_factory=dict)
    """By folded name, the options of each choice: the project's, and those that a person named."""
    fields: FieldSet = field(default_factory=FieldSet)
    """The project's fields."""
    roles: dict[str, str] = field(default_factory=dict)
    """By folded header, what a person has said a table's column is."""
    yes_no_fields: Collection[str] = ()
    """The folded names of the project's fields that are known to be yes or no."""
    accept_estimates: bool = False
    """Whether values that are marked as estimates are read as answers."""
    details: Collection[str] = ()
    """The folded names of the columns that are known to be details."""
    are_hints: bool = False
    """Whether a person has said that the whole file is another model's opinion."""
    coco_ids: Callable[[], tuple[dict[str, str], dict[str, str]]] = lambda: ({}, {})
    """Gives the names of the project's images, and of its categories, by their ids in COCO."""
    page_count: Callable[[Path], int] = lambda _: 1
    warnings: list[str] = field(default_factory=list)

    def text(self, path: Path) -> str:
        """A file's whole text: in Unicode, or else in the encoding that is named or declared."""
        refuse_large(path, path.stat().st_size)
        data, marked = EncodingDetector.strip_byte_order_mark(path.read_bytes())
        declared = EncodingDetector.find_declared_encoding(data[:200]) or "utf"
        # Many tools declare UTF-16 and write UTF-8.
        usual = "utf-8" if declared.startswith("utf") else declared
        encoding = marked or self.encoding or usual
        is_binary = encoding == "utf-8" and b"\0" in data
        if is_binary or "\0" in (text := decoded(path, data, encoding)):
            raise AnnotatorError(
                f"{path}: not a text table, nor any other format that can be read."
            )
        return text

    def json(self, path: Path, text: str = "", hook: JsonHook | None = None) -> Any:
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


def decoded(path: Path, data: bytes, encoding: str) -> str:
    """Raises `Undecodable` unless all of a file's `data` is in that encoding."""
    try:
        return data.decode(encoding)
    except LookupError:
        raise Undecodable(f"{path}: there is no encoding “{encoding}”.", data[:200]) from None
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", 0, error.start) + 1
        line = data.count(b"\n", 0, start) + 1
        sample = data[max(start, error.start - 40) :][:200].splitlines()[0]
        name = "Unicode (UTF-8)" if encoding == "utf-8" else encoding
        raise Undecodable(f"{path}, line {line}: it cannot be read as {name}.", sample) from None


def refuse_large(path: Path, size: int) -> None:
    """Raise an error if `size`, in bytes, is over the limit for an annotation file."""
    if size > MAX_BYTES:
        raise AnnotatorError(f"{path}: larger than 2 GB, the limit for an annotation file.")
