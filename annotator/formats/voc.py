"""Pascal VOC XML, and the aPascal and aYahoo text files. Both count pixels from 1, inclusively."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from annotator.formats import shapes
from annotator.formats.builder import Builder
from annotator.labels.arrays import Box
from annotator.labels.source import Entry, ImageNote

APASCAL_LINE = re.compile(r"\S+\.\w+\s+\S+(\s+-?[\d.]+){4}(\s+[01])+\s*")
SPLITS = ("train", "val", "test")


def _box(corners: Iterable[Any]) -> Box:
    x, y, width, height = shapes.around(corners)
    return max(x - 1, 0), max(y - 1, 0), width + min(x, 1), height + min(y, 1)


def read_voc(builder: Builder, path: Path, root: Element) -> None:
    name = (root.findtext("filename") or "").strip()
    file = (builder.finder.find(name) if name else None) or builder.finder.find_stem(path.stem)
    # Tools leave a stale or repeated name inside, but the file is named after its image.
    if not name or name in builder.source.images or (file and not name.endswith(file.name)):
        file = builder.finder.find_stem(path.stem) or file
        name = file.name if file else name or f"{path.stem}.jpg"
    width, height = (
        int(float(root.findtext(f"size/{side}", "").strip() or 0)) for side in ("width", "height")
    )
    builder.image(name, ImageNote(width, height, file=file))
    for number, thing in enumerate(root.iterfind("object"), 1):
        builder.place = f"object {number}"
        if (corners := thing.find("bndbox")) is None:
            builder.skip("objects with no box", f"{path.name} ({thing.findtext('name')})")
            continue
        given = {corner.tag: corner.text for corner in corners if corner.text}
        box = _box(given[key] for key in ("xmin", "ymin", "xmax", "ymax"))
        entry = builder.item(Entry("", name, box, (thing.findtext("name") or "").strip()))
        values = {
            a.findtext("name", ""): a.findtext("value")
            for a in thing.iterfind("attributes/attribute")
        }
        for child in [*thing, *thing.iterfind("actions/*")]:
            if child.tag == "part":
                builder.skip("parts of objects", child.findtext("name"))
            elif (
                not len(child)
                and child.tag != "name"
                and (child.text or "").strip() not in ("", "Unspecified")
            ):
                values[child.tag] = child.text
        builder.fields.add(entry, values)


def read_splits(builder: Builder, folder: Path) -> None:
    """From a VOC dataset's `ImageSets/Main`."""
    lists = {split: folder / "ImageSets" / "Main" / f"{split}.txt" for split in SPLITS}
    splits = {
        stem: split
        for split, path in lists.items()
        if path.is_file()
        for stem in builder.reading.text(path).split()
    }
    for entry in builder.source.entries:
        entry.split = splits.get(Path(entry.image).stem, "")


def read_apascal(builder: Builder, path: Path, text: str) -> None:
    """A line is an image, a category, four corners, and a bit for each attribute."""
    listing = path.with_name("attribute_names.txt")
    split = re.search("train|test", path.stem)
    lines = [(n, line.split()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    if listing.is_file():
        names = [
            name.strip() for name in builder.reading.text(listing).splitlines() if name.strip()
        ]
    else:
        names = [f"attribute {number}" for number in range(1, len(lines[0][1]) - 5)]
        builder.source.warnings.append(
            f"The attributes are numbered, as {listing.name} is not beside it."
        )
    for name in names:
        builder.fields.named(name).kind = "flag"
    for number, words in lines:
        builder.place = f"line {number}"
        if len(words) != 6 + len(names) or not set(words[6:]) <= {"0", "1"}:
            raise ValueError(
                f"an image, a category, 4 corners and {len(names)} times 0 or 1 were expected"
            )
        if words[0] not in builder.source.images:
            builder.image(
                words[0], ImageNote(file=builder.finder.find(words[0])), split[0] if split else ""
            )
        entry = builder.item(Entry("", words[0], _box(words[2:6]), words[1]))
        builder.fields.add(
            entry, {name: bit == "1" for name, bit in zip(names, words[6:], strict=True)}
        )
