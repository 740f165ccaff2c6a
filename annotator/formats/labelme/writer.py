"""Writes labelme files, which X-AnyLabeling reads too."""

import base64
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from annotator.formats.files.image_finder import parts_of
from annotator.formats.labelme.reader import IMAGE, WITHIN, geometry
from annotator.formats.shared import shapes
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
from annotator.labels.tables import NONE


class _LabelmeWriter:
    def __init__(self, export: ExportJob) -> None:
        export.refuse_probabilities("labelme")
        self.export = export
        self.labels = export.labels
        matrix = export.attributes
        self.kept = {
            t: native(self.labels.attributes.extra[t], "labelme") for t in matrix.keys.tolist()
        }
        self.shaped = not np.isnan(self.labels.items.x[matrix.rows]).all()
        flags = {t for t, kept in self.kept.items() if "within" not in kept or not self.shaped}
        self.values = RowValues(export, matrix, ungrouped=flags - export.named_options)
        self.tags = RowValues(export, export.tags)

    def documents(self) -> Iterator[tuple[int, Native, Native]]:
        """Each image, what was kept of its file, and its new one."""
        items = self.labels.items
        rows = self.export.attributes.rows
        for image, tagged, places in self.export.by_image():
            kept = native(self.labels.images.extra[image], "labelme")
            width, height = self.export.size_of(image)
            document: Native = {
                "version": "5.5.0",
                "flags": {},
                "shapes": [],
                "imagePath": "",
                "imageData": None,
            }
            top: Native = (
                document | kept.get("image", {}) | {"imageHeight": height, "imageWidth": width}
            )
            if self.export.has_only_noes:
                top[NO_DEFAULTS] = True
            values = self.tags
            row = tagged
            name = self.labels.images.name[image]
            if self.shaped:
                top["shapes"] = [
                    self._shape(place, f"{name}#{k}") for k, place in enumerate(places)
                ]
            elif places:
                item = rows[places[0]]
                values = self.values
                row = places[0]
                self.export.lose(len(places) - 1, "further item", "on the same image left out")
                extra = {
                    "tags": self.tags.of(tagged),
                    "category": self.export.category_names[row],
                }
                extra[ITEM_ID] = items.id[item] if items.id[item] != name else ""
                extra[ESTIMATED_TAGS] = self.tags.estimated(tagged)
                top |= {key: value for key, value in extra.items() if value}
            top["flags"] = top["flags"] or {}
            for field, value in values.of(row).items():
                # labelme refuses a flag that is not true or false.
                within = WITHIN if field in values.groups and self.export.by_field else "flags"
                top[within] = (top.get(within) or {}) | {field: value}
            yield (
                image,
                kept,
                top | ({ESTIMATED: values.estimated(row)} if self.export.sources else {}),
            )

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
            name: {
                key: value
                for (key, value), bar in zip(options.items(), bars, strict=True)
                if not bar
            }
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
            shape = (
                {"group_id": None, "description": ""} | shape | {"mask": None} | self._points(item)
            )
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
        items = self.labels.items
        box = items.box(item)
        size = self.export.size_of(items.image[item])
        fields = json.loads(items.shape[item]) if items.shape[item] and box else {}
        if len(fields.get("parts", ())) == 1:
            kind = {"polygon": "polygon", "line": "linestrip", "points": "points"}[fields["type"]]
            return {"shape_type": kind, "points": np.reshape(fields["parts"][0], (-1, 2)).tolist()}
        if fields and all(size):
            self.export.lose("parts" in fields, "polygon", "of several parts given as masks")
            mask, left, top = shapes.cropped(shapes.mask_of(items.shape[item], *size))
            png = io.BytesIO()
            Image.fromarray(mask.astype(np.uint8)).save(png, "PNG")
            corners = [[left, top], [left + mask.shape[1] - 1, top + mask.shape[0] - 1]]
            return {
                "shape_type": "mask",
                "points": corners,
                "mask": base64.b64encode(png.getvalue()).decode(),
            }
        self.export.lose(bool(fields), "outline", "on missing images given only as boxes")
        x, y, width, height = box or (0, 0, *size)
        return {"shape_type": "rectangle", "points": [[x, y], [x + width, y + height]]} | (
            {} if box else {WHOLE_IMAGE: True}
        )


def _inside(name: str) -> Path:
    """A name from a file as a path that stays in its folder, on any system."""
    parts = (re.sub(r'[<>:"|?*\0-\x1f]', "_", part) for part in parts_of(name))
    return Path(*(part for part in parts if part.strip(". ")))


def write_labelme(path: Path, export: ExportJob) -> None:
    """Write a folder that labelme can open, with copies of the images; or one image's file."""
    writer = _LabelmeWriter(export)
    taken = {"attributes.json"}
    documents = list(writer.documents())
    single = export.path.suffix.lower() == ".json" and len(documents) == 1
    folder, final = (path.parent, export.path.parent) if single else (path, export.path)
    folder.mkdir(exist_ok=True)
    if not single and (schema := writer.schema()):
        (folder / "attributes.json").write_text(json.dumps(schema, indent=2), "utf-8")

    def unused(place: Path) -> Path:
        while place.as_posix().casefold() in taken:
            place = place.with_stem(place.stem + "_")
        taken.add(place.as_posix().casefold())
        return place

    for image, kept, document in documents:
        source = export.file_of(image)
        name = _inside(export.labels.images.name[image])
        name = name if name.name else Path("image")
        usual = _inside(kept["file"]) if kept else name.with_suffix(".json")
        target = unused(Path(path.name) if single else usual)
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        # labelme pairs a picture with the file of the same stem.
        copy = (
            target.with_name(name.name)
            if single or target == usual
            else target.with_suffix(name.suffix)
        )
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
