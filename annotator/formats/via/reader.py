"""Reads VIA's regions, and the attributes of regions and files."""

import json
from itertools import chain

from annotator.common.arrays import Box
from annotator.formats.files.context import Malformed
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.named_values import NamedValues
from annotator.formats.shared.source import Entry, ImageNote
from annotator.formats.via.version_3 import as_version_2, is_version_3
from annotator.labels.natives import Native
from annotator.labels.tables import folded

CATEGORY_FIELDS = ("category", "class", "label", "object", "type", "name", "kind")
CHOICE_TYPES = ("radio", "dropdown", "image")
VERSION_3_TABLE = "# Exported using VGG Image Annotator"


def is_via(file: ParsedFile) -> bool:
    if file.table is not None:
        return file.table.find("region_shape_attributes") is not None
    if file.head.startswith(VERSION_3_TABLE) or is_version_3(file.json):
        return True
    document = file.json if isinstance(file.json, dict) else {}
    first = next(filter(None, document.values()), None)
    is_export = isinstance(first, dict) and {"filename", "regions"} <= first.keys()
    return is_export or "_via_img_metadata" in document


def read_via(builder: SourceBuilder, file: ParsedFile) -> None:
    builder.source.has_defaults = "by column"
    document = _document(builder, file)
    records = list(filter(None, (document.get("_via_img_metadata", document) or {}).values()))
    of_files = [record.get("file_attributes") or {} for record in records]
    regions = [_regions(builder, record) for record in records]
    of_regions = [values for own in regions for _, values in own]
    specs = document.get("_via_attributes") or {}
    region_specs = specs.get("region") or {}
    _name_options(of_regions, region_specs)
    _name_options(of_files, specs.get("file") or {})
    category = _category_field(of_regions)
    region_specs.pop(category, None)
    _declare(builder.fields, region_specs)
    _declare(builder.flags, specs.get("file") or {})
    for record, of_file, own in zip(records, of_files, regions, strict=True):
        name, picture = builder.located(record["filename"])
        builder.place = f"image “{name}”"
        if name not in builder.source.images:
            builder.flags.add(builder.image(name, ImageNote(file=picture)), of_file)
        for given, values in own:
            box, shape = _geometry(given)
            label = values.pop(category, None)
            label = next(iter(_ticked(label)), None) if isinstance(label, dict) else label
            label = "" if label is None else str(label).strip()
            entry = builder.item(Entry("", name, box, label, native=values, shape=shape))
            builder.fields.add(entry, values)


def _document(builder: SourceBuilder, file: ParsedFile) -> Native:
    if file.text:
        raise Malformed("this is a table from VIA 3. Save its project as JSON, and import that")
    if file.table is not None:
        return _table_as_document(builder, file.table)
    return as_version_2(builder, file.json) if is_version_3(file.json) else file.json


def _regions(builder: SourceBuilder, record: Native) -> list[tuple[Native, Native]]:
    """A file's shapes, each with its values. VIA leaves nulls for regions and for coordinates."""
    listed = record.get("regions") or []
    found = []
    for region in filter(None, listed.values() if isinstance(listed, dict) else listed):
        given = region.get("shape_attributes") or {}
        values = region.get("region_attributes") or {}
        points = [*(given.get("all_points_x") or ()), *(given.get("all_points_y") or ())]
        if given and None not in [*given.values(), *points]:
            found.append((given, values))
        elif given or values:
            builder.skip("regions whose place is missing", record["filename"])
    return found


def _ticked(ticks: Native) -> list[str]:
    return [option for option, is_ticked in ticks.items() if is_ticked]


def _category_field(of_regions: list[Native]) -> str:
    """The attribute that names the objects, if any. Checkboxes do only if one at most is ticked."""
    named = {folded(key): key for values in of_regions for key in values}
    for key in (named[name] for name in CATEGORY_FIELDS if name in named):
        given = (values.get(key) for values in of_regions)
        if all(len(_ticked(own)) < 2 for own in given if isinstance(own, dict)):
            return key
    return ""


def _table_as_document(builder: SourceBuilder, table: TextTable) -> Native:
    names = table.texts("filename" if table.find("filename") is not None else "#filename")
    columns = map(table.texts, ("file_attributes", "region_shape_attributes", "region_attributes"))
    files = {}
    for line, name, *texts in zip(table.lines, names, *columns, strict=True):
        builder.place = f"row {line}"
        of_file, shape, values = (json.loads(text or "{}") for text in texts)
        region = {"shape_attributes": shape, "region_attributes": values}
        files[str(line)] = {"filename": name, "file_attributes": of_file, "regions": [region]}
    return files


def _titles(spec: Native) -> dict[str, str]:
    """By id, each option's name: its description, if those tell the options apart."""
    options = spec.get("options") or {}
    titles = {key: str(text or "").strip() or key for key, text in options.items()}
    # An image option's description is its picture's address.
    are_distinct = len(set(map(folded, titles.values()))) == len(titles)
    return titles if are_distinct and spec.get("type") != "image" else {key: key for key in options}


def _name_options(holders: list[Native], specs: Native) -> None:
    """Replace the options' ids by their names, and list the checkboxes that are not ticked."""
    for name in dict.fromkeys(name for values in holders for name in values):
        titles = _titles(specs.get(name) or {})
        given = [values for values in holders if name in values]
        ticks = [values[name] for values in given if isinstance(values[name], dict)]
        options = dict.fromkeys(chain(titles, *ticks))
        for values in given:
            if isinstance(value := values[name], dict):
                values[name] = {titles.get(id, id): bool(value.get(id)) for id in options}
            elif isinstance(value, str):
                values[name] = titles.get(value, value)


def _declare(fields: NamedValues, specs: Native) -> None:
    for name, spec in specs.items():
        if spec.get("type") in ("checkbox", *CHOICE_TYPES):
            field = fields.named(name)
            titles = _titles(spec)
            options = list(titles.values())
            yes_or_no = set(map(folded, options)) in ({"yes", "no"}, {"y", "n"}, {"true", "false"})
            field.kind = "many" if spec["type"] == "checkbox" else "flag" if yes_or_no else "choice"
            field.options = options
            defaults = [titles.get(id, id) for id in _ticked(spec.get("default_options") or {})]
            field.default = next(iter(defaults), "")
            field.default_ticks = set(defaults)


def _geometry(given: Native) -> tuple[Box, str]:
    kind = given["name"]
    if kind == "rect":
        four = shapes.numbers(given[key] for key in ("x", "y", "width", "height"))
        return shapes.from_corner(*four), ""
    if kind == "point":
        return shapes.outline("points", [given["cx"], given["cy"]])
    if kind in ("circle", "ellipse"):
        radii = (given["r"],) * 2 if kind == "circle" else (given["rx"], given["ry"])
        return shapes.ellipse(given["cx"], given["cy"], *radii, given.get("theta") or 0)
    if "all_points_x" not in given:
        raise Malformed(f"VIA has no shape called “{kind}” without points")
    flat = chain(*zip(given["all_points_x"], given["all_points_y"], strict=True))
    return shapes.outline("polygon" if kind == "polygon" else "line", flat)
