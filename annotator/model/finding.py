"""Has a model find the objects on the bare pictures of some results, and resumes where it can."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from annotator.features.plan import AnalysisPlan
from annotator.features.pools import Pool, results_in_order
from annotator.labels.edits.shape_operations import untouched_wholes
from annotator.labels.suggestions import Suggestions
from annotator.labels.tables import NONE
from annotator.model.loaded import ModelAddress, PictureJob, find_objects, job_key
from annotator.model.results import Results
from annotator.store.cache.row_store import RowStore


def find_on_bare_pictures(
    address: ModelAddress, plan: AnalysisPlan, results: Results, journal: RowStore, pool: Pool
) -> Iterator[tuple[int, int]]:
    """Yields how many pictures are done, and of how many. In the end, the results get items."""
    items = results.labels.items
    wholes = untouched_wholes(results.labels)
    has_more = np.isin(items.image[wholes], items.image[np.setdiff1d(items.live(), wholes)])
    found: dict[int, Suggestions] = {}
    waiting = []
    for item in wholes[~has_more].tolist():
        job = PictureJob(plan.picture(items.image[item]), [], [], [])
        # Judging the picture will say why it cannot be read.
        with suppress(OSError, ValueError):
            key = job_key(address, job, "objects")
            if (kept := journal.get(key)) is None:
                waiting.append((item, key, job))
            else:
                found[item] = _unpacked(kept)
    total = len(found) + len(waiting)
    work = results_in_order(pool, partial(find_objects, address), (own[2] for own in waiting))
    for (item, key, _), objects in zip(waiting, work, strict=True):
        if objects is not None:
            found[item] = objects
            journal.put([(key, _packed(objects))])
        yield len(found), total
    results.replace_with_objects(dict(sorted(found.items())))


def _packed(objects: Suggestions) -> bytes:
    return json.dumps(
        [own.tolist() for own in (objects.boxes, objects.kinds, objects.scores)]
    ).encode()


def _unpacked(data: bytes) -> Suggestions:
    boxes, kinds, scores = json.loads(data)
    unknown = np.full(len(kinds), NONE)
    return Suggestions(
        unknown, np.reshape(boxes, (-1, 4)), unknown, np.array(kinds, object), np.array(scores)
    )
