"""Regions by normalized cuts (Shi and Malik, 2000) on a graph of superpixels."""

import cv2
import numpy as np
from PIL import Image
from scipy.linalg import eigh
from skimage.measure import label
from skimage.segmentation import slic

from annotator.common.arrays import Bools, Floats, Ints

MAX_REGIONS = 10
SIDE = 256
SUPERPIXELS = 160
MAX_CUT = 0.16
MIN_SHARE = 0.012


def find_regions(image: Image.Image) -> Ints:
    """Split an image into regions, numbered 0, 1, … by falling area, with -1 for the rest.

    The map is at most `SIDE` pixels long.
    """
    nodes, lab = superpixels(image)
    if not nodes.any():
        return nodes.astype(np.int8)
    areas = np.bincount(nodes.ravel())
    parts = _partition(_affinity(nodes, lab, areas), areas / areas.sum())
    pieces = label(parts[nodes], background=-1, connectivity=1)
    sizes = np.bincount(pieces.ravel())
    largest = np.argsort(-sizes, kind="stable")[: min(MAX_REGIONS, np.count_nonzero(sizes))]
    number = np.full(len(sizes), -1, np.int8)
    number[largest] = np.arange(len(largest))
    return number[pieces]


def superpixels(image: Image.Image) -> tuple[Ints, Floats]:
    """Each pixel's small patch of like colour, and its colour in Lab."""
    scale = min(1.0, SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    rgb = np.asarray(image.resize(size, Image.Resampling.BILINEAR), np.float32) / np.float32(255)
    lab = cv2.cvtColor(cv2.GaussianBlur(rgb, (0, 0), 0.8), cv2.COLOR_RGB2Lab)
    if min(size) < 8:
        return np.zeros(size[::-1], np.int64), lab
    # slic scales its input to [0, 1], so compactness is a share of the image's colour range.
    nodes = slic(
        lab, SUPERPIXELS, compactness=0.1, max_num_iter=4, convert2lab=False, start_label=0
    )
    return nodes, lab


def _affinity(nodes: Ints, lab: Floats, areas: Ints) -> Floats:
    """Weights between superpixels: shared border length, damped by difference in mean colour."""
    count = len(areas)
    sums = [np.bincount(nodes.ravel(), lab[..., channel].ravel()) for channel in range(3)]
    # Lightness counts for less, so that shading does not split an object.
    colours = np.stack(sums, axis=1) / areas[:, None] * [0.6, 1, 1]
    pairs = [nodes[:, :-1] * count + nodes[:, 1:], nodes[:-1] * count + nodes[1:]]
    border = sum(np.bincount(pair.ravel(), minlength=count**2) for pair in pairs)
    touching = np.reshape(border, (count, count)) + np.reshape(border, (count, count)).T
    np.fill_diagonal(touching, 0)
    distance = np.linalg.norm(colours[:, None] - colours, axis=2)
    spread = max(float(np.median(distance[touching > 0])), 2.0) if count > 1 else 1.0
    return touching * (np.exp(-distance / spread) + 1e-6)


def _partition(weights: Floats, shares: Floats) -> Ints:
    """Take the cheapest cut among all parts, until none is cheap or there are enough parts."""
    parts = np.zeros(len(weights), np.int64)
    cuts = {0: best_cut(weights, shares)}
    for new in range(1, MAX_REGIONS):
        old = min(cuts, key=lambda part: cuts[part][0])
        cost, side = cuts[old]
        if cost > MAX_CUT:
            break
        parts[np.flatnonzero(parts == old)[side]] = new
        for part in (old, new):
            inside = parts == part
            cuts[part] = best_cut(weights[np.ix_(inside, inside)], shares[inside])
    return parts


def best_cut(weights: Floats, shares: Floats) -> tuple[float, Bools]:
    """The lowest Ncut value along the second eigenvector, and one side of that cut."""
    count = len(weights)
    side = np.zeros(count, bool)
    if count < 2:
        return np.inf, side
    degree = weights.sum(axis=1) + 1e-9
    root = degree**-0.5
    _, vectors = eigh(weights * root * root[:, None], subset_by_index=(count - 2, count - 1))
    order = np.argsort(vectors[:, 0] * root)
    within = 2 * np.tril(weights[np.ix_(order, order)]).sum(axis=1).cumsum()[:-1]
    volume = degree[order].cumsum()[:-1]
    cost = (volume - within) * (1 / volume + 1 / (degree.sum() - volume))
    share = shares[order].cumsum()[:-1]
    cost[np.minimum(share, shares.sum() - share) < MIN_SHARE] = np.inf
    best = int(cost.argmin())
    side[order[: best + 1]] = True
    return float(cost[best]), side
