"""Small steps that the heads share."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from annotator.common.arrays import Floats
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.learn.calibration import BEND
from annotator.learn.saved.parts import FEWEST_HALVED


def constant(values: Any) -> Tensor:
    return torch.tensor(np.ascontiguousarray(values, np.float32))


def places(values: Any) -> Tensor:
    return torch.tensor(np.ascontiguousarray(values, np.int64))


def joined(*blocks: Tensor) -> Tensor:
    """Side by side. Runtimes differ over blocks without columns, so those are left out."""
    return torch.cat([block for block in blocks if block.shape[1]] or blocks[:1], dim=1)


def times(rows: Tensor, matrix: Floats) -> Tensor:
    """A product that also holds where the matrix has no rows or no columns."""
    if not matrix.size:
        return rows.new_zeros(rows.shape[0], matrix.shape[1])
    return rows @ constant(matrix)


def with_ones(rows: Tensor) -> Tensor:
    return joined(rows, rows.new_ones(rows.shape[0], 1))


def with_columns(rows: Tensor, columns: dict[int, Tensor]) -> Tensor:
    """The rows with some columns replaced."""
    if not columns:
        return rows
    order = np.arange(rows.shape[1])
    order[list(columns)] = rows.shape[1] + np.arange(len(columns))
    return joined(rows, torch.stack(list(columns.values()), dim=1))[:, places(order)]


def squared_distances(points: Tensor, centres: Floats) -> Tensor:
    """Large sets of centres are kept in half precision, as in a model file."""
    if centres.size >= FEWEST_HALVED:
        halved = np.ascontiguousarray(centres.T, np.float16)
        products = points @ torch.tensor(halved).float()
        centres = halved.T.astype(np.float32)
    else:
        products = times(points, centres.T)
    lengths = points.square().sum(dim=-1, keepdim=True) + constant(np.square(centres).sum(axis=1))
    return (lengths - 2 * products).clamp(min=0)


def rbf_kernel(points: Tensor, centres: Floats) -> Tensor:
    return (-0.5 * squared_distances(points, centres)).exp()


def unit(rows: Tensor) -> Tensor:
    return rows / rows.square().sum(dim=-1, keepdim=True).sqrt().clamp(min=1e-6)


def expit(logits: Tensor) -> Tensor:
    """onnxruntime's own sigmoid is too coarse near zero for its logarithm to be taken."""
    return 1 / (1 + (-logits).clamp(max=80).exp())


def logit(chances: Tensor) -> Tensor:
    chances = clipped(chances)
    return chances.log() - (1 - chances).log()


def clipped(chances: Tensor) -> Tensor:
    return chances.clamp(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)


def bent(logits: Tensor) -> Tensor:
    return logits * (1 + BEND * logits.abs())
