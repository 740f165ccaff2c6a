"""The 809 region features of Tian (2017).

The filters run once over the image and are pooled per region, which is far cheaper than
filtering each region's crop.
"""

from functools import cache

import cv2
import numpy as np
from PIL import Image
from scipy import fft
from skimage.feature import local_binary_pattern

from annotator.common.arrays import Bools, Floats, Ints

FAMILIES = {"colour": 81, "patterns": 59, "gabor": 120, "edges": 37, "gist": 512}
FAMILY_WEIGHTS = (1.6, 0.7, 1.0, 0.6, 0.8)
"""How much each family counts in a distance."""
SIDE = 128
PAD = 16
ORIENTATIONS = 8


class ClassicEncoder:
    """Describes pictures without a downloaded model."""

    def encode(self, images: list[Image.Image], maps: list[Ints | None]) -> list[Floats]:
        return [describe(image, regions) for image, regions in zip(images, maps, strict=True)]


def describe(image: Image.Image, regions: Ints | None) -> Floats:
    """The classic features, (1 + regions) × 809: the whole image first, then each region."""
    rgb = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    lab = cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) / 100
    patterns = local_binary_pattern(grey, 8, 1, "nri_uniform").astype(np.intp)
    edges = _edge_directions(grey)
    gabor = _energies(grey.astype(np.float32) / 255, scales=5)
    gist = _energies(_even_contrast(grey), scales=4)
    masks = [np.ones((SIDE, SIDE), bool)]
    if regions is not None:
        masks += [_resized(regions == region) for region in range(regions.max() + 1)]
    rows = [
        np.concatenate(
            [
                _grid_moments(lab, mask),
                np.bincount(patterns[mask], minlength=59) / mask.sum(),
                _moments(gabor[mask]).ravel(),
                np.bincount(edges[mask], minlength=37) / mask.sum(),
                _grid_means(gist[_around(mask)]),
            ]
        )
        for mask in masks
    ]
    features = np.array(rows, np.float32)
    # Shares and energies are heavily skewed. Their roots suit the Gaussian normalisation better.
    skewed = features[:, FAMILIES["colour"] :]
    skewed[:] = np.sign(skewed) * np.sqrt(np.abs(skewed))
    return features


def _resized(mask: Bools) -> Bools:
    cover = cv2.resize(mask.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cover >= cover.max() / 2


def _around(mask: Bools) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return slice(top, top + height), slice(left, left + width)


def _cells(size: int, count: int) -> list[slice]:
    """`count` nearly equal, never empty, slices of a length."""
    starts = [size * cell // count for cell in range(count + 1)]
    return [slice(starts[i], max(starts[i + 1], starts[i] + 1)) for i in range(count)]


def _moments(values: Floats) -> Floats:
    """Mean, deviation and cube root of the third central moment, per column."""
    average = np.full(len(values), 1 / len(values), np.float32)
    mean = average @ values
    centred = values - mean
    squared = centred * centred
    return np.array([mean, np.sqrt(average @ squared), np.cbrt(average @ (squared * centred))])


def _grid_moments(lab: Floats, mask: Bools) -> Floats:
    window = _around(mask)
    lab = lab[window]
    mask = mask[window]
    # A cell that the region misses takes the region's own moments, not the background's.
    whole = _moments(lab[mask])
    cells = [(y, x) for y in _cells(mask.shape[0], 3) for x in _cells(mask.shape[1], 3)]
    return np.ravel([_moments(lab[c][mask[c]]) if mask[c].any() else whole for c in cells])


def _grid_means(maps: Floats) -> Floats:
    bands = np.array([maps[y].mean(axis=0) for y in _cells(maps.shape[0], 4)])
    return np.ravel([bands[:, x].mean(axis=1) for x in _cells(maps.shape[1], 4)])


def _edge_directions(grey: Ints) -> Ints:
    """Each pixel's edge direction: one of 36 on Canny edges, and 36 elsewhere."""
    angle = cv2.phase(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    direction = np.rint(angle * (36 / (2 * np.pi))).astype(np.intp) % 36
    return np.where(cv2.Canny(grey, 60, 150) > 0, direction, 36)


def _even_contrast(grey: Ints) -> Floats:
    """GIST's first step: remove slow changes in brightness and in contrast."""
    detail = np.log1p(grey.astype(np.float32))
    detail -= cv2.GaussianBlur(detail, (0, 0), 4)
    return detail / (0.2 + np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 4)))


def _energies(grey: Floats, scales: int) -> Floats:
    """SIDE × SIDE × (scales · 8) Gabor magnitudes."""
    spectrum = fft.fft2(np.pad(grey - grey.mean(), PAD, mode="reflect"))
    # One filter at a time stays in the processor's cache, and OpenCV's transform is the quicker.
    magnitudes = []
    for response in _filters(scales):
        pairs = (spectrum * response)[..., None].view(np.float32)
        filtered = cv2.idft(pairs, flags=cv2.DFT_SCALE).view(np.complex64)
        magnitudes.append(np.abs(filtered[PAD:-PAD, PAD:-PAD, 0]))
    return np.asarray(cv2.merge(magnitudes), np.float32)


@cache
def _filters(scales: int) -> Floats:
    """For each scale and orientation, a ring of frequencies times a wedge of directions."""
    frequencies = fft.fftfreq(SIDE + 2 * PAD)
    plane = frequencies + 1j * frequencies[:, None]
    turns = np.exp(-1j * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS)
    wedges = np.exp(-2 * np.pi * np.angle(plane * turns[:, None, None]) ** 2)
    peaks = 0.3 / 1.85 ** np.arange(scales)
    rings = np.exp(-3.5 * (np.abs(plane) / peaks[:, None, None] - 1) ** 2)
    return np.concatenate([ring * wedges for ring in rings], dtype=np.float32)
