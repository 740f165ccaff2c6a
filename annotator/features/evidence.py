"""Finds where on a picture the evidence for a tag or a field's value lies.

An example's vector is the mean of its patches. So a linear model that tells examples from others
also scores the mean patch of each superpixel.
"""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter, mean

from annotator.common.arrays import Floats, Ints
from annotator.features.messages import Evidence, EvidenceWanted
from annotator.features.plan import AnalysisPlan
from annotator.store.cache.analysis_cache import Cache, part_name
from annotator.store.cache.row_store import file_key
from annotator.vision.encoders.protocol import Encoder
from annotator.vision.ncuts import SIDE, superpixels

# In units of an example's mean squared length.
RIDGE = 1.0
# In shares of the picture's longer side.
BLUR = 0.03


class EvidenceFinder:
    """Keeps the last picture's vectors, since a person points at one tag after another."""

    def __init__(self) -> None:
        self._last: tuple[bytes, Ints, Floats] = b"", np.zeros(0, int), np.zeros(0)
        self._width = 1

    def find(
        self, plan: AnalysisPlan, wanted: EvidenceWanted, load_encoder: Callable[[], Encoder]
    ) -> Evidence:
        places = [(plan.paths[at], part_name(box)) for at, box in wanted.examples + wanted.others]
        known = Cache(plan.cache).vectors_at(plan.encoder, places)
        is_known = np.array([rows is not None for rows in known], bool)
        is_example = (np.arange(len(known)) < len(wanted.examples))[is_known]
        if is_example.all() or not is_example.any():
            return Evidence(wanted, np.zeros((1, 1), int), np.zeros(1))
        file = plan.picture(wanted.image)
        if self._last[0] != (key := file_key(file.path, "", file, plan.encoder)):
            picture = file.read(SIDE)
            pixels = picture.pixels
            self._width = picture.width
            regions = superpixels(pixels)[0]
            self._last = key, regions, load_encoder().encode([pixels], [regions])[0][1:]
        _, regions, parts = self._last
        # A transformer's summary token is the same for every part.
        varying = np.ptp(parts, axis=0) > 0
        vectors = np.array([rows[0, varying] for rows in known if rows is not None], np.float32)
        scores = parts[:, varying] @ _ridge_weights(vectors, 1.0 * is_example)
        # Single parts are noisy, and an object is larger than one.
        smooth = gaussian_filter(
            scores[regions], BLUR * max(regions.shape), mode="constant", cval=scores.mean()
        )
        is_inside = np.ones(regions.shape, bool)
        if wanted.within:
            x, y, width, height = np.multiply(wanted.within, regions.shape[1] / self._width)
            down, across = np.indices(regions.shape) + 0.5
            is_inside = (across >= x) & (across <= x + width) & (down >= y) & (down <= y + height)
        every = np.arange(len(scores))
        leads = (mean(smooth, regions, every) - smooth.mean()).clip(0)
        leads *= mean(is_inside, regions, every) > 0.5
        return Evidence(wanted, regions, leads / max(leads.max(), 1e-12))


def _ridge_weights(vectors: Floats, targets: Floats) -> Floats:
    points = vectors - vectors.mean(axis=0)
    gram = points @ points.T
    gram += (RIDGE * gram.diagonal().mean() + 1e-9) * np.eye(len(points))
    return points.T @ np.linalg.solve(gram, targets - targets.mean())
