"""Proposes boxes around the patches that look like some examples, and scores them."""

from dataclasses import dataclass

import cv2
import numpy as np

from annotator.common.arrays import Floats
from annotator.common.boxes import without_repeats
from annotator.learn.objects.heat import HeatModel, coverage, fit_heat
from annotator.learn.objects.proposals import Proposals, unit_rows

# Each level cuts the heat into blobs. Low ones give whole objects, and high ones part neighbours.
LEVELS = (0.15, 0.2, 0.26, 0.33, 0.41, 0.5, 0.6, 0.72)
LEAST_PEAK = 0.3
FINER = 3
"""How many times the heat is enlarged, for edges between the patches."""
RING_PATCHES = 1.5
MOST_OVERLAP = 0.45
MOST_PER_PICTURE = 20
# A logistic regression, fitted once on everyday photos: see docs/models.md.
BIAS = -8.5
WEIGHTS = {
    "peak": -1.9,
    "blob heat": 6.4,
    "level": 1.1,
    "level squared": -1.8,
    "size": 0.96,
    "size squared": -0.05,
    "fullness": 0.3,
    "box heat": 1.4,
    "ring heat": -8.0,
    "likeness": 4.8,
    "odd shape": -1.2,
}


@dataclass(frozen=True)
class LookalikeFinder:
    """Model files hold its `numbers`, so what those mean must never change."""

    model: HeatModel
    centre: Floats
    """The background's mean patch."""
    typical: Floats
    log_aspect_ratio: float
    bias: float = BIAS

    @classmethod
    def fit(cls, examples: list[tuple[Floats, Floats]], background: Floats) -> "LookalikeFinder":
        """The arguments are those of `fit_heat`."""
        centre = background.mean(axis=0)
        embeddings = np.concatenate([_embeddings(*own, centre) for own in examples])
        ratios = np.concatenate([_log_aspect_ratios(*own) for own in examples])
        typical = unit_rows(embeddings.mean(axis=0))
        return cls(fit_heat(examples, background), centre, typical, float(ratios.mean()))

    @property
    def numbers(self) -> Floats:
        single = [self.model.bias, self.log_aspect_ratio, self.bias]
        return np.concatenate([self.model.weights, self.centre, self.typical, single])

    @classmethod
    def from_numbers(cls, numbers: Floats) -> "LookalikeFinder":
        weights, centre, typical = numbers[:-3].astype(np.float32).reshape(3, -1)
        heat_bias, log_aspect_ratio, bias = numbers[-3:].tolist()
        return cls(HeatModel(weights, heat_bias), centre, typical, log_aspect_ratio, bias)

    def propose(self, grid: Floats) -> Proposals:
        """Boxes on one picture, in shares of it."""
        heat = self.model.heat(grid)
        boxes, features = _blobs(heat)
        if not len(boxes):
            return Proposals(boxes, np.zeros(0), np.zeros((0, grid.shape[2]), np.float16))
        embeddings = _embeddings(grid, boxes, self.centre)
        features |= _contrasts(heat.clip(0), boxes)
        features["likeness"] = embeddings @ self.typical
        features["odd shape"] = abs(_log_aspect_ratios(grid, boxes) - self.log_aspect_ratio)
        logits = self.bias + np.sum(
            [weight * features[name] for name, weight in WEIGHTS.items()], 0
        )
        kept = without_repeats(boxes, logits, MOST_OVERLAP)[:MOST_PER_PICTURE]
        return Proposals(boxes[kept], logits[kept], embeddings[kept].astype(np.float16))


def _embeddings(grid: Floats, boxes: Floats, centre: Floats) -> Floats:
    """For each box, how its mean patch differs from the background's."""
    covers = coverage(boxes, *grid.shape[:2])
    means = covers @ grid.reshape(covers.shape[1], -1) / covers.sum(axis=1, keepdims=True)
    return unit_rows(means - centre)


def _log_aspect_ratios(grid: Floats, boxes: Floats) -> Floats:
    return np.log(boxes[:, 2] * grid.shape[1] / (boxes[:, 3] * grid.shape[0]))


def _blobs(heat: Floats) -> tuple[Floats, dict[str, Floats]]:
    """The box of each connected piece at each level, and what can be said of the pieces."""
    fine = cv2.resize(heat, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_LINEAR)
    rows = []
    for level in LEVELS if fine.max() > LEAST_PEAK else ():
        above = (fine > level).astype(np.uint8)
        _, pieces, extents, _ = cv2.connectedComponentsWithStats(above, connectivity=4)
        for piece, (x, y, width, height, area) in enumerate(extents.tolist()):
            window = np.s_[y : y + height, x : x + width]
            if piece and area >= FINER**2:
                own = fine[window][pieces[window] == piece]
                rows.append((x, y, width, height, area, level, own.max(), own.mean()))
    table = np.reshape(rows, (-1, 8))
    table = table[table[:, 6] > LEAST_PEAK]
    areas, levels, peaks, means = table[:, 4:].T
    sizes = np.log(areas / FINER**2)
    return table[:, :4] / np.tile(fine.shape[::-1], 2), {
        "peak": peaks,
        "blob heat": means,
        "level": levels / peaks,
        "level squared": (levels / peaks) ** 2,
        "size": sizes,
        "size squared": sizes**2,
        "fullness": areas / (table[:, 2] * table[:, 3]),
    }


def _contrasts(heat: Floats, boxes: Floats) -> dict[str, Floats]:
    margin = RING_PATCHES / np.array(heat.shape[::-1])
    inside = coverage(boxes, *heat.shape)
    ring = coverage(boxes + np.concatenate([-margin, 2 * margin]), *heat.shape) - inside
    return {
        "box heat": inside @ heat.ravel() / inside.sum(axis=1),
        "ring heat": ring @ heat.ravel() / (ring.sum(axis=1) + 1),
    }
