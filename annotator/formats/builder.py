"""Collects a source from the records of an annotation format."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from annotator.formats.fields import Fields, kept_as_text, skipped_estimates
from annotator.formats.finder import Finder
from annotator.formats.reading import Reading
from annotator.labels.cancelling import checkpoint
from annotator.labels.errors import AnnotatorError, some
from annotator.labels.records import What
from annotator.labels.source import Entry, ImageNote, Native, Source

UNLABELLED = "unlabelled"
"""Written where a format demands a category and the item has none."""


class Builder:
    def __init__(self, path: Path, format: str, reading: Reading) -> None:
        self.reading = reading
        self.source = Source(path.resolve().name, format)
        self.root = path if path.is_dir() else path.parent
        self.finder = Finder(reading.images or self.root)
        self.fields = Fields(reading.groups)
        self.flags = Fields()
        self.tags = Fields()
        """Of items; of images, which become attributes or tags; and of images, always tags."""
        self.place = ""
        """The record being read, for messages."""
        self._images: dict[str, int] = {}
        self._skipped: dict[str, list[str]] = defaultdict(list)

    @contextmanager
    def file(self, path: Path) -> Iterator[None]:
        """Turns whatever a malformed record raises into a message that names it."""
        self.source.files.append(path)
        self.place = ""
        try:
            yield
        except (
            KeyError,
            TypeError,
            ValueError,
            IndexError,
            AttributeError,
            OverflowError,
        ) as error:
            problem = f"it is not laid out as {self.source.format} expects ({error})"
            if isinstance(error, KeyError | ValueError):
                problem = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise AnnotatorError(
                f"{', '.join(filter(None, [str(path), self.place]))}: {problem}."
            ) from None

    def image(self, name: str, note: ImageNote | None = None, split: str = "") -> int:
        """The entry that stands for the image as a whole."""
        if not isinstance(name, str) or not name.strip():
            raise ValueError("the image has no name")
        if name not in self._images:
            self._images[name] = len(self.source.entries)
            self.source.entries.append(Entry(image=name, split=split, is_item=False))
            self.source.images[name] = note or ImageNote()
        return self._images[name]

    def item(self, entry: Entry) -> int:
        checkpoint(1)
        if entry.category == UNLABELLED:
            entry.category = ""
        entry.split = entry.split or self.source.entries[self.image(entry.image)].split
        self.source.entries.append(entry)
        return len(self.source.entries) - 1

    def declare_category(self, name: str, record: Native) -> None:
        if name.strip() and name != UNLABELLED:
            self.source.terms["categories", name] = record

    def skip(self, kind: str, name: object) -> None:
        self._skipped[kind].append(str(name))

    def finish(self) -> Source:
        source = self.source
        has_items = any(entry.is_item for entry in source.entries)
        what = "tags" if has_items else self._what_flags_are()
        if not has_items and not (what == "tags" and self.reading.shaped):
            for entry in source.entries:
                entry.is_item = True
        sheets: tuple[What, ...] = ("attributes", what, "tags")
        for sheet, fields in zip(sheets, (self.fields, self.flags, self.tags), strict=True):
            taken = {column.name for column in source.columns[sheet]}
            try:
                made = fields.finish()
            except ValueError as error:
                raise AnnotatorError(f"{source.files[0]}: {error}.") from None
            for column, record in made:
                if sheet == "tags":
                    column = replace(column, name=column.name.replace(";", ","), group="")
                if column.name in taken:
                    self.skip("names used twice", column.name)
                    continue
                source.columns[sheet].append(column)
                source.terms[sheet, column.name] = record
        if unused := self.fields.unused + self.flags.unused:
            source.warnings.append(kept_as_text(unused))
        source.warnings += skipped_estimates(self.fields.estimated + self.flags.estimated)
        for kind, names in self._skipped.items():
            source.warnings.append(f"Not imported: {kind} ({len(names):,}): {some(names)}.")
        return source

    def _what_flags_are(self) -> What:
        """In a file with no shapes. A second import must decide as the first did."""
        names = self.flags.names()
        reading = self.reading
        if reading.what:
            return reading.what
        if names and names <= set(reading.attributes):
            return "attributes"
        return "tags" if names and (reading.shaped or names <= set(reading.tags)) else "attributes"
