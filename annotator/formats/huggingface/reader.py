"""Reads a line for each picture, with its own values or a list of objects."""

from typing import Any

from annotator.formats.files.image_finder import with_ending
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.huggingface.writer import is_reserved
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.named_values import NamedValues
from annotator.formats.shared.own_fields import ESTIMATED, ESTIMATED_TAGS
from annotator.formats.shared.source import Entry, ImageNote
from annotator.labels.natives import Native

CATEGORY_KEYS = ("category", "categories", "label")


def is_metadata(file: ParsedFile) -> bool:
    first = next(iter(file.json), None) if isinstance(file.json, list) else None
    return isinstance(first, dict) and "file_name" in first


def is_metadata_table(file: ParsedFile) -> bool:
    return file.table is not None and "file_name" in file.table.header


def _lines(file: ParsedFile) -> list[Native]:
    if (table := file.table) is None:
        return file.json
    return [
        {name: text.strip() or None for name, text in zip(table.header, row, strict=True) if name}
        for row in zip(*table.columns, strict=True)
    ]


def read_metadata(builder: SourceBuilder, file: ParsedFile) -> None:
    for number, line in enumerate(_lines(file), 1):
        builder.place = f"line {number}"
        # Each split's file counts from its own folder, and the names in them are often the same.
        folder = file.path.parent.relative_to(builder.root)
        given = line.pop("file_name")
        picture = builder.finder.find(given)
        name = builder.distinct_name((folder / with_ending(given, picture)).as_posix(), picture)
        if name in builder.source.images:
            # An export repeats its lines in the splits' folders.
            known = builder.source.entries[builder.image(name)]
            known.split = known.split or builder.split_of_file()
            continue
        note = ImageNote(file=picture)
        whole = builder.image(name, note, builder.split_of_file())
        estimated = line.pop(ESTIMATED_TAGS, None) or ()
        if isinstance(line.get("tags"), list):
            builder.tags.add(whole, dict.fromkeys(map(str, line.pop("tags")), True), estimated)
        objects = line.pop("objects", None)
        if objects is None and ("id" in line or any(key in line for key in CATEGORY_KEYS)):
            objects = [line]
        else:
            note.native = line
            _add_values(builder.flags, whole, line)
        for record in _as_records(objects):
            _add_object(builder, name, record)


def _as_records(objects: Any) -> list[Native]:
    """The loader's own examples have a list for each key, rather than a record for each object."""
    if isinstance(objects, dict):
        return [dict(zip(objects, own, strict=True)) for own in zip(*objects.values(), strict=True)]
    return objects or []


def _add_object(builder: SourceBuilder, image: str, record: Native) -> None:
    box = shapes.as_box(given) if (given := record.pop("bbox", None)) else None
    key = next((key for key in CATEGORY_KEYS if key in record), "")
    id, category = ("" if (v := record.pop(name, None)) is None else str(v) for name in ("id", key))
    entry = builder.item(Entry(id, image, box, category, native=record))
    _add_values(builder.fields, entry, record)


def _add_values(values: NamedValues, entry: int, record: Native) -> None:
    estimated = [_unescaped(name) for name in record.pop(ESTIMATED, None) or ()]
    for key in list(record):
        record[_unescaped(key)] = record.pop(key)
    values.add(entry, record, estimated)


def _unescaped(key: str) -> str:
    plain = key.removesuffix("_")
    return plain if is_reserved(plain) else key
