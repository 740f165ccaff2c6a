"""Reads choices, boxes and polygons. Predictions are hints, and no answers."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from annotator.common.boxes import overlap
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.named_values import NamedValues
from annotator.formats.shared.scores import as_score, said
from annotator.formats.shared.source import Entry, ImageNote
from annotator.labels.natives import Native

SHAPES = ("rectanglelabels", "rectangle", "polygonlabels", "polygon")
SIDES = ("width", "height")
CATEGORY = "category"
TAGS_NAME = "tags"
# Intersection over union.
SAME_OBJECT = 0.7


def _tasks(file: ParsedFile) -> list[Any]:
    return file.json if isinstance(file.json, list) else [file.json]


def is_label_studio(file: ParsedFile) -> bool:
    first = next(iter(_tasks(file)), None)
    has_data = isinstance(first, dict) and isinstance(first.get("data"), dict)
    return has_data and bool({"annotations", "predictions"} & set(first or ()))


def read_tasks(builder: SourceBuilder, file: ParsedFile) -> None:
    tasks = _tasks(file)
    reader = _TaskReader(builder, tasks)
    for number, task in enumerate(tasks, 1):
        builder.place = f"task {task.get('id', number)}"
        reader.read(task)


class _TaskReader:
    def __init__(self, builder: SourceBuilder, tasks: list[Native]) -> None:
        self._builder = builder
        annotations = (done for task in tasks for done in task.get("annotations") or ())
        results = [result for done in annotations for result in done["result"]]
        self.has_shapes = any(result.get("type") in SHAPES for result in results)
        options: dict[str, dict[str, bool]] = defaultdict(dict)
        several = set()
        for result in (result for result in results if result.get("type") == "choices"):
            options[result["from_name"]] |= dict.fromkeys(result["value"]["choices"], False)
            if len(result["value"]["choices"]) > 1:
                several.add(result["from_name"])
        self._ticks = {name: options[name] for name in several}
        """The options of each choice that allows several, all unticked."""

    def read(self, task: Native) -> None:
        builder = self._builder
        name, file = self._picture(task["data"])
        annotations = [a for a in task.get("annotations") or () if not a.get("was_cancelled")]
        sized = (r for done in annotations for r in done["result"] if r.get("original_width"))
        first = next(sized, None)
        width, height = (int(first[f"original_{side}"]) if first else 0 for side in SIDES)
        builder.image(name, ImageNote(width, height, file=file))
        for prediction in task.get("predictions") or ():
            # Some exports list only the predictions' ids.
            if isinstance(prediction, dict):
                self._read_prediction(name, prediction)
            else:
                builder.skip("predictions that the file does not hold", name)
        if not annotations and not self.has_shapes:
            builder.item(Entry(image=name))
        start = len(builder.source.entries)
        for annotation in annotations:
            self._read_annotation(name, annotation)
        if len(annotations) > 1:
            _join_same_objects([entry for entry in builder.source.entries[start:] if entry.box])

    def _picture(self, data: Native) -> tuple[str, Path | None]:
        texts = [text for text in data.values() if isinstance(text, str)]
        addresses = (unquote(text).rpartition("?d=")[2].partition("?")[0] for text in texts)
        address = next((a for a in addresses if a.lower().endswith(IMAGE_SUFFIXES)), None)
        address = address or data["image"]
        # An uploaded file gets a folder and a random prefix.
        uploaded = re.sub(r"^/data/upload/\d+/", "", address)
        original = re.sub(r"^[0-9a-f]{8}-", "", uploaded) if uploaded != address else address
        is_renamed = not self._builder.finder.find(uploaded) and self._builder.finder.find(original)
        return self._builder.located(original if is_renamed else uploaded)

    def _read_annotation(self, image: str, annotation: Native) -> None:
        builder = self._builder
        who = annotation.get("completed_by")
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        author = f"annotator {who}" if isinstance(who, int) else str(who or "")
        regions = {}
        for result in annotation["result"]:
            if result.get("type") in SHAPES:
                box, shape = _outline(result)
                category = next(iter(result["value"].get(result["type"]) or ()), "")
                entry = Entry("", image, box, category, shape=shape, author=author)
                regions[result.get("id")] = builder.item(entry)
        regions.pop(None, None)
        is_item = not self.has_shapes
        whole = builder.item(Entry(image=image, is_item=is_item, author=author))
        for result in annotation["result"]:
            kind = result.get("type")
            entry_place = regions.get(result.get("id"), whole)
            if kind in ("choices", "labels"):
                self._add_choices(entry_place, result["from_name"], result["value"][kind], kind)
            elif kind not in SHAPES:
                builder.skip("results of other kinds", kind)

    def _read_prediction(self, image: str, prediction: Native) -> None:
        builder = self._builder
        by = str(prediction.get("model_version") or "")
        results = prediction.get("result") or ()
        whole = builder.opinion(image, {}, by=by)
        regions = {}
        for result in sorted(results, key=lambda own: own.get("type") not in SHAPES):
            kind = result.get("type")
            given = (own.get("score") for own in (result, prediction))
            # A prediction's own score only orders the tasks, and may be any number.
            score = next((own for own in given if own and 0 < own <= 1), 1.0)
            if kind in SHAPES:
                opinion = regions[result.get("id")] = builder.opinion(
                    image, {}, _outline(result)[0], by
                )
            elif kind in ("choices", "labels"):
                opinion = regions.get(result.get("id") or "", whole)
            else:
                builder.skip("results of other kinds", kind)
                continue
            name = result["from_name"] if kind == "choices" else CATEGORY
            chosen = result["value"].get(kind) or (["object"] if kind in SHAPES else [])
            if name == TAGS_NAME and not opinion.box:
                opinion.tags |= dict.fromkeys(chosen, as_score(score))
            elif len(chosen) > 1 or name in self._ticks:
                opinion.fields |= dict.fromkeys(chosen, as_score(score))
            elif chosen:
                opinion.fields |= said(name, chosen[0], as_score(score))

    def _add_choices(self, place: int, name: str, chosen: list[str], kind: str) -> None:
        builder = self._builder
        entry = builder.source.entries[place]
        values: NamedValues = builder.fields if entry.is_item else builder.tags
        if entry.is_item and len(chosen) == 1 and (name == CATEGORY or kind == "labels"):
            entry.category = chosen[0]
        elif name == TAGS_NAME and not entry.box:
            builder.tags.add(place, dict.fromkeys(chosen, True))
        elif name in self._ticks:
            values.add(place, self._ticks[name] | dict.fromkeys(chosen, True))
        elif chosen:
            field = values.named(name)
            is_yes_or_no = chosen[0].casefold() in ("yes", "no") and field.kind != "choice"
            field.kind = "flag" if is_yes_or_no else "choice"
            values.add(place, {name: chosen[0]})


def _join_same_objects(entries: list[Entry]) -> None:
    """Give one id to the shapes that different people drew around one object on an image."""
    boxes = np.array([entry.box for entry in entries]).reshape(-1, 4)
    shared = overlap(boxes[:, None], boxes)
    authors: dict[int, set[str]] = {}
    for place, entry in enumerate(entries):
        free = [first for first in authors if entry.author not in authors[first]]
        best = max(free, key=shared[place].__getitem__, default=place)
        first = best if shared[place, best] >= SAME_OBJECT else place
        authors.setdefault(first, set()).add(entry.author)
        entry.id = f"{entry.image}#{list(authors).index(first)}"


def _outline(result: Native) -> shapes.Outline:
    value = result["value"]
    scales = np.array([result["original_width"], result["original_height"]]) / 100
    if "points" in value:
        points = np.array(value["points"], float) * scales
        return shapes.outline("polygon", points.round(3).ravel())
    shares = shapes.numbers(value[key] for key in ("x", "y", "width", "height"))
    box = shapes.as_box(np.multiply(shares, np.tile(scales, 2)).round(3))
    if degrees := value.get("rotation"):
        return shapes.rotated_box(box, math.radians(degrees), about=(0, 0))
    return box, ""
