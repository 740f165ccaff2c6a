"""COCO, with attributes as CVAT writes them and as Fashionpedia lists them."""

import json
import math
import re
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

from pycocotools import mask as coco_mask

from annotator.common.arrays import Box
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder, disambiguated
from annotator.formats.shared.own_fields import ESTIMATED, ITEM_ID, NO_DEFAULTS, WHOLE_IMAGE
from annotator.formats.shared.scores import as_score, said
from annotator.formats.shared.source import Entry, ImageNote
from annotator.labels.clues.hints import Said
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.natives import Native, compact

CHOICES = "choices"
"""Our own field, which lists the options of each group."""
NO_ID = "no id: "


class _Shape(str):
    """A segmentation that has been turned into an item's shape."""


NamedRecords = dict[str, tuple[Native, str]]
ImagesById = dict[str, tuple[str, Native]]
"""By id, each image's name and the record that is kept with it."""


def pack_segmentation(record: dict[str, Any]) -> dict[str, Any]:
    """Turn a record's segmentation into compact text.

    This is done while parsing, since a large file's coordinates would fill the memory as floats.
    """
    outline = record.get("segmentation")
    if isinstance(outline, dict) and outline.keys() == {"size", "counts"}:
        record["segmentation"] = _Shape(compact({"type": "mask", **outline}))
    elif isinstance(outline, list) and any(outline):
        parts = outline if isinstance(outline[0], list) else [outline]
        record["segmentation"] = _Shape(compact({"type": "polygon", "parts": parts}))
    return record


def is_coco(file: ParsedFile) -> bool:
    document = file.json
    return (
        isinstance(document, dict)
        and "images" in document
        and bool({"annotations", "categories"} & document.keys())
    )


def read_coco(builder: SourceBuilder, file: ParsedFile) -> None:
    document = file.json
    builder.source.has_defaults = "no" if document.pop(NO_DEFAULTS, False) else "by column"
    categories = _named(document.pop("categories", None))
    for name in (name for key, (_, name) in categories.items() if key.startswith(NO_ID)):
        builder.warn("No object gets a category that has no id of its own", name)
    is_listed = isinstance(document.get("attributes"), list)
    listed = _named(document.pop("attributes") if is_listed else None)
    for record, name in listed.values():
        builder.fields.declare_flag(name, {"listed": record, "as": name})
    for name, options in (document.pop(CHOICES, None) or {}).items():
        builder.fields.named(name).kind = "choice"
        builder.fields.named(name).options = options
    images = _read_images(builder, file.path, document.pop("images") or [])
    annotations = document.pop("annotations", None) or []
    flags, has_items = _read_annotations(builder, annotations, images, categories, listed)

    used = {entry.category for entry in builder.source.entries}
    for key, (record, name) in categories.items():
        if is_flag := key in flags or (flags and not has_items):
            builder.flags.declare_flag(name, {"label": record, "as": name})
        if name in used or not is_flag:
            earlier = builder.source.terms.get(("categories", name), {}).get("category", {})
            builder.declare_category(name, {"category": earlier | record, "as": name})
    builder.source.header |= document


def _read_images(builder: SourceBuilder, path: Path, records: list[Native]) -> ImagesById:
    split = re.search(r"(train|val(idation)?|test|default)[\w-]*$", path.stem, re.IGNORECASE)
    images: ImagesById = {}
    for number, record in enumerate(records, 1):
        builder.place = f"image {number}"
        name = record["file_name"] if "file_name" in record else record["coco_url"].split("/")[-1]
        name, found = builder.located(name, split[0] if split else "")
        width, height = (int(float(record.get(side) or 0)) for side in ("width", "height"))
        note = ImageNote(width, height, native={"image": record}, file=found)
        builder.image(name, note, split[1] if split else builder.split_of_file())
        images[str(record["id"])] = name, builder.source.images[name].native or {}
    return images


