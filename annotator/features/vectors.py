"""Vectors for a project's rows, and how the user's own are spread over items and images."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annotator.common.arrays import Bools, Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.features.plan import AnalysisPlan
from annotator.labels.kinds import TableName
from annotator.labels.settings import OWN_VECTORS


@dataclass(frozen=True)
class RowVectors:
    """Vectors for some rows: those where `known` is true."""

    encoder: str
    vectors: Floats
    known: Bools


@dataclass(frozen=True)
class RegionVectors:
    """An encoder's vectors for some whole images and for their regions."""

    encoder: str
    images: Ints
    """The image rows that have regions."""
    wholes: Floats
    """A vector for each of those images."""
    features: Floats
    owners: Ints
    """For each region, an index into `images`."""
    areas: Floats


def blank_vectors(encoder: str, count: int, width: int) -> RowVectors:
    return RowVectors(encoder, np.zeros((count, width), np.float32), np.zeros(count, bool))


def _given(plan: AnalysisPlan, table: TableName) -> RowVectors:
    width = plan.vectors[-1].width if plan.vectors else 0
    count = len(plan.item_image if table == "items" else plan.paths)
    given = blank_vectors(OWN_VECTORS, count, width)
    for block in plan.vectors:
        if (block.table, block.width) == (table, width):
            given.vectors[block.rows] = block.read()
            given.known[block.rows] = True
            checkpoint()
    return given


def own_item_vectors(plan: AnalysisPlan) -> RowVectors:
    """The user's own vectors for items. An item without one takes its image's."""
    items = _given(plan, "items")
    images = _given(plan, "images")
    lacking = plan.items[~items.known[plan.items]]
    takers = lacking[np.append(images.known, False)[plan.item_image[lacking]]]
    items.vectors[takers] = images.vectors[plan.item_image[takers]]
    items.known[takers] = True
    return items


def own_image_vectors(plan: AnalysisPlan) -> RowVectors:
    """The user's own vectors for images. An image without one takes the mean of its items'."""
    items = _given(plan, "items")
    images = _given(plan, "images")
    able = plan.items[items.known[plan.items]]
    givers = able[np.append(~images.known, False)[plan.item_image[able]]]
    owners = plan.item_image[givers]
    shares = (1 / np.bincount(owners)[owners]).astype(np.float32)
    means = csr_array((shares, (owners, givers)), (len(images.known), len(items.known)))
    images.vectors[:] += means @ items.vectors
    images.known[owners] = True
    return images
