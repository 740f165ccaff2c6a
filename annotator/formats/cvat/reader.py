"""CVAT for images 1.1."""

import math
import re
from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, fromstring, tostring

import numpy as np

from annotator.common.arrays import Box
from annotator.formats.cvat.specs import attributes_of, kind_of, options_of, renamed_attributes
from annotator.formats.files.context import Malformed
from annotator.formats.files.image_finder import with_ending
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.own_fields import ESTIMATED, NO_DEFAULTS
from annotator.formats.shared.source import Entry, ImageNote
from annotator.labels.fields.field import CATEGORY_NAME, member_name
from annotator.labels.natives import Native

OUTLINES = {"polygon": "polygon", "polyline": "line", "points": "points"}
SHAPES = {*OUTLINES, "box", "ellipse", "mask", "cuboid", "skeleton"}
OCCLUDED = "occluded"
BOX_CORNERS = ("xtl", "ytl", "xbr", "ybr")
MASK_BOX = ("left", "top", "width", "height")


def as_text(element: Element) -> str:
    """An element as XML text."""
    return tostring(element, "unicode").strip()


def geometry(kind: str, given: dict[str, str], inner: str) -> tuple[Box | None, str]:
    """The box and outline of a CVAT shape or tag. `inner` is the XML of a skeleton's points."""
    if kind == "tag":
        return None, ""
    turn = math.radians(float(given.get("rotation") or 0))
    if kind in OUTLINES:
        return shapes.outline(OUTLINES[kind], re.split("[,;]", given["points"].strip("; ")))
    if kind == "ellipse":
        return shapes.ellipse(given["cx"], given["cy"], given["rx"], given["ry"], turn)
    if kind == "mask":
        left, top, width, height = shapes.numbers(given[k] for k in MASK_BOX)
        counts = np.array(given["rle"].split(","), np.int64)
        return shapes.patch(shapes.runs_to_mask(counts, int(width), int(height)), left, top)
    if kind == "skeleton":
        points = [point for point in fromstring(f"<x>{inner}</x>") if point.get("points")]
        inside = [point for point in points if point.get("outside") != "1"] or points
        return shapes.outline("points", ",".join(p.attrib["points"] for p in inside).split(","))
    if kind == "cuboid":
        corners = (
            f"{axis}{c}{face}" for face in "12" for c in ("tl", "bl", "tr", "br") for axis in "xy"
        )
        return shapes.outline("points", (given[corner] for corner in corners))
    box = shapes.box_around(given[k] for k in BOX_CORNERS)
    return shapes.rotated_box(box, turn) if turn else (box, "")


def is_cvat(file: ParsedFile) -> bool:
    return file.xml is not None and file.xml.tag == "annotations"


def read_cvat(builder: SourceBuilder, file: ParsedFile) -> None:
    root = file.xml
    assert root is not None
    if root.find("track") is not None:
        raise Malformed("this is CVAT for video. Export the task as “CVAT for images 1.1”")
    images = root.findall("image")
    specs = _take_specs(root)
    own_names = renamed_attributes(specs)
    defaults = {label: _defaults(spec, own_names[label]) for label, spec in specs.items()}
    # CVAT drops this mark, so that a file which has been through it is not taken at its word.
    if (mark := root.find(f"meta/{NO_DEFAULTS}")) is None:
        builder.source.has_defaults = "by shape"
    else:
        root.findall("meta")[0].remove(mark)
    repeated = Counter(image.attrib["name"] for image in images)
    item_labels = _item_labels(root, specs)
    occluded = any(child.get(OCCLUDED) == "1" for image in images for child in image)
    # An attribute of that name takes the place of the flag, which cannot be left open.
    occluded &= root.find(f"image//attribute[@name='{OCCLUDED}']") is None
    if occluded:
        builder.fields.named(OCCLUDED).native["built in"] = True
    flags = set()
    on_items = defaultdict[str, set[str]](set)
    for image in images:
        name = image.attrib["name"]
        split = image.get("subset", "")
        builder.place = f"image “{name}”"
        kept: Native = {"image": image.attrib, "tags": []}
        width, height = (int(float(image.get(side) or 0)) for side in ("width", "height"))
        note = ImageNote(width, height, native=kept, file=builder.finder.find(name, split))
        name = f"{split}/{name}" if split and repeated[name] > 1 else name
        name = builder.distinct_name(with_ending(name, note.file), note.file)
        whole = builder.image(name, note, split)
        for child in image:
            label = child.get("label", "")
            record = _record(child, own_names[label])
            estimated = record["attributes"].pop(ESTIMATED, "").splitlines()
            if child.tag == "tag" and label not in item_labels:
                flags.add(label)
                kept["tags"].append(record)
                guessed = [label] if CATEGORY_NAME in estimated else estimated
                builder.flags.add(whole, {label: True}, guessed)
                for attribute in record["attributes"]:
                    builder.skip("attributes of tags, which an export gives back", attribute)
            elif child.tag in SHAPES or child.tag == "tag":
                box, shape = geometry(child.tag, child.attrib, record["inner"])
                entry = builder.item(Entry("", name, box, label, native=record, shape=shape))
                on_items[label] |= set(record["attributes"])
                builder.fields.add(entry, record["attributes"], estimated)
                for attribute, default in defaults.get(label, {}).items():
                    builder.fields.named(attribute).defaults[entry] = default
                if occluded and OCCLUDED in child.attrib and OCCLUDED not in record["attributes"]:
                    builder.fields.add(entry, {OCCLUDED: child.get(OCCLUDED) == "1"}, estimated)
            else:
                builder.skip("elements of an unknown kind", child.tag)
    _declare_labels(builder, specs, flags, item_labels, on_items)
    meta = root.find("meta")
    builder.source.header |= {} if meta is None else {"meta": as_text(meta)}


