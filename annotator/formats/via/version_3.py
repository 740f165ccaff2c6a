"""Restates a project of VIA 3 in the terms of VIA 2."""

from typing import Any

import numpy as np

from annotator.formats.files.context import Malformed
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.labels.natives import Native

ATTRIBUTE_TYPES = {1: "text", 2: "checkbox", 3: "radio", 4: "dropdown", 5: "image"}
IMAGE_FILE = 2
# By a shape's number, its name in VIA 2 and the names of its coordinates.
PLAIN_SHAPES = {
    1: ("point", ("cx", "cy")),
    2: ("rect", ("x", "y", "width", "height")),
    3: ("circle", ("cx", "cy", "r")),
    4: ("ellipse", ("cx", "cy", "rx", "ry")),
}
CHAINS = {5: "polyline", 6: "polyline", 7: "polygon"}
BOX_BY_EXTREMES = 8
CIRCLE_BY_THREE_POINTS = 9


def is_version_3(document: Any) -> bool:
    return isinstance(document, dict) and {"attribute", "file", "metadata"} <= document.keys()


def as_version_2(builder: SourceBuilder, project: Native) -> Native:
    attributes = project["attribute"]
    specs: dict[str, Native] = {"region": {}, "file": {}}
    for attribute in attributes.values():
        kind = "file" if attribute["anchor_id"].endswith("XY0") else "region"
        specs[kind][attribute["aname"]] = {
            "type": ATTRIBUTE_TYPES.get(int(attribute["type"]), "text"),
            "options": attribute.get("options"),
            "default_options": _ticks(attribute.get("default_option_id")),
        }
    records = {}
    for key, file in project["file"].items():
        if int(file.get("type", IMAGE_FILE)) == IMAGE_FILE:
            records[key] = {"filename": file["fname"], "regions": [], "file_attributes": {}}
        else:
            builder.skip("videos and sounds, with their labels", file["fname"])
    for key, label in project["metadata"].items():
        builder.place = f"label “{key}”"
        files = project["view"][str(label["vid"])]["fid_list"]
        if len(files) != 1:
            builder.skip("labels of pairs of pictures", key)
        elif record := records.get(str(files[0])):
            values = _values(builder, attributes, label.get("av") or {})
            if label.get("xy"):
                region = {"shape_attributes": _shape(*label["xy"]), "region_attributes": values}
                record["regions"].append(region)
            else:
                record["file_attributes"] |= values
    return {"_via_img_metadata": records, "_via_attributes": specs}


def _ticks(ids: object) -> dict[str, bool]:
    """Options' ids are joined by commas."""
    return {id: True for id in str("" if ids is None else ids).split(",") if id}


def _values(builder: SourceBuilder, attributes: Native, given: Native) -> Native:
    values = {}
    for id, value in given.items():
        if id not in attributes:
            builder.skip("values of attributes that are not listed", id)
        elif value is not None:
            is_ticks = ATTRIBUTE_TYPES.get(int(attributes[id]["type"])) == "checkbox"
            values[attributes[id]["aname"]] = _ticks(value) if is_ticks else str(value)
    return values


def _shape(kind: int, *flat: Any) -> Native:
    if None in flat:
        return {"name": None}
    if kind in CHAINS:
        return {"name": CHAINS[kind], "all_points_x": flat[::2], "all_points_y": flat[1::2]}
    if kind == BOX_BY_EXTREMES:
        return _shape(2, *shapes.box_around(flat))
    if kind == CIRCLE_BY_THREE_POINTS:
        points = np.reshape(shapes.numbers(flat), (3, 2))
        squares = np.square(points).sum(axis=1)
        centre = np.linalg.solve(2 * (points[1:] - points[0]), squares[1:] - squares[0])
        return _shape(3, *centre, np.linalg.norm(points[0] - centre))
    if kind not in PLAIN_SHAPES:
        raise Malformed(f"VIA has no shape with the number {kind}")
    name, coordinates = PLAIN_SHAPES[kind]
    return {"name": name, **dict(zip(coordinates, flat, strict=True))}