def _read_annotations(
    builder: SourceBuilder,
    records: list[Native],
    images: ImagesById,
    categories: NamedRecords,
    listed: NamedRecords,
) -> tuple[set[str], bool]:
    """Read annotations. Returns the categories that only flag images, and if there were items."""
    flags = set()
    is_ours = builder.source.has_defaults == "no"
    seen = set()
    # Another file may have more to say of the same objects, such as their key points.
    earlier = {(entry.id, entry.image, entry.box): entry for entry in builder.source.entries}
    for number, record in enumerate(records, 1):
        builder.place = f"annotation {number}"
        if str(record["image_id"]) not in images:
            builder.skip("annotations on an image that is not listed", record.get("id", number))
            continue
        image, kept = images[str(record["image_id"])]
        key = str(record.get("category_id"))
        category = categories.get(key, ({}, ""))[1]
        if record.get("score") is not None and not (is_ours or builder.context.accept_estimates):
            scored_opinion(builder, image, category, record)
            continue
        estimated = record.pop(ESTIMATED, None) or ()
        if not category and record.get("category_id") not in (None, 0):
            builder.skip("categories that are not listed, or that share their id", key)
        box, shape = _take_geometry(record)
        if not box and not record.get("attributes") and not record.get(WHOLE_IMAGE):
            kept.setdefault("labels" if category else "others", []).append(record)
            if category:
                flags.add(key)
                builder.flags.add(builder.image(image), {category: True}, estimated)
            else:
                builder.skip(
                    "annotations with no shape or category, which an export gives back", number
                )
            continue
        name = str(record.pop(ITEM_ID, None) or ("" if record.get("id") is None else record["id"]))
        if (name, image) in seen:
            name = ""
        seen.add((name, image))
        entry = builder.item(Entry(name, image, box, category, native=record, shape=shape))
        builder.fields.add(entry, _attributes(record), estimated)
        if name and (first := earlier.get((name, image, box))) and first.native is not None:
            first.native |= {
                k: v for k, v in record.items() if k not in {*first.native, "image_id"}
            }
        for reference in map(str, record.pop("attribute_ids", None) or () if listed else ()):
            if reference in listed:
                builder.fields.add(entry, {listed[reference][1]: True}, estimated)
            else:
                builder.skip("attribute ids that are not listed", reference)
        del record["image_id"]
    return flags, bool(seen)


def scored_opinion(builder: SourceBuilder, image: str, category: str, record: Native) -> None:
    fields: Said = {CATEGORY_NAME: {category or "object": as_score(record["score"])}}
    for name, value in (_attributes(record) or {}).items():
        fields |= said(name, value) if isinstance(value, bool | str) else {}
    builder.opinion(image, fields, _take_geometry(record)[0])


def _named(records: list[Native] | None) -> NamedRecords:
    """By id, each record and a name that no other has. An id that is unclear stands for none."""
    names_of = defaultdict(set)
    for record in records or []:
        names_of[str(record["id"])].add(record.get("name"))
    by_id = {}
    for record in records or []:
        key = str(record["id"])
        is_clear = record["id"] is not None and len(names_of[key]) == 1
        by_id[key if is_clear else f"{NO_ID}{record.get('name')}"] = record
    names = {key: " ".join(str(r.get("name") or key).split()) for key, r in by_id.items()}
    return {key: (by_id[key], name) for key, name in disambiguated(names).items()}


def _attributes(record: Native) -> Native | None:
    """A record's attributes as a dict. Some tools write a list of names, or of names and values."""
    if isinstance(given := record.get("attributes"), list):
        pairs = ((a["name"], a["value"]) if isinstance(a, dict) else (str(a), True) for a in given)
        record["attributes"] = dict(pairs)
    return record.get("attributes")


def _take_geometry(record: Native) -> tuple[Box | None, str]:
    """Takes the box and outline out of the record."""
    packed = isinstance(record.get("segmentation"), _Shape)
    shape = str(record.pop("segmentation")) if packed else ""
    given = record.pop("bbox", None)
    if record.get(WHOLE_IMAGE):
        return None, ""
    if given and any(given):
        four = shapes.numbers(given) if len(given) == 4 else shapes.box_around(given)
        box = shapes.from_corner(*four)
        # CVAT writes a turned box as it was before the turn, with the degrees among its attributes.
        degrees = (_attributes(record) or {}).get("rotation")
        if not shape and "occluded" in (record.get("attributes") or ()) and _is_rotated(degrees):
            del record["attributes"]["rotation"]
            record.pop("segmentation", None)
            return shapes.rotated_box(box, math.radians(degrees or 0))
        return box, shape
    if not shape:
        points = record.get("keypoints") or []
        seen = [points[i : i + 2] for i in range(0, len(points) - 2, 3) if points[i + 2]]
        return shapes.box_around(chain(*seen)) if seen else None, ""
    fields = json.loads(shape)
    if fields["type"] == "polygon":
        return shapes.box_around(chain(*fields["parts"])), shape
    if not isinstance(fields["counts"], str):
        fields = coco_mask.frPyObjects(fields, *fields["size"])
    return shapes.as_box(coco_mask.toBbox(fields)), shape


def _is_rotated(degrees: object) -> bool:
    return isinstance(degrees, int | float) and degrees % 360 != 0