def _item_labels(root: Element, specs: dict[str, Element]) -> set[str]:
    """The labels whose tags are read as items.

    With no shapes, a tag that has attributes stands for the whole image as an item.
    """
    images = root.findall("image")
    shaped = any(child.tag in SHAPES for image in images for child in image)
    item_labels = {
        label for label, spec in specs.items() if dict(attributes_of(spec)).keys() - {ESTIMATED}
    }
    for tag in root.iterfind("image/tag[attribute]"):
        label = tag.get("label", "")
        # A flag that only marks itself as estimated is still a flag.
        if any((own.get("name"), own.text) != (ESTIMATED, label) for own in tag.iter("attribute")):
            item_labels.add(label)
    counts = (
        sum(tag.get("label") in item_labels for tag in image.iterfind("tag")) for image in images
    )
    return set() if shaped or max(counts, default=0) > 1 else item_labels


def _declare_labels(
    builder: SourceBuilder,
    specs: dict[str, Element],
    flags: set[str],
    item_labels: set[str],
    on_items: defaultdict[str, set[str]],
) -> None:
    """Declare each label as a flag or a category. `on_items` has the attributes seen with it."""
    kinds = {}
    own_names = renamed_attributes(specs)
    for name, spec in specs.items():
        is_flag = name in flags or (
            name not in on_items
            and name not in item_labels
            and (spec.findtext("type") == "tag" or (bool(flags) and not on_items))
        )
        if is_flag:
            builder.flags.declare_flag(name, {"label": as_text(spec)})
        if name in on_items or not is_flag:
            builder.declare_category(name, {"label": as_text(spec)})
            kinds[name] = _declare_attributes(builder, spec, own_names[name]) | on_items[name]
    for name in flags - set(specs):
        builder.flags.named(name).native = {"label": ""}
    every = dict.fromkeys(column for names in kinds.values() for column in sorted(names))
    for name, own in kinds.items():
        if ("categories", name) in builder.source.terms:
            builder.source.bars += [
                (column, name) for column in every if column not in own and column != OCCLUDED
            ]


def _take_specs(root: Element) -> dict[str, Element]:
    """Takes the labels out of the meta element; they are kept with their terms."""
    specs = {}
    for labels in root.iterfind("meta//labels"):
        for label in list(labels):
            # A skeleton's points are labels too, which stay as they are.
            if not label.findtext("parent"):
                specs[(label.findtext("name") or "").strip()] = label
                labels.remove(label)
    return specs


def _record(shape: Element, own_names: dict[str, str]) -> Native:
    values = {child.get("name", ""): child.text or "" for child in shape.iterfind("attribute")}
    values = {own_names.get(name, name): value for name, value in values.items()}
    inner = "".join(as_text(child) for child in shape if child.tag != "attribute")
    return {"tag": shape.tag, "xml": shape.attrib, "attributes": values, "inner": inner}


def _defaults(spec: Element, own_names: dict[str, str]) -> dict[str, str]:
    """By attribute, the value that a new shape with this label gets."""
    defaults = {}
    for name, attribute in attributes_of(spec):
        default = (attribute.findtext("default_value") or "").strip()
        if name and name != ESTIMATED and default and kind_of(attribute) != "text":
            defaults[own_names.get(name, name)] = default
    return defaults


def _declare_attributes(
    builder: SourceBuilder, spec: Element, own_names: dict[str, str]
) -> set[str]:
    """Declare a label's attributes, and return the names of its columns and groups."""
    columns = set()
    for name, attribute in attributes_of(spec):
        name = own_names.get(name, name)
        kind = kind_of(attribute)
        options = options_of(attribute)
        if not name or name == ESTIMATED:
            continue
        field = builder.fields.named(name)
        field.kind = kind if kind == "choice" else field.kind or kind
        if kind != "text":
            columns.add(field.name)
        if kind == "choice":
            field.options = list(dict.fromkeys([*field.options, *options]))
            columns |= {member_name(field.name, option) for option in options}
    return columns
