"""Catalogue and blood from a schema and no answers. The tables answer what is asked."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import data_folder, publish
from from_nothing import WITH_CHOICES, from_nothing
from labeller import FEWEST_BETWEEN_FITS, Labeller
from sklearn.kernel_ridge import KernelRidge
from threadpoolctl import threadpool_limits

from annotator.learn.projections import principal_components

PERCENTS = (5, 10, 20)


def baseline(labeller: Labeller) -> list[float]:
    """scikit-learn's kernel ridge on the same features, asking for the smallest margin first."""
    points = principal_components(labeller.features.items().vectors)
    truth = labeller.truth
    answered = np.zeros(truth.shape, bool)
    answered[np.random.default_rng(0).permutation(len(truth))[:20]] = True
    totals = [truth.size * percent // 100 for percent in PERCENTS]
    right = []
    while True:
        margins = np.zeros(truth.shape)
        completed = truth.copy()
        for place, (values, own) in enumerate(zip(truth.T, answered.T, strict=True)):
            targets = np.eye(values.max() + 1)[values[own]]
            model = KernelRidge(alpha=0.05, kernel="rbf", gamma=0.15).fit(points[own], targets)
            scores = model.predict(points)
            margins[:, place] = np.diff(np.sort(scores, axis=1)[:, -2:], axis=1)[:, 0]
            completed[~own, place] = scores.argmax(axis=1)[~own]
        if answered.sum() == totals[len(right)]:
            right.append(100 * float(np.mean(completed == truth)))
            if len(right) == len(totals):
                return right
        count = min(
            max(FEWEST_BETWEEN_FITS, answered.sum() // 12), totals[len(right)] - answered.sum()
        )
        answered.ravel()[np.argsort(np.where(answered, np.inf, margins), axis=None)[:count]] = True


def measure(data: Path, name: str) -> dict[str, list[object]]:
    rows: dict[str, list[object]] = defaultdict(list)
    with from_nothing(data, name) as labeller:
        for percent in PERCENTS:
            labeller.answer_questions(labeller.share(percent))
            rows["**Questions**"].append(labeller.right())
            rows["Their expected wrong ÷ truly wrong"].append(
                f"{labeller.expected_over_wrong():.2f}"
            )
        plain = baseline(labeller)
    with from_nothing(data, name) as labeller:
        for percent in PERCENTS:
            labeller.sweep(labeller.share(percent))
            rows["Sweep pages"].append(labeller.right())
            rows["Their crops that needed a key, %"].append(100 * labeller.keys / labeller.answers)
    with from_nothing(data, name) as labeller:
        for percent in PERCENTS:
            labeller.answer_at_random(labeller.share(percent))
            rows["Random fields"].append(labeller.right())
    return rows | {"Baseline: kernel ridge, smallest margin first": [*plain]}


def main() -> None:
    data = data_folder(__doc__)
    with ProcessPoolExecutor(len(WITH_CHOICES)) as pool, threadpool_limits(1):
        catalogue, blood = pool.map(partial(measure, data), WITH_CHOICES)
    header = [f"{name} {percent} %" for name in WITH_CHOICES for percent in PERCENTS]
    rows = [[title, *figures, *blood[title]] for title, figures in catalogue.items()]
    publish("fields", ["Fields right, %", *header], rows)


if __name__ == "__main__":
    main()
