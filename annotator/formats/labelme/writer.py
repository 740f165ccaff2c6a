"""Writes labelme files, which X-AnyLabeling reads too."""

import base64
import io
import json
import re
from itertools import compress
from pathlib import Path

import numpy as np
from PIL import Image

from annotator.common.pages import as_file_name
from annotator.formats.files.image_finder import parts_of
from annotator.formats.labelme.reader import IMAGE, IS_FLAG, NOT_TAGS, WITHIN, geometry
from annotator.formats.shared.export_job import ExportJob, RowValues
from annotator.formats.shared.own_fields import (
    ESTIMATED,
    ESTIMATED_TAGS,
    ITEM_ID,
    NO_DEFAULTS,
    UNLABELLED,
    WHOLE_IMAGE,
)
from annotator.labels.natives import RESHAPED, Native, native
from annotator.labels.records import YES
from annotator.labels.tables import NONE

BLANK: Native = {"version": "5.5.0", "flags": {}, "shapes": [], "imagePath": "", "imageData": None}


class _LabelmeWriter:
    def __init__(self, export: ExportJob) -> None:
        export.refuse_probabilities("labelme")
        self.export = export
        self.labels = export.labels
        self.kept = export.term_records("labelme")
        flags = {t for t, kept in self.kept.items() if "within" not in kept or not export.has_boxes}
        self.values = RowValues(export, export.attributes, ungrouped=flags - export.named_options)
        tags = self.labels.tags
        images = self.labels.images.extra[export.tags.rows]
        has_lists = any("tags" in native(extra, "labelme").get("image", {}) for extra in images)
        every = export.tags.keys.tolist()
        listed = {
            tag
            for tag in every
            if not export.has_boxes
            or (has_lists and IS_FLAG not in native(tags.extra[tag], "labelme"))
        }
        self.flag_tags = RowValues(export, export.tags, leave=listed)
        self.listed_tags = RowValues(export, export.tags, leave=set(every) - listed)
        self.looks_untouched = export.has_only_noes or any(
            not (export.attributes.values[:, list(options)[1:]] == YES).any()
            for options in self.values.groups.values()
        )
        """Whether some field has only the value that the tools give a new shape."""

    def document(self, image: int, tag_row: int, places: list[int], kept: Native) -> Native:
        """An image's file. `kept` is what was kept of the one that it was imported from."""
        export = self.export
        name = self.labels.images.name[image]
        width, height = export.size_of(image)
        top = BLANK | kept.get("image", {}) | {"imageHeight": height, "imageWidth": width}
        if self.looks_untouched:
            top[NO_DEFAULTS] = True
        top |= self._tag_lists(tag_row)
        values = self.flag_tags
        row = tag_row
        extra = {}
        if export.has_boxes:
            top["shapes"] = [self._shape(place, f"{name}#{k}") for k, place in enumerate(places)]
        elif places:
            values = self.values
            row = places[0]
            id = self.labels.items.id[export.attributes.rows[row]]
            export.lose(len(places) - 1, "further item", "on the same image left out")
            extra = {
                "category": export.category_names[row],
                ITEM_ID: id if id != name else "",
            }
        top["flags"] = top["flags"] or {}
        for field, value in values.of(row).items():
            # labelme refuses a flag that is not true or false.
            within = WITHIN if field in values.groups and export.by_field else "flags"
            top[within] = (top.get(within) or {}) | {field: value}
        top |= {key: value for key, value in extra.items() if value}
        return top | ({ESTIMATED: values.estimated(row)} if export.sources else {})

    def _tag_lists(self, row: int) -> Native:
        said = self.listed_tags.of(row)
        lists = {
            "tags": [name for name, is_yes in said.items() if is_yes],
            NOT_TAGS: [name for name, is_yes in said.items() if not is_yes],
            ESTIMATED_TAGS: self.listed_tags.estimated(row),
        }
        return {key: names for key, names in lists.items() if names}

    def schema(self) -> Native:
        """X-AnyLabeling's `attributes.json`: by label, the options of the choices that apply."""
        options = {name: list(members.values()) for name, members in self.values.groups.items()}
        for name, term in self.values.terms.items():
            if name not in options and self.kept[term].get("within") and "spelt" in self.kept[term]:
                options[name] = self.kept[term]["spelt"][::-1]
        kinds = self.labels.categories.live()
        terms = [self.values.terms[name] for name in options]
        barred = self.labels.rule_set.barred(kinds, np.array(terms, np.int64))
        schema = {
            name: dict(compress(options.items(), ~bars))
            for name, bars in zip(self.labels.categories.name[kinds], barred, strict=True)
        }
        return schema or {UNLABELLED: options} if options else {}

    def _shape(self, place: int, usual_id: str) -> Native:
        items = self.labels.items
        item = self.export.attributes.rows[place]
        shape = native(items.extra[item], "labelme")
        category = self.export.categories[place]
        is_new = not shape or shape.get(WHOLE_IMAGE) or native(items.extra[item], RESHAPED)
        if is_new or geometry(shape)[0] != items.box(item):
            shape = {"group_id": None, "description": ""} | shape | {"mask": None}
            shape |= self._points(item)
        shape["label"] = UNLABELLED if category == NONE else self.labels.categories.name[category]
        shape["flags"] = shape.get("flags") or {}
        for name, value in self.values.of(place).items():
            kept = self.kept[self.values.terms[name]]
            within = kept.get("within", WITHIN if name in self.values.groups else "flags")
            spelt = kept["spelt"][value] if "spelt" in kept and within == WITHIN else value
            shape[within] = (shape.get(within) or {}) | {name: spelt}
        # A marked export may come back corrected, with its boxes moved.
        if self.export.sources or items.id[item] != usual_id:
            shape[ITEM_ID] = items.id[item]
        return shape | ({ESTIMATED: self.values.estimated(place)} if self.export.sources else {})

    def _points(self, item: int) -> Native:
        kind, outline = self.export.simple_outline(item)
        if kind == "mask":
            mask, left, top = outline
            Image.fromarray(mask.astype(np.uint8)).save(png := io.BytesIO(), "PNG")
            corners = [[left, top], [left + mask.shape[1] - 1, top + mask.shape[0] - 1]]
            encoded = base64.b64encode(png.getvalue()).decode()
            return {"shape_type": "mask", "points": corners, "mask": encoded}
        shape_type = {"line": "linestrip", "box": "rectangle"}.get(kind, kind)
        whole = {} if self.labels.items.box(item) else {WHOLE_IMAGE: True}
        return {"shape_type": shape_type, "points": outline} | whole


