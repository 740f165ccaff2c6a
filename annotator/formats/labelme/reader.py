"""labelme and X-AnyLabeling: a JSON file for each image."""

import base64
import io
import math
import os
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from annotator.common.arrays import Box
from annotator.formats.files.image_finder import ImageFinder, parts_of
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.format import Dataset
from annotator.formats.shared.own_fields import (
    ESTIMATED,
    ESTIMATED_TAGS,
    ITEM_ID,
    NO_DEFAULTS,
    UNLABELLED,
    WHOLE_IMAGE,
)
from annotator.formats.shared.source import Entry, ImageNote, Source
from annotator.labels.natives import Native

LINES = {"line": "line", "linestrip": "line", "point": "points", "points": "points"}
IMAGE = "image_name"
"""Our own field, for an image whose copy in an export has another path."""
WITHIN = "attributes"
"""X-AnyLabeling's field for a shape's choices."""


def is_labelme(file: ParsedFile) -> bool:
    document = file.json
    return (
        isinstance(document, dict)
        and "imagePath" in document
        and bool({"shapes", "flags"} & document.keys())
    )


def geometry(shape: Native) -> tuple[Box, str]:
    """The box and outline of a labelme shape."""
    kind = shape.get("shape_type") or "polygon"
    flat = shapes.numbers(chain(*shape["points"]))
    if kind == "circle":
        radius = math.dist(flat[:2], flat[2:4])
        return shapes.ellipse(flat[0], flat[1], radius, radius)
    if kind == "mask" and shape.get("mask"):
        try:
            picture = Image.open(io.BytesIO(base64.b64decode(shape["mask"]))).convert("L")
        except (OSError, Image.DecompressionBombError):
            raise ValueError("its mask is not an image") from None
        return shapes.patch(np.asarray(picture) > 0, *shapes.box_around(flat)[:2])
    if kind in ("rectangle", "mask"):
        return shapes.box_around(flat), ""
    return shapes.outline(LINES.get(kind, "polygon"), flat)


def read_labelme(dataset: Dataset) -> Source:
    builder = SourceBuilder(dataset)
    choices = builder.root / "attributes.json"
    if choices.is_file():
        _read_choices(builder, choices)
    builder.read_files(_read_file, but=choices)
    return builder.finish()


def _read_file(builder: SourceBuilder, parsed: ParsedFile) -> None:
    path = parsed.path
    document = parsed.json
    inside = path.parent.relative_to(builder.root)
    spelt = document.get("imagePath") or path.with_suffix(".jpg").name
    finder = builder.finder if builder.context.images else ImageFinder([path.parent], (".",))
    embedded = bool(document.get("imageData"))
    file = finder.find(spelt, inside.as_posix() if builder.context.images else "")
    # People rename an image together with its file, which leaves the old name inside.
    file = file or finder.find(parts_of(spelt)[-1])
    file = file or (path if embedded else finder.find_loosely(path.stem))
    name = spelt if inside == Path() or os.path.isabs(spelt) else f"{inside.as_posix()}/{spelt}"
    name = document.pop(IMAGE, None) or name
    if name in builder.source.images and builder.source.images[name].file != file:
        name = (inside / path.name).as_posix()
    if not document.pop(NO_DEFAULTS, False):
        builder.source.has_defaults = "by column"
    found = document.pop("shapes", None) or []
    kept = {"image": document | {"imageData": embedded}, "file": (inside / path.name).as_posix()}
    width, height = (int(document.get(side) or 0) for side in ("imageWidth", "imageHeight"))
    whole = builder.image(name, ImageNote(width, height, native=kept, file=file))
    top: Any = kept["image"]
    guessed = top.pop(ESTIMATED, None) or ()
    builder.flags.add(whole, top.get("flags"), guessed)
    if not found and isinstance(top.get(WITHIN), dict):
        builder.fields.add(whole, top[WITHIN], guessed)
    tags = top.pop("tags") if isinstance(top.get("tags"), dict) else None
    builder.tags.add(whole, tags, top.pop(ESTIMATED_TAGS, None) or ())
    entry = builder.source.entries[whole]
    entry.id = str(top.pop(ITEM_ID, ""))
    entry.category = str(top.pop("category", None) or "")
    for number, shape in enumerate(found, 1):
        builder.place = f"shape {number}"
        if not shape.get("points"):
            builder.skip("shapes with no points", f"{path.name} ({shape.get('label')})")
            continue
        box, outline = (None, "") if shape.get(WHOLE_IMAGE) else geometry(shape)
        id = str(shape.pop(ITEM_ID, ""))
        label = str(shape.get("label") or "")
        index = builder.item(Entry(id, name, box, label, native=shape, shape=outline))
        estimated = shape.pop(ESTIMATED, None) or ()
        choices = shape.get(WITHIN) or {}
        for key in choices:
            builder.fields.named(key).native["within"] = WITHIN
        builder.fields.add(index, shape.get("flags"), estimated)
        builder.fields.add(index, choices, estimated)


def _read_choices(builder: SourceBuilder, path: Path) -> None:
    """Read X-AnyLabeling's `attributes.json`: by label, the options of each attribute."""
    with builder.file(path):
        schema = builder.context.json(path)
        every = dict.fromkeys(name for choices in schema.values() for name in choices)
        for label, choices in schema.items():
            if label != UNLABELLED:
                builder.source.bars += [(name, label) for name in every if name not in choices]
            for name, options in choices.items():
                field = builder.fields.named(name)
                field.options += [option for option in options if option not in field.options]
                field.kind = "choice"
                field.native["within"] = WITHIN
                if {option.casefold() for option in field.options} == {"yes", "no"}:
                    field.kind = "flag"
                    field.native["spelt"] = "no", "yes"
