"""How a tuned encoder is shown a crop: how much of it, and which ways up."""

import math
from typing import NamedTuple

import torch
from torch.nn.functional import affine_grid, grid_sample

# How far a view may slide while tuning, as a share of half the crop.
JITTER = 0.06


class Framing(NamedTuple):
    """The views of a project's crops. Crops are square bytes, n × side × side × 3.

    Views are drawn on the processor, since not every GPU can sample in this way.
    """

    zoom: float = 1.0
    """The share of a crop's width that is shown, around its middle."""
    turns: bool = False
    """Whether the pictures have no way up, as under a microscope."""

    def fixed(self, crops: torch.Tensor, side: int, view: int = 0) -> torch.Tensor:
        """View 0 is the plain one. View 1 is mirrored, and turned if pictures have no way up."""
        angles = torch.full((len(crops),), view * self.turns * math.pi / 2)
        mirrors = torch.full((len(crops),), 1.0 - 2 * view)
        return self._drawn(crops, side, angles, mirrors, torch.zeros(len(crops), 2))

    def varied(self, crops: torch.Tensor, side: int, random: torch.Generator) -> torch.Tensor:
        """A random view of each crop. Colours and sizes stay, as fields often ask about them."""
        draws = torch.rand(len(crops), 4, generator=random)
        angles = draws[:, 0] * self.turns * 2 * math.pi
        mirrors = torch.where(draws[:, 1] < 0.5, -1.0, 1.0)
        return self._drawn(crops, side, angles, mirrors, JITTER * (2 * draws[:, 2:] - 1))

    def _drawn(
        self,
        crops: torch.Tensor,
        side: int,
        angles: torch.Tensor,
        mirrors: torch.Tensor,
        shifts: torch.Tensor,
    ) -> torch.Tensor:
        """n × 3 × side × side, from 0 to 1."""
        cosines = self.zoom * angles.cos()
        sines = self.zoom * angles.sin()
        across = torch.stack([cosines * mirrors, -sines, shifts[:, 0]], dim=1)
        down = torch.stack([sines * mirrors, cosines, shifts[:, 1]], dim=1)
        maps = torch.stack([across, down], dim=1)
        grid = affine_grid(maps, [len(crops), 3, side, side], align_corners=False)
        pixels = crops.permute(0, 3, 1, 2) / 255
        return grid_sample(pixels, grid, "bicubic", "border", align_corners=False)
