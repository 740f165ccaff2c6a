"""Chooses a project's framing, by trying some on the encoder before it is tuned."""

from collections.abc import Generator, Iterator

import numpy as np
from PIL import Image
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.model_selection import GroupKFold, cross_val_score

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN
from annotator.vision.tuning.framing import Framing
from annotator.vision.tuning.network import FieldNetwork

CLOSE_ZOOM = 0.6
TRIED_ITEMS = 256
AT_ONCE = 16
PENALTIES = (10.0, 100.0, 1000.0, 10_000.0)
# Pictures have no way up if turned ones are told from plain ones less often than this.
TOLD_APART = 0.65


def choose_framing(
    network: FieldNetwork, images: list[Image.Image], values: Ints
) -> Iterator[None]:
    """Set the network's framing, yielding between batches.

    `values` are the images' answers, images × fields. The best-answered come first.
    """
    images = images[:TRIED_ITEMS]
    plain = {}
    for zoom in (1.0, CLOSE_ZOOM):
        plain[zoom] = yield from _described(network, images, Framing(zoom), 0)
    zoom = min(plain, key=lambda zoom: _left_out_error(plain[zoom], values[:TRIED_ITEMS]))
    turned = yield from _described(network, images, Framing(zoom, turns=True), 1)
    network.framing = Framing(zoom, _told_apart(plain[zoom], turned) < TOLD_APART)


def _described(
    network: FieldNetwork, images: list[Image.Image], framing: Framing, view: int
) -> Generator[None, None, Floats]:
    parts = []
    for start in range(0, len(images), AT_ONCE):
        yield
        crops = network.squares(images[start : start + AT_ONCE], framing)
        parts.append(network.describe(framing.fixed(crops, network.side, view)).cpu().numpy())
    return np.concatenate(parts, dtype=np.float64)


def _left_out_error(features: Floats, values: Ints) -> float:
    """The squared error of a ridge regression for each field, summed over left-out answers."""
    total = 0.0
    for answers in values.T:
        given = answers != OPEN
        one_hot = answers[given, None] == np.unique(answers[given])
        if one_hot.shape[1] > 1:
            ridge = RidgeCV(PENALTIES).fit(features[given], one_hot.astype(float))
            total -= ridge.best_score_ * one_hot.size
    return total


def _told_apart(plain: Floats, turned: Floats) -> float:
    """How often a linear model tells which of the two an unseen picture's view is."""
    count = len(plain)
    scores = cross_val_score(
        RidgeClassifierCV(PENALTIES),
        np.concatenate([plain, turned]),
        np.repeat([0, 1], count),
        groups=np.tile(np.arange(count), 2),
        cv=GroupKFold(3),
    )
    return float(scores.mean())
