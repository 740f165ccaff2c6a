"""Writes tasks, and the labelling configuration that they need.

An annotation has the answers. If there are estimates, a prediction has everything.
"""

import json
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from annotator.formats.label_studio.controls import (
    BOXES,
    CATEGORY,
    IMAGE,
    OWN_CONTROLS,
    POLYGONS,
    TAGS_NAME,
)
from annotator.formats.shared.export_job import ExportJob, RowValues
from annotator.formats.shared.outlines import as_one_ring, parts_of_shape, traced
from annotator.formats.shared.own_fields import UNLABELLED
from annotator.labels.natives import Native
from annotator.labels.records import YES
from annotator.labels.tables import NONE


class _TaskWriter:
    def __init__(self, export: ExportJob) -> None:
        export.refuse_probabilities("Label Studio")
        self._export = export
        self._labels = export.labels
        self._values = RowValues(export, export.attributes)
        export.lose_tag_noes()

    def task(self, image: int, tag_row: int, places: list[int]) -> Native:
        if not self._export.has_boxes:
            self._export.lose(len(places[1:]), "further item", "on the same image left out")
            places = places[:1]
        answers: list[Native] = []
        everything: list[Native] = []
        for place in places:
            for result, is_answer in self._results(image, place):
                everything.append(result)
                if is_answer:
                    answers.append(result)
                elif result["type"] != "choices":
                    # The shape is a person's, and only its category is estimated.
                    unlabelled = result["value"] | {result["type"]: [UNLABELLED]}
                    answers.append(result | {"value": unlabelled})
        tags = self._export.tags
        yeses = tags.values[tag_row] == YES
        for results, chosen in ((everything, yeses), (answers, yeses & tags.answered[tag_row])):
            names = self._labels.tags.name[tags.keys[chosen]].tolist()
            results += [_choices(TAGS_NAME, names, {})] if names else []
        return {
            "data": {IMAGE: self._labels.images.name[image]},
            "annotations": [{"result": answers}] if answers else [],
            "predictions": [{"model_version": "annotator", "result": everything}]
            * (everything != answers),
        }

    def _results(self, image: int, place: int) -> list[tuple[Native, bool]]:
        """An item's results, each with whether it is an answer."""
        export = self._export
        item = export.attributes.rows[place]
        category = export.category_names[place]
        results = []
        region: Native = {}
        if self._export.has_boxes:
            if not all(export.size_of(image)):
                export.lose(1, "item", "left out, as its picture's size is unknown")
                return []
            region = self._region(item, category or UNLABELLED)
            results.append((region, not export.estimated_categories[place]))
        elif category:
            results.append(
                (_choices(CATEGORY, [category], {}), self._labels.items.category[item] != NONE)
            )
        estimated = self._values.estimated(place, always=True)
        for name, value in self._values.of(place).items():
            chosen = ("no", "yes")[value] if isinstance(value, bool) else value
            results.append((_choices(self._control(name), [chosen], region), name not in estimated))
        return results

    def _control(self, field: str) -> str:
        return f"{field}_" if field in OWN_CONTROLS else field

    def _region(self, item: int, category: str) -> Native:
        items = self._labels.items
        size = self._export.size_of(items.image[item])
        box = items.box(item)
        self._export.lose(not box, "whole-image item", "given a box around the image")
        kind, parts = parts_of_shape(items.shape[item] if box else "")
        if box and kind in ("polygon", "mask"):
            self._export.lose(len(parts) != 1, "outline", "given as one polygon, without holes")
            points = as_one_ring(traced((box, items.shape[item]), size)) * 100 / size
            control = POLYGONS
            value = {"points": points.tolist(), "polygonlabels": [category]}
        else:
            self._export.lose(bool(parts), "outline", "(lines, points) given only as boxes")
            shares = np.multiply(box or (0, 0, *size), 100) / np.tile(size, 2)
            control = BOXES
            value = dict(zip(("x", "y", "width", "height"), shares.tolist(), strict=True))
            value |= {"rotation": 0, "rectanglelabels": [category]}
        return {
            "id": f"item{item}",
            "from_name": control,
            "to_name": IMAGE,
            "type": "polygonlabels" if control == POLYGONS else "rectanglelabels",
            "original_width": size[0],
            "original_height": size[1],
            "value": value,
        }

    def configuration(self) -> Element:
        view = Element("View")
        SubElement(view, "Image", name=IMAGE, value=f"${IMAGE}", zoom="true")

        def control(tag: str, name: str, options: list[str], **more: str) -> None:
            element = SubElement(view, tag, more, name=name, toName=IMAGE)
            for option in options:
                SubElement(element, "Choice" if tag == "Choices" else "Label", value=option)

        categories = self._labels.categories.name[self._labels.categories.live()].tolist()
        if self._export.has_boxes:
            control("RectangleLabels", BOXES, [*categories, UNLABELLED])
            control("PolygonLabels", POLYGONS, [*categories, UNLABELLED])
        elif categories:
            control("Choices", CATEGORY, categories)
        fields = {name: ["yes", "no"] for name in self._values.singles.values()}
        fields |= {name: list(options.values()) for name, options in self._values.groups.items()}
        for name, options in fields.items():
            SubElement(view, "Header", value=name)
            per_region = {"perRegion": "true"} if self._export.has_boxes else {}
            control("Choices", self._control(name), options, showInline="true", **per_region)
        if tags := self._export.tags.column_names:
            control("Choices", TAGS_NAME, list(tags), choice="multiple", showInline="true")
        return view


def _choices(control: str, chosen: list[str], region: Native) -> Native:
    """A region's choices repeat its id and its place."""
    place = {key: v for key, v in region.get("value", {}).items() if not key.endswith("labels")}
    own = {"from_name": control, "to_name": IMAGE, "type": "choices"}
    return region | own | {"value": place | {"choices": chosen}}


def write_tasks(path: Path, export: ExportJob) -> None:
    writer = _TaskWriter(export)
    tasks = [writer.task(*layout) for layout in export.by_image()]
    path.write_text(json.dumps(tasks, ensure_ascii=False), "utf-8")
    export.write_xml(path.with_name(f"{path.stem}.config.xml"), writer.configuration())
