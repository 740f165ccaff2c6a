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
from annotator.common.pages import as_file_name
from annotator.formats.files.context import Malformed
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
from annotator.formats.shared.scores import as_score
from annotator.formats.shared.source import Entry, ImageNote, Source
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.natives import Native

LINES = {
    "line": "line",
    "linestrip": "line",
    "point": "points",
    "points": "points",
    "cuboid": "points",
}
IMAGE = "image_name"
"""Our own field, for an image whose copy in an export has another path."""
WITHIN = "attributes"
"""X-AnyLabeling's field for a shape's choices."""
NOT_TAGS = "not tags"
"""Our own field, for the noes that X-AnyLabeling's list of tags has no place for."""
IS_FLAG = "flag"
"""In the record of a tag that was one of an image's flags."""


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
            raise Malformed("its mask is not an image") from None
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
    own_name = document.pop(IMAGE, None) or name
    # The copy of a later page holds that page alone.
    name = as_file_name(own_name) if file else own_name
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
    for key in top.get("flags") or ():
        builder.flags.named(key).native[IS_FLAG] = True
    builder.flags.add(whole, top.get("flags"), guessed)
    if not found and isinstance(top.get(WITHIN), dict):
        builder.fields.add(whole, top[WITHIN], guessed)
    _read_tags(builder, whole, top)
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
        if shape.get("score") is not None:
            if not (document.get("checked") or builder.context.accept_estimates):
                builder.opinion(name, {CATEGORY_NAME: {label: as_score(shape["score"])}}, box)
                builder.warn("Shapes with a model's score, in unchecked files, are hints", label)
                continue
            shape["score"] = None
        if shape.get("difficult"):
            builder.skip("marks of “difficult”, which an export gives back", f"{name} ({label})")
        index = builder.item(Entry(id, name, box, label, native=shape, shape=outline))
        estimated = shape.pop(ESTIMATED, None) or ()
        choices = shape.get(WITHIN) or {}
        for key in choices:
            builder.fields.named(key).native["within"] = WITHIN
        builder.fields.add(index, shape.get("flags"), estimated)
        builder.fields.add(index, choices, estimated)


def _read_tags(builder: SourceBuilder, entry: int, document: Native) -> None:
    """Take the tags out of a document. An empty list stays, as a sign that it had a list."""
    tags = dict.fromkeys(document.pop(NOT_TAGS, None) or (), False)
    if isinstance(given := document.get("tags"), list):
        tags |= {own.replace(";", ","): True for own in given if own.strip()}
        document["tags"] = []
        builder.source.tag_lists.append(entry)
    elif isinstance(given, dict):
        tags |= document.pop("tags")
    for name in tags:
        builder.tags.named(name).default = ""
    builder.tags.add(entry, tags, document.pop(ESTIMATED_TAGS, None) or ())


def _read_choices(builder: SourceBuilder, path: Path) -> None:
    """Read X-AnyLabeling's `attributes.json`: by label, the options of each attribute."""
    with builder.file(path):
        given = builder.context.json(path)
        # The others say which widgets show the attributes.
        schema = {label: own for label, own in given.items() if not label.startswith("__")}
        every = dict.fromkeys(name for choices in schema.values() for name in choices)
        for label, choices in schema.items():
            if label != UNLABELLED:
                builder.source.bars += [(name, label) for name in every if name not in choices]
            for name, options in choices.items():
                if not options or not isinstance(options, list):
                    continue
                field = builder.fields.named(name)
                # A new shape gets the first.
                field.default = options[0]
                field.options += [option for option in options if option not in field.options]
                field.kind = "choice"
                field.native["within"] = WITHIN
                if {option.casefold() for option in field.options} == {"yes", "no"}:
                    field.kind = "flag"
                    field.native["spelt"] = "no", "yes"
