"""Reads tasks. Annotations are answers, and predictions are hints."""

from typing import Any

import numpy as np

from annotator.common.boxes import overlap
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.label_studio.controls import Controls, has_options
from annotator.formats.label_studio.pictures import TaskPictures
from annotator.formats.label_studio.regions import (
    Region,
    UnreadableMask,
    outline_of,
    regions_of,
    size_in,
)
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.own_fields import UNLABELLED
from annotator.formats.shared.scores import as_score, said
from annotator.formats.shared.shapes import Outline
from annotator.formats.shared.source import Entry
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.natives import Native

BARE_SHAPES = (
    "rectangle",
    "polygon",
    "ellipse",
    "keypoint",
    "brush",
    "magicwand",
    "bitmask",
    "vector",
)
# Intersection over union.
SAME_OBJECT = 0.7


def _tasks(file: ParsedFile) -> list[Any]:
    return file.json if isinstance(file.json, list) else [file.json]


def is_label_studio(file: ParsedFile) -> bool:
    first = next(iter(_tasks(file)), None)
    has_data = isinstance(first, dict) and isinstance(first.get("data"), dict)
    return has_data and bool({"annotations", "completions", "predictions"} & set(first or ()))


def read_tasks(builder: SourceBuilder, file: ParsedFile) -> None:
    tasks = _tasks(file)
    reader = _TaskReader(builder, tasks)
    for number, task in enumerate(tasks, 1):
        builder.place = f"task {task.get('id', number)}"
        reader.read(task)


def _annotations(task: Native) -> list[Native]:
    return task.get("annotations") or task.get("completions") or []


def _finished(task: Native) -> list[Native]:
    return [
        own for own in _annotations(task) if not (own.get("was_cancelled") or own.get("skipped"))
    ]


def _predictions(task: Native) -> list[Native]:
    """Some exports list only their ids."""
    return [own for own in task.get("predictions") or () if isinstance(own, dict)]


def _regions(work: Native) -> list[Region]:
    return regions_of(work.get("result") or [])


class _TaskReader:
    def __init__(self, builder: SourceBuilder, tasks: list[Native]) -> None:
        self._builder = builder
        drawn = [own for task in tasks for work in _finished(task) for own in _regions(work)]
        guessed = [own for task in tasks for work in _predictions(task) for own in _regions(work)]
        regions = drawn + guessed
        self._has_shapes = any(region.place for region in drawn)
        self._controls = Controls(regions, builder.context.attributes)
        self._objects = {str(own.results[0].get("to_name") or "") for own in regions} - {""}

    def read(self, task: Native) -> None:
        builder = self._builder
        pictures = TaskPictures(builder, task["data"], self._objects)
        images = pictures.shown()
        finished = _finished(task)
        predictions = _predictions(task)
        left_out = {
            "cancelled annotations": len(_annotations(task)) - len(finished),
            "drafts": len(task.get("drafts") or ()),
            "predictions that the file does not hold": len(task.get("predictions") or ())
            - len(predictions),
        }
        for kind, count in left_out.items():
            for _ in range(count):
                builder.skip(kind, images[0])
        for prediction in predictions:
            self._read_prediction(pictures, prediction)
        for image in () if finished or self._has_shapes else images:
            builder.item(Entry(image=image))
        start = len(builder.source.entries)
        for annotation in finished:
            self._read_annotation(pictures, annotation)
        for image in images if len(finished) > 1 else ():
            entries = builder.source.entries[start:]
            _join_same_objects([entry for entry in entries if entry.box and entry.image == image])

    def _read_annotation(self, pictures: TaskPictures, annotation: Native) -> None:
        builder = self._builder
        who = annotation.get("completed_by")
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        author = f"annotator {who}" if isinstance(who, int) else str(who or "")
        wholes = {
            image: builder.item(Entry(image=image, is_item=not self._has_shapes, author=author))
            for image in pictures.shown()
        }
        for region in self._readable(annotation):
            image = pictures.of(region.results[0])
            if region.place:
                note = builder.source.images[image]
                note.width, note.height = size_in(region.place)
                box, shape = self._outline(image, region.place)
                place = builder.item(Entry("", image, box, shape=shape, author=author))
            else:
                place = wholes[image]
            self._answer(place, region)

    def _answer(self, place: int, region: Region) -> None:
        builder = self._builder
        entry = builder.source.entries[place]
        category, values, tags = self._controls.meaning(region, entry.is_item)
        if category != UNLABELLED:
            entry.category = category or entry.category
        named = builder.fields if entry.is_item else builder.tags
        for name, value in values.items():
            field = named.named(name)
            if field.kind == "choice" and isinstance(value, bool):
                values[name] = "yes" if value else "no"
            else:
                field.kind = "flag" if isinstance(value, bool) else "choice"
        named.add(place, values)
        builder.tags.add(place, dict.fromkeys(tags, True))

    def _read_prediction(self, pictures: TaskPictures, prediction: Native) -> None:
        by = str(prediction.get("model_version") or "")
        wholes = {image: self._builder.opinion(image, {}, by=by) for image in pictures.shown()}
        for region in self._readable(prediction):
            image = pictures.of(region.results[0])
            if region.place:
                box = self._outline(image, region.place)[0]
                opinion = self._builder.opinion(image, {}, box, by)
            else:
                opinion = wholes[image]
            for result in region.results:
                given = (own.get("score") for own in (result, prediction))
                # A prediction's own score only orders the tasks, and may be any number.
                score = as_score(next((own for own in given if own and 0 < own <= 1), 1.0))
                category, values, tags = self._controls.meaning(
                    Region(region.place, [result]), True
                )
                opinion.tags |= dict.fromkeys(tags, score)
                if category:
                    opinion.fields[CATEGORY_NAME] = {category: score}
                elif region.place:
                    opinion.fields.setdefault(CATEGORY_NAME, {"object": score})
                for name, value in values.items():
                    opinion.fields |= said(name, value, score)

    def _readable(self, work: Native) -> list[Region]:
        """The regions that have a shape or options. Results of other kinds are counted."""
        regions = _regions(work)
        for result in (result for region in regions for result in region.results):
            if not has_options(result) and result.get("type") not in BARE_SHAPES:
                name = result.get("from_name")
                self._builder.skip(f"results of the kind “{result.get('type')}”", name or "unnamed")
        return [own for own in regions if own.place or has_options(own.results[0])]

    def _outline(self, image: str, place: Native) -> Outline:
        try:
            return outline_of(place)
        except UnreadableMask:
            self._builder.warn("Masks that cannot be read got a box around their picture", image)
            return (0, 0, *size_in(place)), ""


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
