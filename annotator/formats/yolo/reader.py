"""Reads YOLO's boxes and segments."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from annotator.formats.files.context import Malformed
from annotator.formats.files.image_finder import ImageFinder
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.estimate_list import EstimateLists
from annotator.formats.shared.format import Dataset
from annotator.formats.shared.outlines import from_parts
from annotator.formats.shared.scores import as_score
from annotator.formats.shared.source import Source
from annotator.formats.yolo.description import (
    NAME_FILES,
    YoloDescription,
    class_on_line,
    described_near,
)
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.splits import split_kind

YOLO_LINE = re.compile(r"\d+(\s+[-\d.e]+){4,}\s*")


def _read_file(
    builder: SourceBuilder,
    path: Path,
    described: YoloDescription,
    finder_in: Callable[[Path], ImageFinder],
    estimated: list[str],
) -> None:
    """Read the boxes of one label file.

    Its image is beside it, or at the same place under `images` as it is under `labels`.
    """
    parts = path.resolve().parent.parts
    last = max((index for index, part in enumerate(parts) if part == "labels"), default=len(parts))
    mirror = Path(*parts[:last], "images", *parts[last + 1 :])
    places = [builder.context.images] if builder.context.images else [path.parent, mirror]
    split = next((part for part in parts[-2:] if split_kind(part)), "")
    file = next(filter(None, (finder_in(p).find_loosely(path.stem, split) for p in places)), None)
    folders = path.parent.relative_to(builder.root).parts
    inside = ["images" if part == "labels" else part for part in folders]
    name = "/".join([*inside, file.name if file else f"{path.stem}.jpg"])
    names = described.names
    builder.image(name, builder.measured(file), split or (described.split_of(file) if file else ""))
    for index, (number, words) in enumerate(builder.words_by_line(builder.context.text(path))):
        values = shapes.numbers(words[1:])
        if len(values) < 4 or max(values[:4]) > 1.5:
            raise Malformed("a class and at least four numbers from 0 to 1 were expected")
        # A box, or an outline's pairs, and one number more.
        is_scored = len(values) % 2 and max(values) < 1.5 and not described.has_key_points
        is_scored = is_scored and 0 <= values[-1] <= 1
        score = values[-1]
        values = values[:-1] if is_scored else values
        x, y, width, height = values[:4]
        # A pose's points end in their visibility, which is 2 for a visible one.
        polygon = len(values) >= 6 and len(values) % 2 == 0 and max(values) < 1.5
        polygon &= not described.has_key_points
        share = (
            shapes.box_around(values) if polygon else (x - width / 2, y - height / 2, width, height)
        )
        note = builder.source.images[name]
        is_outlined = polygon and note.width
        if len(values) > 4 and not is_outlined:
            rest = "what follows the box on a line (outline or points)"
            builder.skip(rest, f"{name}, line {number}")
        kind = int(float(words[0]))
        if names and kind not in names:
            builder.warn(
                "Classes past the end of the list of names keep their number", f"{kind} in {name}"
            )
        category = names.get(kind, str(kind))
        if is_scored and not builder.context.accept_estimates:
            if note.width:
                box = shapes.in_pixels(share, note.width, note.height)
                builder.opinion(name, {CATEGORY_NAME: {category: as_score(score)}}, box)
            else:
                builder.skip("scored boxes on pictures that are not found", name)
            continue
        entry = builder.relative_item(name, index, share, category)
        if class_on_line(number, kind) in estimated:
            builder.fields.add(entry, None, [CATEGORY_NAME])
        if is_outlined:
            points = np.reshape(values, (-1, 2)) * (note.width, note.height)
            builder.source.entries[entry].shape = from_parts("polygon", [points])[1]
    for category in names.values():
        builder.declare_category(category, {})


def read_yolo(dataset: Dataset) -> Source:
    """Read YOLO files without testing their format, since that of an image with no box is empty."""
    builder = SourceBuilder(dataset)
    finder_in = cache(lambda folder: ImageFinder([folder], (".",)))
    estimate_lists = EstimateLists()
    describe = cache(partial(described_near, dataset.context))
    for path in dataset.files:
        with builder.file(path):
            lists_pictures = dataset.context.text(path).strip().lower().endswith(IMAGE_SUFFIXES)
            if not lists_pictures:
                _read_file(builder, path, describe(path.parent), finder_in, estimate_lists.of(path))
    if builder.source.entries and not builder.source.terms:
        builder.source.warnings.append(
            "The categories are numbered, as no classes.txt or data.yaml is near."
        )
    builder.add_unannotated_images()
    return builder.finish()


def is_yolo(file: ParsedFile) -> bool:
    return bool(YOLO_LINE.fullmatch(file.first_line))


def may_hold_boxes(path: Path) -> bool:
    lists = (*NAME_FILES, "train.txt", "val.txt", "valid.txt", "test.txt")
    return path.name not in lists and not path.name.lower().startswith(("readme", "licen"))
