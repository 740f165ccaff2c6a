"""YOLO and Open Images, whose boxes are shares of an image that they name without its ending."""

import csv
import re
from collections import Counter
from pathlib import Path

import yaml

from annotator.formats import shapes
from annotator.formats.builder import Builder
from annotator.formats.finder import Finder
from annotator.formats.text_table import TextTable
from annotator.labels.arrays import Box
from annotator.labels.source import Entry, ImageNote

YOLO_LINE = re.compile(r"\d+(\s+[-\d.e]+){4,}\s*")
NAME_FILES = ("classes.txt", "obj.names", "classes.names", "labels.txt", "_darknet.labels")
FLAGS = ("IsOccluded", "IsTruncated", "IsGroupOf", "IsDepiction", "IsInside")


def _add_box(builder: Builder, image: str, number: int, share: Box, category: str) -> int:
    note = builder.source.images[image]
    entry = Entry(f"{image}#{number}", image, None, category)
    if note.width:
        entry.box = shapes.in_pixels(share, note.width, note.height)
    else:
        entry.shape = shapes.relative(share)
    return builder.item(entry)


def _note(builder: Builder, file: Path | None) -> ImageNote:
    return ImageNote(*(builder.reading.size_of(file) if file else (0, 0)), file=file)


def yolo_names(builder: Builder, folder: Path) -> dict[int, str]:
    """From the nearest list of classes or dataset description."""
    for place in [folder, *folder.resolve().parents[:2]]:
        for path in [*(place / name for name in NAME_FILES), *sorted(place.glob("*.y*ml"))]:
            if not path.is_file():
                continue
            text = builder.reading.text(path)
            if path.name in NAME_FILES:
                return dict(enumerate(line.strip() for line in text.strip().splitlines()))
            try:
                # Everything as text, or a class named `no` would become false.
                described = yaml.load(text, yaml.BaseLoader)
            except yaml.YAMLError:
                raise ValueError(f"{path.name} beside it is not valid YAML") from None
            if names := isinstance(described, dict) and described.get("names"):
                return {
                    int(k): str(v)
                    for k, v in (names.items() if isinstance(names, dict) else enumerate(names))
                }
    builder.source.warnings.append(
        "The categories are numbered, as no classes.txt or data.yaml is near."
    )
    return {}


def read_yolo(
    builder: Builder, path: Path, names: dict[int, str], finders: dict[Path, Finder]
) -> None:
    """Its image is beside it, or at the same place under `images` as it is under `labels`."""
    parts = path.resolve().parent.parts
    last = max((index for index, part in enumerate(parts) if part == "labels"), default=len(parts))
    mirror = Path(*parts[:last], "images", *parts[last + 1 :])
    places = [builder.reading.images] if builder.reading.images else [path.parent, mirror]
    split = next((part for part in parts[-2:] if part in ("train", "val", "valid", "test")), "")
    found = (finders.setdefault(p, Finder(p, (".",))).find_stem(path.stem, split) for p in places)
    file = next(filter(None, found), None)
    inside = [
        "images" if part == "labels" else part
        for part in path.parent.relative_to(builder.root).parts
    ]
    name = "/".join([*inside, file.name if file else f"{path.stem}.jpg"])
    builder.image(name, _note(builder, file), split)
    lines = [
        (n, line.split())
        for n, line in enumerate(builder.reading.text(path).splitlines(), 1)
        if line.strip()
    ]
    for index, (number, words) in enumerate(lines):
        builder.place = f"line {number}"
        values = shapes.numbers(words[1:])
        if len(values) < 4 or max(values[:4]) > 1.5:
            raise ValueError("a class and at least four numbers from 0 to 1 were expected")
        x, y, width, height = values[:4]
        # A pose's points end in their visibility, which is 2 for a visible one.
        polygon = len(values) >= 6 and len(values) % 2 == 0 and max(values) < 1.5
        share = shapes.around(values) if polygon else (x - width / 2, y - height / 2, width, height)
        if len(values) > 4:
            builder.skip(
                "what follows the box on a line (outline, points or score)",
                f"{name}, line {number}",
            )
        kind = int(float(words[0]))
        _add_box(builder, name, index, share, names.get(kind, str(kind)))
    for category in names.values():
        builder.declare_category(category, {})


def is_open_images(table: TextTable) -> bool:
    return None not in (table.find("imageid"), table.find("labelname"))


def read_open_images(builder: Builder, path: Path, table: TextTable) -> None:
    if table.find("maskpath") is not None:
        builder.skip("lists of masks", path.name)
        return
    listings = [p for p in sorted(path.parent.glob("*class*.csv")) if not p.name.startswith(".")]
    names = {
        row[0]: row[1]
        for p in listings
        for row in csv.reader(builder.reading.text(p).splitlines())
        if len(row) > 1
    }
    split = re.search("train|validation|test", path.stem)
    counts = Counter[str]()
    corners = zip(*map(table.texts, ("xmin", "ymin", "xmax", "ymax")), strict=True)
    flags = zip(*(table.texts(name.lower()) for name in FLAGS), strict=True)
    columns = map(table.texts, ("imageid", "labelname", "source", "confidence"))
    for line, image, code, origin, sure, corner, said in zip(
        table.lines, *columns, corners, flags, strict=True
    ):
        builder.place = f"row {line}"
        name = names.get(code, code)
        if image not in builder.source.images:
            note = _note(builder, builder.finder.find_stem(image, split[0] if split else ""))
            builder.image(image, note, split[0] if split else "")
        if any(corner):
            share = shapes.around(text.replace(",", ".") for text in corner)
            entry = _add_box(builder, image, counts[image], share, name)
            counts[image] += 1
            # Here -1 means unknown.
            builder.fields.add(
                entry,
                {f: None if v == "-1" else v == "1" for f, v in zip(FLAGS, said, strict=True) if v},
            )
        elif origin == "machine" or (sure := sure.replace(",", ".") or "1") not in (
            "0",
            "1",
            "0.0",
            "1.0",
        ):
            builder.skip("labels that a model gave", f"row {line}")
        else:
            builder.flags.add(builder.image(image), {name: sure[0] == "1"})
            builder.flags.named(name).default = ""
