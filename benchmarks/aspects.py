"""Catalogue and blood with some random items answered in full, with and without aspects."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import data_folder, publish
from from_nothing import WITH_CHOICES, from_nothing
from labeller import Labeller
from threadpoolctl import threadpool_limits

from annotator.common.arrays import Floats, Ints
from annotator.features.feature_set import FeatureSet
from annotator.labels.records import OPEN

ITEMS = (100, 300, 1000)
DRAWS = 3


class WithoutDetails(FeatureSet):
    """The encoder's vectors alone."""

    def details(self, rows: Ints) -> None:
        return None


def accuracies(labeller: Labeller) -> Floats:
    """Sizes × fields: the percentage that is right on the unanswered items, over the draws."""
    count, width = labeller.truth.shape
    right = np.zeros((len(ITEMS), width))
    for draw in range(DRAWS):
        order = np.random.default_rng(draw).permutation(count)
        labeller.give(*np.indices((count, width)).reshape(2, -1), np.full(count * width, OPEN))
        for place, size in enumerate(ITEMS):
            labeller.answer(np.repeat(order[:size], width), np.tile(np.arange(width), size))
            same = labeller.cells().completed == labeller.truth
            right[place] += 100 * same[order[size:]].mean(axis=0) / DRAWS
    return right


def measure(data: Path, name: str) -> dict[str, list[str]]:
    """By column of the table, the figures without aspects and with them."""
    columns: dict[str, list[str]] = {}
    with from_nothing(data, name) as labeller:
        names = [field.name for field in labeller.project.labels.fields]
        for features in (WithoutDetails.load(labeller.features.plan), labeller.features):
            labeller.features = features
            right = accuracies(labeller)
            found = {f"{name}, all fields": right.mean(axis=1)}
            if "colour" in names:
                found["its colour"] = right[:, names.index("colour")]
            for title, figures in found.items():
                columns.setdefault(title, []).append(" / ".join(f"{f:.1f}" for f in figures))
    return columns


def main() -> None:
    data = data_folder(__doc__)
    with ProcessPoolExecutor(len(WITH_CHOICES)) as pool, threadpool_limits(1):
        catalogue, blood = pool.map(partial(measure, data), WITH_CHOICES)
    columns = catalogue | blood
    rows = zip(["The last layer alone", "**With aspects**"], *columns.values(), strict=True)
    publish("aspects", ["Right, %", *columns], rows)


if __name__ == "__main__":
    main()
