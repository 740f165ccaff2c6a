"""Writes COCO. What was imported from it keeps its ids and the fields that we do not use."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from pycocotools import mask as coco_mask

from annotator.formats.coco.reader import CHOICES
from annotator.formats.shared import shapes
from annotator.formats.shared.export_job import ExportJob, RowValues, unique_ids, yes_places
from annotator.formats.shared.own_fields import (
    ESTIMATED,
    ITEM_ID,
    NO_DEFAULTS,
    UNLABELLED,
    WHOLE_IMAGE,
)
from annotator.labels.kinds import TAGS
from annotator.labels.natives import RESHAPED, Native, compact, native
from annotator.labels.records import NO, YES
from annotator.labels.tables import NONE, Terms
from annotator.labels.views.outgoing.matrix import Matrix


def _record(terms: Terms, row: int, key: str) -> Native:
    kept = native(terms.extra[row], "coco")
    record = dict(kept.get(key) or {"id": None, "supercategory": ""})
    if kept.get("as") != terms.name[row] or key not in kept:
        record["name"] = terms.name[row]
    return record


def _terms_with(matrix: Matrix, key: str) -> list[int]:
    extras = matrix.labels.terms(matrix.what).extra
    return [term for term in matrix.keys.tolist() if key in native(extras[term], "coco")]


def _assign_ids(records: Iterable[Native]) -> list[Native]:
    records = list(records)
    for record, id in zip(records, unique_ids(r.get("id") for r in records), strict=True):
        record["id"] = id
    return records


class _CocoWriter:
    def __init__(self, export: ExportJob) -> None:
        self.export = export
        labels = export.labels
        matrix = export.attributes
        exact = matrix.kind != "probabilities"
        # Annotations without a shape would trip up the programs that read objects.
        all_tags = export.matrix.what is TAGS or export.flag or not export.has_boxes
        self.labelled = {
            "attributes": _terms_with(matrix, "label") if exact else [],
            "tags": export.tags.keys.tolist() if all_tags else _terms_with(export.tags, "label"),
        }
        """The terms that are written as annotations without a shape."""
        self.listed: dict[int, Native] = {}
        if exact and _terms_with(matrix, "listed"):
            elsewhere = export.named_options.union(self.labelled["attributes"])
            terms = [term for term in matrix.keys.tolist() if term not in elsewhere]
            self.listed = {term: _record(labels.attributes, term, "listed") for term in terms}
            _assign_ids(self.listed.values())
        yeses_only = [*self.listed, *self.labelled["attributes"]]
        self.values = RowValues(export, matrix, set(yeses_only))
        self._kept = export.term_records("coco")
        records = {
            ("categories", row): _record(labels.categories, row, "category")
            for row in labels.categories.live()
        }
        named = {record["name"]: record for record in records.values()}
        for sheet in (matrix, export.tags):
            for term in self.labelled[sheet.what]:
                record = _record(labels.terms(sheet.what), term, "label")
                records[sheet.what, term] = named.setdefault(record["name"], record)
        self.categories = records
        self._unlabelled = {"id": None, "name": UNLABELLED, "supercategory": ""}
        _assign_ids([*self._distinct_categories(), self._unlabelled])

        for sheet, terms in ((matrix, yeses_only), (export.tags, self.labelled["tags"])):
            is_listed = np.isin(sheet.keys, terms)
            cells = sheet.values[:, is_listed]
            noes = (cells == NO) & sheet.answered[:, is_listed]
            export.lose(noes.sum(), "no", "left out, as only yeses are listed")
            if (cells == NO).any():
                fate = "not told from noes, as only yeses are listed"
                export.lose(np.isnan(cells).sum(), "open cell", fate)
        others = ~np.isin(export.tags.keys, self.labelled["tags"])
        export.lose((export.tags.values[:, others] == YES).sum(), "tag")

    def _distinct_categories(self) -> list[Native]:
        return list({id(record): record for record in self.categories.values()}.values())

    def document(self) -> Iterator[str]:
        """The JSON text in pieces, so that a large document is never in memory whole."""
        export = self.export
        images = []
        notes = []
        unseen = 0
        for image, tag_row, places in export.by_image():
            kept = native(export.labels.images.extra[image], "coco")
            images.append(record := export.image_record(image, "file_name", kept))
            notes += [
                (record, place, note) for place, note in self._annotations_on(tag_row, places, kept)
            ]
            unseen += not places and not kept
        _assign_ids(images)
        for record, _, note in notes:
            note["image_id"] = record["id"]
        _assign_ids(note for _, _, note in notes)
        if export.matrix.what.has_items:
            export.lose(unseen, "image", "with no item listed, which a detector takes for empty")
        head: Native = {"info": {}, "licenses": []} | export.header("coco") | {"images": images}
        yield compact(head)[:-1] + ',"annotations":['
        for index, (_, place, note) in enumerate(notes):
            yield "," if index else ""
            yield compact(note if place == NONE else self._annotation(place, dict(note)))
        tail: Native = {"categories": self._distinct_categories()}
        if export.has_only_noes:
            tail[NO_DEFAULTS] = True
        if groups := self.values.groups:
            tail[CHOICES] = {name: list(options.values()) for name, options in groups.items()}
        if self.listed:
            tail["attributes"] = list(self.listed.values())
        yield "]," + compact(tail)[1:]

    def _annotations_on(
        self, tag_row: int, places: list[int], kept: Native
    ) -> Iterator[tuple[int, Native]]:
        """An image's annotations, each with its item's place or NONE."""
        export = self.export
        items = self.export.labels.items
        old = {note.get("category_id"): note for note in kept.get("labels", [])}
        sheets = [(export.tags, tag_row)]
        for place in places:
            item = export.attributes.rows[place]
            if not items.box(item) and self.labelled["attributes"]:
                sheets.append((export.attributes, place))
                if export.categories[place] == NONE and not self.values.terms:
                    continue
            record = native(items.extra[item], "coco")
            if "id" not in record and items.id[item].isdecimal():
                record["id"] = int(items.id[item])
            yield place, record
        for sheet, row in sheets:
            for index in yes_places(sheet, row, self.labelled[sheet.what]):
                category = self.categories[sheet.what, sheet.keys[index]]
                note = old.get(category["id"], {}) | {"category_id": category["id"]}
                if sheet.kind == "probabilities":
                    note["score"] = round(float(sheet.values[row, index]), 6)
                if export.sources and not sheet.answered[row, index]:
                    note[ESTIMATED] = [category["name"]]
                yield NONE, note
        yield from ((NONE, note) for note in kept.get("others", []))

    def _annotation(self, place: int, note: Native) -> Native:
        export = self.export
        items = self.export.labels.items
        matrix = self.export.attributes
        item = matrix.rows[place]
        key = "categories", export.categories[place]
        note["category_id"] = self.categories.setdefault(key, self._unlabelled)["id"]
        if items.id[item] != str(note["id"]):
            note[ITEM_ID] = items.id[item]
        size = export.size_of(items.image[item])
        box = items.box(item)
        if native(items.extra[item], RESHAPED):
            note.pop("area", None)
            note.pop("segmentation", None)
        if not box:
            note[WHOLE_IMAGE] = True
        note["bbox"] = box or (0, 0, *size)
        area = note["bbox"][2] * note["bbox"][3]
        if items.shape[item] and box:
            area = self._outline(note, items.shape[item], size) or area
        # The area that the source gave is right unless the box has been edited since.
        note = {"area": area, "iscrowd": 0, "segmentation": []} | note
        if not note["segmentation"] and not 0 <= (note["area"] or 0) <= area * 1.01:
            note["area"] = area
        fields = (note.get("attributes") or {}) | self.values.of(place)
        estimated = self.values.estimated(place)
        for name, term in self.values.terms.items():
            if isinstance(fields.get(name), bool) and "spelt" in self._kept[term]:
                fields[name] = self._kept[term]["spelt"][fields[name]]
        if fields:
            note["attributes"] = fields
        if self.listed:
            yes = yes_places(matrix, place, list(self.listed))
            note["attribute_ids"] = [self.listed[matrix.keys[i]]["id"] for i in yes]
            guessed = [i for i in yes if export.sources and not matrix.answered[place, i]]
            estimated += list(export.labels.attributes.name[matrix.keys[guessed]])
        return note | {ESTIMATED: estimated} if export.sources else note

    def _outline(self, note: Native, shape: str, size: tuple[int, int]) -> float:
        """Sets the segmentation. Returns its area if the note has none."""
        fields = json.loads(shape)
        kind = fields.pop("type")
        if kind == "polygon":
            note["segmentation"] = fields["parts"]
            rings = (np.reshape(part, (-1, 2)).T for part in fields["parts"] if "area" not in note)
            return sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in rings)
        if kind == "mask" and "area" in note and "box" not in fields:
            note["segmentation"] = fields
        elif kind == "mask" and all(size):
            mask = shapes.mask_of(shape, *size)
            runs = coco_mask.encode(np.asfortranarray(mask, np.uint8))
            note["segmentation"] = runs | {"counts": runs["counts"].decode()}
            return int(mask.sum())
        else:
            self.export.lose(1, "outline", "(lines, points) given only as boxes")
        return 0


def write_coco(path: Path, export: ExportJob) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(_CocoWriter(export).document())
