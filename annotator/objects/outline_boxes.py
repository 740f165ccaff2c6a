"""Outlines the objects in a project's plain boxes."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

from annotator.common.arrays import Box, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Report
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import local_pool, results_in_order
from annotator.formats.shared.shapes import Outline
from annotator.objects.descriptions import FILE_NAME
from annotator.objects.outliner import Outliner
from annotator.objects.prompts import Prompt
from annotator.processes.failure import failure
from annotator.store.cache.row_store import RowStore, file_key
from annotator.store.files import reporting
from annotator.vision.decode import UnreadableImage
from annotator.vision.picture_file import PictureFile

Boxes = dict[bytes, Box]
"""Some boxes on one picture, by their keys in the cache."""


def outline_boxes(plan: AnalysisPlan, items: Ints, name: str, report: Report) -> dict[int, Outline]:
    """By item, its own box with a mask. Masks go to the cache, so that a stopped run resumes."""
    with reporting(plan.cache):
        plan.cache.mkdir(exist_ok=True)
    keys = {}
    boxes = {item: tuple(plan.item_boxes[item].tolist()) for item in items.tolist()}
    lacking: dict[PictureFile, Boxes] = defaultdict(dict)
    with RowStore(plan.cache / FILE_NAME) as store:
        for item, box in boxes.items():
            image = plan.item_image[item]
            file = plan.picture(image)
            with suppress(OSError, ValueError):
                keys[item] = file_key(
                    file.path, file.look(), plan.paths[image], file.stated, name, box
                )
                if not store.has(keys[item]):
                    lacking[file][keys[item]] = box
        if lacking:
            _fill(store, lacking, name, report)
        shapes = {item: store.get(key) for item, key in keys.items()}
    return {item: (boxes[item], shape.decode()) for item, shape in shapes.items() if shape}


def _fill(store: RowStore, lacking: dict[PictureFile, Boxes], name: str, report: Report) -> None:
    report(f"loading {name}", 0, 0)
    try:
        outliner = Outliner(name)
    except Exception as error:
        raise AnnotatorError(failure(f"{name} could not be loaded", error).text) from error
    report("outlining", 0, len(lacking))
    with local_pool() as pool:
        results = results_in_order(pool, partial(_shapes, outliner), lacking.items())
        for done, rows in enumerate(results, 1):
            store.put(rows)
            report("outlining", done, len(lacking))


def _shapes(outliner: Outliner, job: tuple[PictureFile, Boxes]) -> list[tuple[bytes, bytes]]:
    file, boxes = job
    try:
        picture = outliner.encode(file)
    except UnreadableImage:
        return []
    found = {key: outliner.outline(picture, Prompt(file, box=box)) for key, box in boxes.items()}
    return [(key, outline[1].encode() if outline else b"") for key, outline in found.items()]
