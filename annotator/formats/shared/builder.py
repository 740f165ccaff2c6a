"""Collects a source from the records of an annotation format."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from annotator.common.arrays import Box
from annotator.common.errors import AnnotatorError
from annotator.common.pages import split_page, with_page
from annotator.common.tasks import checkpoint
from annotator.common.wording import first_few
from annotator.formats.files.context import Malformed, Undecodable
from annotator.formats.files.image_finder import USUAL, ImageFinder, with_ending
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.format import Dataset, OtherFormat
from annotator.formats.shared.named_values import NamedValues, kept_as_text
from annotator.formats.shared.own_fields import UNLABELLED
from annotator.formats.shared.source import Entry, ImageNote, Opinion, Source
from annotator.labels.clues.hints import Said
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.natives import Native
from annotator.labels.splits import split_kind
from annotator.labels.tables import folded


class SourceBuilder:
    """Builds a `Source` from the images, items and named values that a reader adds."""

    def __init__(self, dataset: Dataset) -> None:
        path = dataset.path
        context = dataset.context
        self.dataset = dataset
        self.context = context
        self.source = Source(path.resolve().name, dataset.format)
        self.root = path if path.is_dir() else path.parent
        self._current = path if path.is_file() else path / "_"
        self.usual_folders: tuple[str, ...] = USUAL
        self._finders: dict[Path, ImageFinder] = {}
        self._names: dict[str, str] = {}
        self._homes: dict[str, Path] = {}
        self.fields = NamedValues(context.groups, context.accept_estimates)
        self.flags = NamedValues(accept=context.accept_estimates)
        self.tags = NamedValues(accept=context.accept_estimates)
        """`fields` are of items. Of images, `flags` become attributes or tags, and `tags` tags."""
        self.place = ""
        """The record being read, for messages."""
        self._images: dict[str, int] = {}
        self._warnings: dict[str, list[str]] = defaultdict(list)

    @property
    def finder(self) -> ImageFinder:
        """Looks beside the file that is being read, and then around the dataset's folder."""
        home = self._current.parent
        if home not in self._finders:
            images = self.context.images
            bases = [images / home.relative_to(self.root), images] if images else [home, self.root]
            self._finders[home] = ImageFinder(bases, self.usual_folders)
        return self._finders[home]

    def distinct_name(self, name: str, file: Path | None) -> str:
        """The image's name here. One file has one name, and different files have different ones."""
        key = with_page(os.path.normpath(file), split_page(name)[1]) if file else ""
        if key in self._names:
            return self._names[key]
        home = self._current.parent
        prefix = home.relative_to(self.root).as_posix() if home != self.root else self._current.stem
        while known := self.source.images.get(name):
            if not file and not known.file and self._homes.get(name, home) == home:
                return name
            name = f"{prefix}/{name}"
        self._homes[name] = home
        self._names |= {key: name} if key else {}
        return name

    def located(self, name: str, split: str = "") -> tuple[str, Path | None]:
        """The distinct name of the image that a file names, and its file if that is found."""
        file = self.finder.find(name, split)
        return self.distinct_name(with_ending(name, file), file), file

    def split_of_file(self) -> str:
        """The split that the current file's folder is named after, if any."""
        name = self._current.absolute().parent.name
        return name if split_kind(name) else ""

    def read_files(
        self, read_file: Callable[["SourceBuilder", ParsedFile], None], but: Path | None = None
    ) -> None:
        """Call `read_file` on each of the dataset's files, and list those that cannot be read."""
        for path in self.dataset.files:
            if path == but:
                continue
            try:
                file = self.dataset.parse(path)
            except OtherFormat:
                self.skip("files of another format", path.name)
            except Undecodable:
                raise
            except AnnotatorError as error:
                self.skip("files", str(error).removeprefix(f"{self.root}/").rstrip("."))
            else:
                with self.file(path):
                    read_file(self, file)
        self.add_unannotated_images()

    def add_unannotated_images(self) -> None:
        """Add the folder's images that lie beside annotated ones, though no file names them."""
        if self.dataset.listing is None:
            return
        named = {note.file.resolve() for note in self.source.images.values() if note.file}
        homes = {file.parent for file in named}
        for image in self.dataset.listing.images:
            file = (self.root / image).resolve()
            if file in named:
                continue
            # Pictures elsewhere are usually masks or previews.
            if file.parent in homes and image not in self.source.images:
                self.image(image, ImageNote(file=file))
            else:
                self.skip("images in folders that no annotation file points to", image)

    @contextmanager
    def file(self, path: Path) -> Iterator[None]:
        """Turns whatever a malformed record raises into a message that names it."""
        self.source.files.append(path)
        self._current = path
        self.place = ""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            problem = f"it is not laid out as the format “{self.source.format}” expects"
            if isinstance(error, Malformed):
                problem = str(error)
            elif isinstance(error, KeyError):
                problem = f"“{error.args[0]}” is missing"
            where = f"{path}, {self.place}" if self.place else path
            raise AnnotatorError(f"{where}: {problem}.") from None

    def words_by_line(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """The number and words of each line that has any. Messages name the current line."""
        for number, line in enumerate(text.splitlines(), 1):
            if words := line.split():
                self.place = f"line {number}"
                yield number, words

    def image(self, name: str, note: ImageNote | None = None, split: str = "") -> int:
        """The index of the entry that stands for an image as a whole, which is added if new."""
        if not isinstance(name, str) or not name.strip():
            raise Malformed("the image has no name")
        if name not in self._images:
            self._images[name] = len(self.source.entries)
            self.source.entries.append(Entry(image=name, split=split, is_item=False))
            self.source.images[name] = note or ImageNote()
        return self._images[name]

    def item(self, entry: Entry) -> int:
        """Add an item, and return the index of its entry."""
        checkpoint(1)
        if entry.category == UNLABELLED:
            entry.category = ""
        entry.split = entry.split or self.source.entries[self.image(entry.image)].split
        self.source.entries.append(entry)
        return len(self.source.entries) - 1

    def opinion(self, image: str, fields: Said, box: Box | None = None, by: str = "") -> Opinion:
        """Add what a model says of an image, or of a box on it."""
        checkpoint(1)
        entry = self.source.entries[self.image(image)]
        self.source.opinions.append(opinion := Opinion(entry, fields, box=box, by=by))
        return opinion

    def measured(self, file: Path | None) -> ImageNote:
        """An image's note, with the size read from its file if there is one."""
        return ImageNote(*(self.context.size_of(file) if file else (0, 0)), file=file)

    def relative_item(self, image: str, number: int, share: Box, category: str) -> int:
        """Like `item`, for a box that is given in shares of its image."""
        note = self.source.images[image]
        entry = Entry(f"{image}#{number}", image, None, category)
        if note.width:
            entry.box = shapes.in_pixels(share, note.width, note.height)
        else:
            entry.shape = shapes.relative(share)
        return self.item(entry)

    def declare_category(self, name: str, record: Native) -> None:
        if name.strip() and name != UNLABELLED:
            self.source.terms["categories", name] = record

    def skip(self, kind: str, name: object) -> None:
        """Note something that is not imported, for a warning that lists all of its kind."""
        self.warn(f"Not imported: {kind}", name)

    def warn(self, text: str, name: object) -> None:
        """Each text is given once, with all its names."""
        self._warnings[text].append(str(name))

    def finish(self) -> Source:
        """Turn the named values into columns, add the warnings, and return the source."""
        source = self.source
        has_items = any(entry.is_item for entry in source.entries)
        what = TAGS if has_items else self._what_flags_are()
        if not has_items and not (what is TAGS and self.context.shaped):
            for entry in source.entries:
                entry.is_item = True
        sheets: tuple[SheetKind, ...] = (ATTRIBUTES, what, TAGS)
        for sheet, fields in zip(sheets, (self.fields, self.flags, self.tags), strict=True):
            taken = {column.name for column in source.columns[sheet]}
            for name, place, value in fields.estimated:
                source.marks.add(sheet, name, place, value)
            try:
                made = fields.finish()
            except ValueError as error:
                raise AnnotatorError(f"{source.files[0]}: {error}.") from None
            for column, record in made:
                if sheet is TAGS:
                    column = replace(column, name=column.name.replace(";", ","), group="")
                if column.name in taken:
                    self.skip("names used twice", column.name)
                    continue
                source.columns[sheet].append(column)
                source.terms[sheet, column.name] = record
        if unused := self.fields.unused + self.flags.unused:
            source.warnings.append(kept_as_text(unused))
        source.possible_fields = self.fields.possible_fields
        for place in sorted({*self.fields.estimated_categories, *self.flags.estimated_categories}):
            source.mark_category(place)
        for text, names in self._warnings.items():
            source.warnings.append(f"{text} ({len(names):,}): {first_few(names)}.")
        return source

    def _what_flags_are(self) -> SheetKind:
        """Whether the flags of a file with no shapes are attributes or tags.

        A second import must decide as the first did.
        """
        names = self.flags.names()
        context = self.context
        if context.what:
            return context.what
        if names and names <= set(context.attributes):
            return ATTRIBUTES
        return TAGS if names and (context.shaped or names <= set(context.tags)) else ATTRIBUTES


def disambiguated(names: dict[str, str]) -> dict[str, str]:
    """Names by id. Those that several ids share get their id added."""
    counts = Counter(map(folded, names.values()))
    return {
        id: f"{name} ({id})" if counts[folded(name)] > 1 else name for id, name in names.items()
    }


def file_by_file(
    read_file: Callable[[SourceBuilder, ParsedFile], None],
) -> Callable[[Dataset], Source]:
    """The reader of a format whose files can each be read on their own."""

    def read(dataset: Dataset) -> Source:
        builder = SourceBuilder(dataset)
        builder.read_files(read_file)
        return builder.finish()

    return read
