"""Finds a project's near-copies, from its pictures to groups of items."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from annotator.common.arrays import Box, Ints, batches
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Report, checkpoint
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import Pool, local_pool, results_in_order
from annotator.labels.copies import MOST_ITEMS
from annotator.labels.tables import NONE
from annotator.store.cache.row_store import RowStore, file_key
from annotator.store.files import reporting
from annotator.vision.copies.alignment import are_copies
from annotator.vision.copies.candidates import candidate_pairs
from annotator.vision.copies.windows import SIDE, thumbnail
from annotator.vision.decode import UnreadableImage

# The number changes whenever thumbnails are made differently.
FILE_NAME = "thumbnails-1.sqlite"
IMAGES_AT_ONCE = 64
PAIRS_AT_ONCE = 512
# JPEG's own reduction is coarse, so a thumbnail is made from more pixels than it has.
DECODED_SIDE = 4 * SIDE

Wanted = dict[bytes, Box | None]
"""Some boxes on one image, by their keys in the cache."""


def find_copies(plan: AnalysisPlan, report: Report) -> list[Ints]:
    """Groups of two or more items that show the same picture. Unreadable ones are passed over."""
    if len(plan.items) > MOST_ITEMS:
        raise AnnotatorError(f"Near-copies are found among at most {MOST_ITEMS:,} items.")
    with local_pool() as pool:
        items, places, thumbnails = _distinct_thumbnails(plan, pool, report)
        if len(items) < 2:
            return []
        report("pairing pictures", 0, 0)
        pairs = candidate_pairs(thumbnails)
        parts = [pairs[part] for part in batches(len(pairs), 1, PAIRS_AT_ONCE)]
        images = np.full(len(thumbnails), NONE)
        images[places] = plan.item_image[items]
        kept = [pairs[:0]]
        for found in results_in_order(pool, partial(_copies_among, thumbnails, images), parts):
            kept.append(found)
            report("comparing pictures", len(kept), len(parts) + 1)
    first, second = np.concatenate(kept).T
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(thumbnails),) * 2)
    owners = connected_components(links, directed=False)[1][places]
    order = np.lexsort((items, owners))
    groups = np.split(items[order], np.flatnonzero(np.diff(owners[order])) + 1)
    copies = (group for group in groups if len(group) > 1 and np.ptp(plan.item_image[group]))
    return sorted(copies, key=lambda group: group[0])


def _copies_among(thumbnails: Ints, images: Ints, pairs: Ints) -> Ints:
    # Two boxes on one picture may overlap, but are no copies.
    pairs = pairs[images[pairs[:, 0]] != images[pairs[:, 1]]]
    return pairs[are_copies(thumbnails[pairs[:, 0]], thumbnails[pairs[:, 1]])]


def _distinct_thumbnails(plan: AnalysisPlan, pool: Pool, report: Report) -> tuple[Ints, Ints, Ints]:
    """The items that have a thumbnail, each one's place, and the thumbnails without repeats."""
    with reporting(plan.cache):
        plan.cache.mkdir(exist_ok=True)
    keys: dict[int, bytes] = {}
    wanted: dict[int, Wanted] = defaultdict(dict)
    with RowStore(plan.cache / FILE_NAME) as store:
        for item, image, part in plan.parts():
            checkpoint()
            path = plan.paths[image]
            file = plan.picture(image)
            with suppress(OSError, ValueError):
                size = plan.sizes[image].tolist()
                keys[item] = file_key(file.path, file.look(), path, part.box, size)
                if store.get(keys[item]) is None:
                    wanted[image][keys[item]] = part.box
        jobs = list(wanted.items())
        parts = [jobs[part] for part in batches(len(jobs), 1, IMAGES_AT_ONCE)]
        for done, rows in enumerate(results_in_order(pool, partial(_thumbnails, plan), parts)):
            store.put(rows)
            report("reading pictures", done * IMAGES_AT_ONCE, len(jobs))
        thumbnails = np.empty((len(keys), 3, SIDE, SIDE), np.uint8)
        by_content: dict[int, int] = {}
        places = {}
        for item, key in keys.items():
            if (data := store.get(key)) is not None:
                places[item] = by_content.setdefault(hash(data), len(by_content))
                thumbnails[places[item]] = np.frombuffer(data, np.uint8).reshape(3, SIDE, SIDE)
    return (
        np.array([*places], int),
        np.array([*places.values()], int),
        thumbnails[: len(by_content)],
    )


def _thumbnails(plan: AnalysisPlan, jobs: list[tuple[int, Wanted]]) -> list[tuple[bytes, bytes]]:
    rows = []
    for image, wanted in jobs:
        boxes = list(filter(None, wanted.values()))
        with suppress(UnreadableImage):
            picture = plan.picture(image).read(DECODED_SIDE, boxes)
            rows += [(key, thumbnail(picture.crop(box)).tobytes()) for key, box in wanted.items()]
    return rows
