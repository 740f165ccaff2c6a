"""Writes CVAT for images 1.1, with a spec for every label and attribute that it uses."""

import json
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from defusedxml.ElementTree import fromstring

from annotator.formats.cvat.reader import OCCLUDED, OUTLINES, geometry
from annotator.formats.cvat.specs import (
    as_raw_labels,
    attribute_named,
    options_of,
    qualified,
    yes_and_no,
)
from annotator.formats.shared import shapes
from annotator.formats.shared.export_job import WITHOUT_SPLIT, ExportJob, RowValues, unique_ids
from annotator.formats.shared.own_fields import ESTIMATED, NO_DEFAULTS, UNLABELLED
from annotator.labels.masks import run_lengths
from annotator.labels.natives import RESHAPED, native
from annotator.labels.records import NO
from annotator.labels.tables import NONE, Terms
from annotator.labels.views.outgoing.matrix import Matrix

NOT_GEOMETRY = ("label", "source", OCCLUDED, "z_order", "group_id")


def _child(parent: Element, tag: str, text: str | None = None) -> Element:
    child = parent.find(tag)
    child = SubElement(parent, tag) if child is None else child
    child.text = child.text if text is None else text
    return child


def _text(value: float) -> str:
    return f"{value:.15g}"


class _CvatWriter:
    def __init__(self, export: ExportJob) -> None:
        self.export = export
        self.labels = export.labels
        matrix = export.attributes
        self.kept = {
            t: native(self.labels.attributes.extra[t], "cvat") for t in matrix.keys.tolist()
        }
        self.as_tags = [
            t for t, k in self.kept.items() if "label" in k and matrix.kind != "probabilities"
        ]
        self.values = RowValues(export, matrix, self.as_tags)
        self.shaped = not np.isnan(self.labels.items.x[matrix.rows]).all()
        self.specs: dict[str, Element] = {}
        self._declared: set[tuple[str, str]] = set()
        for row in self.labels.categories.live():
            self._spec(self.labels.categories, row)
        for sheet, terms in ((export.tags, export.tags.keys), (matrix, self.as_tags)):
            for term in terms:
                self._spec(self.labels.terms(sheet.what), term, "tag")
            noes = sheet.answered & (sheet.values == NO) & np.isin(sheet.keys, terms)
            export.lose(noes.sum(), "no", "for tags left out, as only yeses are listed")

    def _spec(self, terms: Terms, row: int, kind: str = "any") -> Element:
        name = UNLABELLED if row == NONE else terms.name[row]
        if name not in self.specs:
            kept = "" if row == NONE else native(terms.extra[row], "cvat").get("label")
            spec = self.specs[name] = fromstring(
                kept or f"<label><name/><type>{kind}</type></label>"
            )
            _child(spec, "name", name)
        return self.specs[name]

    def root(self) -> Element:
        root = Element("annotations")
        export = self.export
        images = self.labels.images
        _child(root, "version", "1.1")
        plain = "<meta><task><mode>annotation</mode><overlap>0</overlap><labels/></task></meta>"
        root.append(meta := fromstring(export.header("cvat").get("meta") or plain))
        _child(meta, NO_DEFAULTS)
        layout = list(export.by_image())
        kept = [native(images.extra[image], "cvat") for image, _, _ in layout]
        wanted = (
            int(k["image"]["id"]) if k.get("image", {}).get("id", "").isdecimal() else None
            for k in kept
        )
        for (image, tagged, places), old, id in zip(
            layout, kept, unique_ids([-1, *wanted])[1:], strict=True
        ):
            width, height = export.size_of(image)
            export.lose(not width, "missing image", "given the size 0")
            given = {"id": str(id), "name": images.name[image]} | old.get("image", {})
            given["name"] = export.spelling(image, given["name"])
            element = SubElement(root, "image", given, width=str(width), height=str(height))
            splits = self.labels.items.split[export.attributes.rows[places]]
            export.lose(((splits != "") & (splits != given.get("subset"))).sum(), *WITHOUT_SPLIT)
            for place in places:
                self._item(element, place, old)
            self._tags(element, export.tags, tagged, export.tags.keys, old)
        owner = next(iter(meta.iterfind("*[labels]")), None)
        labels = _child(_child(meta, "task") if owner is None else owner, "labels")
        labels[:0] = self.specs.values()
        return root

    def _tags(
        self, image: Element, sheet: Matrix, row: int, terms: Any, kept: dict[str, Any]
    ) -> None:
        old = {record["xml"].get("label"): record for record in kept.get("tags", [])}
        for index in np.flatnonzero((sheet.values[row] >= 0.5) & np.isin(sheet.keys, terms)):
            name = self.labels.terms(sheet.what).name[sheet.keys[index]]
            record = old.get(name, {"xml": {"source": "manual"}, "attributes": {}})
            element = SubElement(image, "tag", record["xml"], label=name)
            guessed = self.export.sources and not sheet.answered[row, index]
            for key, text in (
                record["attributes"] | ({ESTIMATED: name} if guessed else {})
            ).items():
                SubElement(element, "attribute", name=key).text = text
                self._declare(name, key, text)

    def _item(self, image: Element, place: int, kept: dict[str, Any]) -> None:
        items = self.labels.items
        matrix = self.export.attributes
        item = matrix.rows[place]
        record = native(items.extra[item], "cvat")
        if record and native(items.extra[item], RESHAPED):
            kept_xml = {key: text for key, text in record["xml"].items() if key in NOT_GEOMETRY}
            record = {"xml": kept_xml, "attributes": record["attributes"]}
        category = self.export.categories[place]
        if not items.box(item):
            self._tags(image, matrix, place, self.as_tags, kept)
            if category == NONE and not self.values.terms:
                return
        label = _child(self._spec(self.labels.categories, category), "name").text or ""
        element = self._shape(item, record)
        element.set("label", "" if category == NONE and element.get("label") == "" else label)
        image.append(element)
        barred = (
            self.labels.rule_set.barred(np.array([category]), matrix.keys)[0]
            & ~matrix.answered[place]
        )
        hidden = {name for index, name in self.values.singles.items() if barred[index]}
        fields = {k: v for k, v in self.values.of(place).items() if k not in hidden}
        if (
            self.kept.get(self.values.terms.get(OCCLUDED, NONE), {}).get("built in")
            and element.tag != "tag"
            and (OCCLUDED in fields or OCCLUDED in element.attrib)
        ):
            element.set(OCCLUDED, str(int(fields.pop(OCCLUDED, 0) >= 0.5)))
        elif element.tag != "tag" and isinstance(fields.get(OCCLUDED), bool):
            element.set(OCCLUDED, str(int(fields[OCCLUDED])))
        if element.tag == "tag":
            # Its spec must have attributes even while all are open, or it would pass for a flag.
            for name in self.values.singles.values():
                self._declare(label, name, 0.0 if matrix.kind == "probabilities" else False)
            for name, options in self.values.groups.items():
                self._declare(label, name, next(iter(options.values())))
        if estimated := self.values.estimated(place):
            fields[ESTIMATED] = "\n".join(estimated)
        for name, value in (record.get("attributes", {}) | fields).items():
            plain = name.removesuffix(qualified("", label))
            spec = attribute_named(self.specs[label], plain)
            if spec is None or plain == name:
                self._declare(label, name, value)
                spec = attribute_named(self.specs[label], name)
                plain = name
            spelt = (spec is not None and yes_and_no(spec)) or ("false", "true")
            text = spelt[value] if isinstance(value, bool) else value
            SubElement(element, "attribute", name=plain).text = str(text)
        element.extend(
            fromstring(f"<x>{record.get('inner', '')}</x>") if record.get("inner") else ()
        )

    def _shape(self, item: int, record: dict[str, Any]) -> Element:
        items = self.labels.items
        box = items.box(item)
        shape = items.shape[item]
        size = self.export.size_of(items.image[item])
        if "tag" in record and (
            not box
            if record["tag"] == "tag"
            else geometry(record["tag"], record["xml"], record["inner"])[0] == box
        ):
            return Element(record["tag"], record["xml"])
        if not box and not self.shaped:
            return Element("tag", source="manual")
        self.export.lose(not box, "whole-image item", "given a box around the image")
        given = {"source": "manual", OCCLUDED: "0", "z_order": "0"} | record.get("xml", {})
        fields = json.loads(shape) if shape and box else {}
        if len(fields.get("parts", ())) == 1:
            tag = next(tag for tag, kind in OUTLINES.items() if kind == fields["type"])
            pairs = np.reshape(fields["parts"][0], (-1, 2))
            return Element(tag, given, points=";".join(f"{_text(x)},{_text(y)}" for x, y in pairs))
        if fields and all(size):
            self.export.lose("parts" in fields, "polygon", "of several parts given as masks")
            mask, left, top = shapes.cropped(shapes.mask_of(shape, *size))
            place = zip(
                ("left", "top", "height", "width"), map(str, (left, top, *mask.shape)), strict=True
            )
            return Element(
                "mask", given | dict(place), rle=", ".join(map(str, run_lengths(mask.ravel())))
            )
        self.export.lose(bool(fields), "outline", "on missing images given only as boxes")
        x, y, width, height = box or (0, 0, *size)
        corners = zip(
            ("xtl", "ytl", "xbr", "ybr"), map(_text, (x, y, x + width, y + height)), strict=True
        )
        return Element("box", given | dict(corners))

    def _declare(self, label: str, name: str, value: Any) -> None:
        """Makes the label's spec allow for the value."""
        key = label, f"{name}\n{value}" if name in self.values.groups else name
        if key in self._declared:
            return
        self._declared.add(key)
        specs = _child(self.specs[label], "attributes")
        spec = attribute_named(self.specs[label], name)
        kind = "text"
        options = [""]
        if name in self.values.groups:
            kind = "select"
            options = list(self.values.groups[name].values())
        elif isinstance(value, bool):
            kind = "checkbox"
            options = ["false"]
        elif isinstance(value, float):
            kind = "number"
            options = ["0", "1", "0.000001"]
        if spec is None or kind == "number":
            spec = SubElement(specs, "attribute") if spec is None else spec
            texts = name, "False", kind, options[0], "\n".join(options)
            for tag, text in zip(
                ("name", "mutable", "input_type", "default_value", "values"), texts, strict=True
            ):
                _child(spec, tag, text)
        elif kind == "select" and value not in (listed := options_of(spec)):
            _child(spec, "values", "\n".join([*listed, value]))


def write_cvat(path: Path, export: ExportJob) -> None:
    writer = _CvatWriter(export)
    root = writer.root()
    for element in root.iter():
        for text in (element.text or "", *element.attrib.values()):
            export.fit_for_xml(text)
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)
    labels = json.dumps(as_raw_labels(writer.specs.values()), indent=2, ensure_ascii=False)
    path.with_name(f"{path.stem}.labels.json").write_text(labels, "utf-8")
