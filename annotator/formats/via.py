"""The VGG Image Annotator's projects, and its JSON and CSV exports."""

import json
from itertools import chain
from typing import Any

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
KINDS: dict[str, Any] = {
    "checkbox": "many",
    "radio": "choice",
    "dropdown": "choice",
    "image": "choice",
}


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
    _read_document(builder, document)


def _read_document(builder: SourceBuilder, document: Native) -> None:
    files = [
        (f, f.get("regions") or [])
        for f in (document.get("_via_img_metadata", document) or {}).values()
    ]
    files = [(f, list(r.values()) if isinstance(r, dict) else r) for f, r in files]
    named = {
        folded(key): key
        for _, regions in files
        for r in regions
        for key in r.get("region_attributes") or {}
    }
    category = next((named[name] for name in CATEGORY_FIELDS if name in named), "")
    specs = document.get("_via_attributes") or {}
    _declare(
        builder.fields, {k: v for k, v in (specs.get("region") or {}).items() if k != category}
    )
    _declare(builder.flags, specs.get("file") or {})
    titles = (specs.get("region") or {}).get(category, {}).get("options") or {}
    for file, regions in files:
        _describe(file.get("file_attributes") or {}, specs.get("file") or {})
        name, picture = builder.located(file["filename"])
        builder.place = f"image “{name}”"
        new = name not in builder.source.images
        whole = builder.image(name, ImageNote(file=picture) if new else None)
        builder.flags.add(whole, file.get("file_attributes") if new else None)
        for region in regions:
            if given := region.get("shape_attributes"):
                values = region.get("region_attributes") or {}
                box, shape = _geometry(given)
                label = values.pop(category, None) or ""
                _describe(values, specs.get("region") or {})
                label = (
                    ", ".join(label)
                    if isinstance(label, dict)
                    else str(titles.get(label) or label).strip()
                )
                builder.fields.add(
                    builder.item(Entry("", name, box, label, native=values, shape=shape)), values
                )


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
    is_usable = spec.get("type") != "image" and len(set(map(folded, titles.values()))) == len(
        titles
    )
    return titles if is_usable else {key: key for key in options}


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
        if spec.get("type") in KINDS:
            field = fields.named(name)
            titles = _titles(spec)
            options = list(titles.values())
            yes_or_no = set(map(folded, options)) in ({"yes", "no"}, {"y", "n"}, {"true", "false"})
            field.kind = "flag" if yes_or_no and spec["type"] != "checkbox" else KINDS[spec["type"]]
            field.options = options
            default = next(iter(spec.get("default_options") or ()), "")
            field.default = str(titles.get(default, default))


def _geometry(given: Native) -> tuple[Box, str]:
    kind = given["name"]
    if kind == "rect":
        x, y, width, height = shapes.numbers(given[key] for key in ("x", "y", "width", "height"))
        return shapes.around([x, y, x + width, y + height]), ""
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
    has_own_text=bool,
)
