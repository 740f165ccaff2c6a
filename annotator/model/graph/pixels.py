"""Crops and resizes inside the graph as Pillow does, so that a caller has only to decode."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from annotator.vision.decode import AROUND_POINT

# From linear sRGB to XYZ, over the white point D65.
TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
) / np.array([[0.950456], [1], [1.088754]])
CUBIC = -0.5


def constant(values: Any) -> Tensor:
    return torch.tensor(np.ascontiguousarray(values, np.float32))


class CropTensors:
    """A crop of each of n × height × width × 3 bytes: under its box, or all of it for NaN."""

    def __init__(self, pixels: Tensor, boxes: Tensor | None = None) -> None:
        self._pixels = pixels.permute(0, 3, 1, 2).float()
        self._across = _Axis(self._pixels[0, 0, 0], boxes, 0)
        self._down = _Axis(self._pixels[0, 0, :, 0], boxes, 1)

    def bicubic(self, side: int) -> Tensor:
        """n × 3 × side × side, from 0 to 1. Pillow rounds to bytes after each direction."""
        narrowed = (self._pixels @ self._across.bicubic(side).mT).round().clamp(0, 255)
        return (self._down.bicubic(side) @ narrowed).round().clamp(0, 255) / 255

    def nearest(self, side: int) -> Tensor:
        return self._down.nearest(side) @ (self._pixels @ self._across.nearest(side).mT) / 255


class _Axis:
    """One direction of the crops. Its matrices are n × 1 × side × pixels."""

    def __init__(self, line: Tensor, boxes: Tensor | None, axis: int) -> None:
        ones = torch.ones_like(line)
        size = ones.sum().reshape(1, 1, 1, 1)
        start = torch.zeros_like(size)
        end = size
        if boxes is not None:
            boxes = boxes[:, None, None, :]
            is_point = torch.minimum(boxes[..., 2:3], boxes[..., 3:]) == 0
            grow = is_point.float() * AROUND_POINT
            first = boxes[..., axis : axis + 1] - grow / 2
            last = first + boxes[..., axis + 2 : axis + 3] + grow
            start = torch.where(first.isnan(), start, first.floor().clamp(min=0).minimum(size - 1))
            end = torch.where(first.isnan(), size, last.ceil().maximum(start + 1).minimum(size))
        self._length = end - start
        self._middles = ones.cumsum(0) - 0.5 - start

    def _centres(self, side: int) -> Tensor:
        return constant(np.arange(side)[:, None] + 0.5) * self._length / side

    def bicubic(self, side: int) -> Tensor:
        x = (self._middles - self._centres(side)).abs() / (self._length / side).clamp(min=1)
        near = ((CUBIC + 2) * x - (CUBIC + 3)) * x * x + 1
        far = (((x - 5) * x + 8) * x - 4) * CUBIC
        inside = (self._middles > 0) & (self._middles < self._length) & (x < 2)
        weights = torch.where(x < 1, near, far) * inside.float()
        return weights / weights.sum(dim=-1, keepdim=True)

    def nearest(self, side: int) -> Tensor:
        return ((self._middles - 0.5 - self._centres(side).floor()).abs() < 0.5).float()


def lab(rgb: Tensor) -> Tensor:
    """From n × 3 × side × side in sRGB to n × pixels × 3 in CIE Lab."""
    rgb = rgb.flatten(2).mT
    linear = torch.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = linear @ constant(TO_XYZ.T)
    x, y, z = torch.where(xyz > 0.008856, xyz ** (1 / 3), 7.787 * xyz + 16 / 116).unbind(dim=-1)
    return torch.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], dim=-1)
