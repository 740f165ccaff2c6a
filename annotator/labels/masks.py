"""Masks as text: column-major run lengths, on a grid that is stretched over the whole image."""

import json

import numpy as np

from annotator.common.arrays import Bools, Box


def run_lengths(flat: Bools) -> list[int]:
    """The lengths of a flat mask's runs. The first is outside the mask, so it may be 0."""
    edges = np.flatnonzero(np.diff(flat, prepend=False))
    return list(np.diff(np.concatenate([[0], edges, [flat.size]])).tolist())


def encode_mask(mask: Bools) -> str:
    return json.dumps({"type": "mask", "size": mask.shape, "counts": run_lengths(mask.ravel("F"))})


def decode_mask(shape: str) -> Bools:
    fields = json.loads(shape)
    inside = np.arange(len(fields["counts"])) % 2 == 1
    return np.repeat(inside, fields["counts"]).reshape(fields["size"], order="F")


def mask_box(mask: Bools, width: int, height: int) -> Box:
    """The box around a mask, on an image of the given size."""
    ys, xs = np.nonzero(mask)
    across = width / mask.shape[1]
    down = height / mask.shape[0]
    left = round(xs.min() * across)
    top = round(ys.min() * down)
    return left, top, round((xs.max() + 1) * across) - left, round((ys.max() + 1) * down) - top