def _inside(name: str) -> Path:
    """A name from a file as a path that stays in its folder, on any system."""
    parts = (re.sub(r'[<>:"|?*\0-\x1f]', "_", part) for part in parts_of(name))
    return Path(*(part for part in parts if part.strip(". ")))


def write_labelme(path: Path, export: ExportJob) -> None:
    """Write a folder that labelme can open, with copies of the images; or one image's file."""
    writer = _LabelmeWriter(export)
    taken = {"attributes.json"}
    single = export.path.suffix.lower() == ".json" and len(export.tags.rows) == 1
    folder, final = (path.parent, export.path.parent) if single else (path, export.path)
    folder.mkdir(exist_ok=True)
    if not single and (schema := writer.schema()):
        (folder / "attributes.json").write_text(json.dumps(schema, indent=2), "utf-8")

    def unused(place: Path) -> Path:
        while place.as_posix().casefold() in taken:
            place = place.with_stem(place.stem + "_")
        taken.add(place.as_posix().casefold())
        return place

    for image, tag_row, places in export.by_image():
        kept = native(export.labels.images.extra[image], "labelme")
        document = writer.document(image, tag_row, places, kept)
        source = export.file_of(image)
        name = _inside(as_file_name(export.labels.images.name[image]))
        name = name if name.name else Path("image")
        usual = _inside(kept["file"]) if kept else name.with_suffix(".json")
        target = unused(Path(path.name) if single else usual)
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        # labelme pairs a picture with the file of the same stem.
        is_usual = single or target == usual
        copy = target.with_name(name.name) if is_usual else target.with_suffix(name.suffix)
        embedded = source.suffix.lower() == ".json"
        picture = source
        if source.is_file() and not embedded and (final / copy).resolve() != source.resolve():
            copy = unused(copy)
            export.copy_picture(image, picture := folder / copy)
        if embedded and source.is_file():
            document["imageData"] = json.loads(source.read_bytes()).get("imageData")
        elif document["imageData"] and source.is_file():
            document["imageData"] = base64.b64encode(picture.read_bytes()).decode()
        else:
            document["imageData"] = None
        export.lose(not source.is_file(), "missing image", "not copied")
        document["imagePath"] = copy.name
        if copy.as_posix() != export.labels.images.name[image]:
            document[IMAGE] = export.labels.images.name[image]
        (folder / target).write_text(json.dumps(document, indent=2, ensure_ascii=False), "utf-8")
