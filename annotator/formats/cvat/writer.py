"""Writes CVAT for images 1.1, with a spec for every label and attribute that it uses."""

import json
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from defusedxml.ElementTree import fromstring

from annotator.formats.cvat.reader import BOX_CORNERS, OCCLUDED, OUTLINES, geometry
from annotator.formats.cvat.specs import (
    attribute_named,
    options_of,
    qualified,
    raw_label,
    yes_and_no,
)
from annotator.formats.shared.export_job import (
    WITHOUT_SPLIT,
    ExportJob,
    RowValues,
    unique_ids,
    yes_places,
)
from annotator.formats.shared.own_fields import ESTIMATED, NO_DEFAULTS, UNLABELLED
from annotator.labels.masks import run_lengths
from annotator.labels.natives import RESHAPED, Native, native
from annotator.labels.records import NO
from annotator.labels.tables import NONE, Terms
from annotator.labels.views.outgoing.matrix import Matrix

NOT_GEOMETRY = ("label", "source", OCCLUDED, "z_order", "group_id")
SPEC_TAGS = ("name", "mutable", "input_type", "default_value", "values")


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
        self.kept = export.term_records("cvat")
        self.as_tags = [
            t for t, k in self.kept.items() if "label" in k and matrix.kind != "probabilities"
        ]
        self.values = RowValues(export, matrix, self.as_tags)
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
            self.specs[name] = fromstring(kept or f"<label><name/><type>{kind}</type></label>")
            _child(self.specs[name], "name", name)
        return self.specs[name]

    def root(self) -> Element:
        root = Element("annotations")
        export = self.export
        images = self.labels.images
        _child(root, "version", "1.1")
        plain = "<meta><task><mode>annotation</mode><overlap>0</overlap><labels/></task></meta>"
        root.append(meta := fromstring(export.header("cvat").get("meta") or plain))
        _child(meta, NO_DEFAULTS)
        kept = [native(extra, "cvat") for extra in images.extra[export.tags.rows]]
        old_ids = (record.get("image", {}).get("id", "") for record in kept)
        ids = unique_ids([-1, *(int(id) if id.isdecimal() else None for id in old_ids)])[1:]
        for image, tag_row, places in export.by_image():
            old = kept[tag_row]
            given = export.image_record(image, "name", old)
            given["id"] = ids[tag_row] if given["id"] is None else given["id"]
            element = SubElement(root, "image", {key: str(value) for key, value in given.items()})
            splits = self.labels.items.split[export.attributes.rows[places]]
            export.lose(((splits != "") & (splits != given.get("subset"))).sum(), *WITHOUT_SPLIT)
            for place in places:
                self._item(element, place, old)
            self._tags(element, export.tags, tag_row, export.tags.keys, old)
        owner = meta.find("*[labels]")
        labels = _child(_child(meta, "task") if owner is None else owner, "labels")
        labels[:0] = self.specs.values()
        return root

    def _tags(self, image: Element, sheet: Matrix, row: int, terms: Any, kept: Native) -> None:
        old = {record["xml"].get("label"): record for record in kept.get("tags", [])}
        for index in yes_places(sheet, row, terms):
            name = self.labels.terms(sheet.what).name[sheet.keys[index]]
            record = old.get(name, {"xml": {"source": "manual"}, "attributes": {}})
            element = SubElement(image, "tag", record["xml"], label=name)
            is_marked = self.export.sources and not sheet.answered[row, index]
            mark = {ESTIMATED: name} if is_marked else {}
            for key, text in (record["attributes"] | mark).items():
                SubElement(element, "attribute", name=key).text = text
                self._declare(name, key, text)

    def _item(self, image: Element, place: int, kept: Native) -> None:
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
        barred = self.labels.rule_set.barred(np.array([category]), matrix.keys)[0]
        barred = barred & ~matrix.answered[place]
        hidden = {name for index, name in self.values.singles.items() if barred[index]}
        fields = {k: v for k, v in self.values.of(place).items() if k not in hidden}
        is_built_in = self.kept.get(self.values.terms.get(OCCLUDED, NONE), {}).get("built in")
        if element.tag == "tag":
            # Its spec must have attributes even while all are open, or it would pass for a flag.
            for name in self.values.singles.values():
                self._declare(label, name, 0.0 if matrix.kind == "probabilities" else False)
            for name, options in self.values.groups.items():
                self._declare(label, name, next(iter(options.values())))
        elif is_built_in and (OCCLUDED in fields or OCCLUDED in element.attrib):
            element.set(OCCLUDED, str(int(fields.pop(OCCLUDED, 0) >= 0.5)))
        elif isinstance(fields.get(OCCLUDED), bool):
            element.set(OCCLUDED, str(int(fields[OCCLUDED])))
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
        if record.get("inner"):
            element.extend(fromstring(f"<x>{record['inner']}</x>"))

    def _shape(self, item: int, record: Native) -> Element:
        box = self.labels.items.box(item)
        if "tag" in record and geometry(record["tag"], record["xml"], record["inner"])[0] == box:
            return Element(record["tag"], record["xml"])
        if not box and not self.export.has_boxes:
            return Element("tag", source="manual")
        self.export.lose(not box, "whole-image item", "given a box around the image")
        given = {"source": "manual", OCCLUDED: "0", "z_order": "0"} | record.get("xml", {})
        kind, outline = self.export.simple_outline(item)
        if kind == "box":
            corners = zip(BOX_CORNERS, map(_text, chain(*outline)), strict=True)
            return Element("box", given | dict(corners))
        if kind == "mask":
            mask, left, top = outline
            place = {"left": left, "top": top, "height": len(mask), "width": mask.shape[1]}
            given |= {key: str(value) for key, value in place.items()}
            return Element("mask", given, rle=", ".join(map(str, run_lengths(mask.ravel()))))
        tag = next(tag for tag in OUTLINES if OUTLINES[tag] == kind)
        return Element(tag, given, points=";".join(f"{_text(x)},{_text(y)}" for x, y in outline))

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
            for tag, text in zip(SPEC_TAGS, texts, strict=True):
                _child(spec, tag, text)
        elif kind == "select" and value not in (listed := options_of(spec)):
            _child(spec, "values", "\n".join([*listed, value]))


def write_cvat(path: Path, export: ExportJob) -> None:
    writer = _CvatWriter(export)
    export.write_xml(path, writer.root(), declaration=True)
    labels = json.dumps(list(map(raw_label, writer.specs.values())), indent=2, ensure_ascii=False)
    path.with_name(f"{path.stem}.labels.json").write_text(labels, "utf-8")
