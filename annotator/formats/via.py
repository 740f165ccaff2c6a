"""The VGG Image Annotator's projects, and its JSON and CSV exports."""

import json
from itertools import chain

from annotator.common.arrays import Box
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder, file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader
from annotator.formats.shared.named_values import NamedValues
from annotator.formats.shared.source import Entry, ImageNote
from annotator.labels.natives import Native
from annotator.labels.tables import folded

CATEGORY_FIELDS = ("category", "class", "label", "object", "type", "name")
CHOICE_TYPES = ("radio", "dropdown", "image")


def is_via(file: ParsedFile) -> bool:
    if file.table is not None:
        return file.table.find("region_shape_attributes") is not None
    document = file.json
    first = next(iter(document.values()), None) if isinstance(document, dict) else None
    return isinstance(first, dict) and (
        "_via_img_metadata" in document or {"filename", "regions"} <= first.keys()
    )


def _read_file(builder: SourceBuilder, file: ParsedFile) -> None:
    builder.source.has_defaults = "by column"
    document = file.json if file.table is None else _table_as_document(builder, file.table)
    files = []
    for record in (document.get("_via_img_metadata", document) or {}).values():
        regions = record.get("regions") or []
        files.append((record, list(regions.values()) if isinstance(regions, dict) else regions))
    keys = (
        key for _, regions in files for r in regions for key in r.get("region_attributes") or {}
    )
    named = {folded(key): key for key in keys}
    category = next((named[name] for name in CATEGORY_FIELDS if name in named), "")
    specs = document.get("_via_attributes") or {}
    region_specs, file_specs = (specs.get(kind) or {} for kind in ("region", "file"))
    titles = region_specs.pop(category, {}).get("options") or {}
    _declare(builder.fields, region_specs)
    _declare(builder.flags, file_specs)
    for record, regions in files:
        _describe(record.get("file_attributes") or {}, file_specs)
        name, picture = builder.located(record["filename"])
        builder.place = f"image “{name}”"
        if name not in builder.source.images:
            whole = builder.image(name, ImageNote(file=picture))
            builder.flags.add(whole, record.get("file_attributes"))
        for region in regions:
            if given := region.get("shape_attributes"):
                values = region.get("region_attributes") or {}
                box, shape = _geometry(given)
                label = values.pop(category, None) or ""
                is_ticks = isinstance(label, dict)
                label = ", ".join(label) if is_ticks else str(titles.get(label) or label).strip()
                _describe(values, region_specs)
                entry = builder.item(Entry("", name, box, label, native=values, shape=shape))
                builder.fields.add(entry, values)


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
    titles = {key: str(text).strip() or key for key, text in options.items()}
    # An image option's description is its picture's address.
    are_distinct = len(set(map(folded, titles.values()))) == len(titles)
    return titles if are_distinct and spec.get("type") != "image" else {key: key for key in options}


def _describe(values: Native, specs: Native) -> None:
    """Replace the options' ids by their names."""
    for name in values.keys() & specs.keys():
        titles = _titles(specs[name])
        if isinstance(value := values[name], dict):
            values[name] = {titles.get(key, key): tick for key, tick in value.items()}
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
            default = next(iter(spec.get("default_options") or ()), "")
            field.default = str(titles.get(default, default))


def _geometry(given: Native) -> tuple[Box, str]:
    kind = given["name"]
    if kind == "rect":
        x, y, width, height = shapes.numbers(given[key] for key in ("x", "y", "width", "height"))
        return shapes.box_around([x, y, x + width, y + height]), ""
    if kind == "point":
        return shapes.outline("points", [given["cx"], given["cy"]])
    if kind in ("circle", "ellipse"):
        radii = (given["r"],) * 2 if kind == "circle" else (given["rx"], given["ry"])
        return shapes.ellipse(given["cx"], given["cy"], *radii, given.get("theta") or 0)
    flat = chain(*zip(given["all_points_x"], given["all_points_y"], strict=True))
    return shapes.outline("polygon" if kind == "polygon" else "line", flat)


VIA = Format(
    "via",
    "VIA",
    Reader(file_by_file(_read_file), is_via, FolderLayout(".json", precedence=3)),
    text_fields="record",
)
