"""aPascal-12k with categories given and cells answered at random: ranking and calibration."""

from collections import defaultdict
from unittest.mock import patch

import numpy as np
from common import APascal, data_folder, mean_scores, publish

from annotator.labels.arrays import Floats, Ints
from annotator.labels.records import OPEN
from annotator.learn.attributes.auxiliary import from_categories
from annotator.learn.attributes.blend import Blend
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
from annotator.learn.metrics import category_rates

SHARES = (0.01, 0.1)
DRAWS = 6
BINS = 15


def calibration_error(truth: Ints, estimates: Floats) -> float:
    bins = np.minimum((estimates * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, estimates - truth)).sum() / len(truth))


def estimates_by_method(data: APascal, answers: Ints) -> dict[str, Floats]:
    problem = Problem(
        data.features,
        answers,
        from_categories(data.features, data.categories)[0],
        data.boxes,
        data.categories,
    )
    values = np.where(answers == OPEN, np.nan, answers)
    rates, counts = category_rates(values, data.categories, len(data.category_names))
    smoothed = (np.nan_to_num(rates) * counts + np.nanmean(values, axis=0)) / (counts + 1)
    default = Completer(problem)
    blend = default.model
    assert isinstance(blend, Blend)
    found = {
        "Rate in the item's category": smoothed[data.categories],
        "BR": Completer(problem, "br").probabilities(),
        "Concat": Completer(problem, "concat").probabilities(),
        "Transductive": Completer(problem, "transductive").probabilities(),
        "**Default**": default.probabilities(),
    }
    without = {
        "pooling": {"weights": blend.weights * [1, 0, 1, 1]},
        "an item's other answers": {"weights": blend.weights * [1, 1, 0, 1], "couplings": None},
        "absence": {"absence": None},
        "its transductive part": {"share": 0},
        "its logistic part": {"share": 1},
    }
    for name, changes in without.items():
        with patch.multiple(blend, **changes):
            found[f"Default without {name}"] = default.probabilities()
    return found


def main() -> None:
    data = APascal.read(data_folder(__doc__))
    results = defaultdict(list)
    for share in SHARES:
        for draw in range(DRAWS):
            hidden = np.random.default_rng(draw).random(data.truth.shape) >= share
            answers = np.where(hidden, OPEN, data.truth).astype(np.int8)
            for method, estimates in estimates_by_method(data, answers).items():
                masks = hidden, hidden & ~data.training[:, None]
                scores = [mean_scores(data.truth, estimates, mask)[0] for mask in masks]
                masks = hidden, hidden & (estimates >= 0.02)
                scores += [calibration_error(data.truth[mask], estimates[mask]) for mask in masks]
                results[method, share].append(scores)
    rows = []
    for method in dict.fromkeys(method for method, _ in results):
        few, more = (np.mean(results[method, share], axis=0) for share in SHARES)
        rows.append([method, few[0], more[0], few[1], more[1], f"{more[2]:.4f}", f"{more[3]:.4f}"])
    header = ["Method", "mAP, 1 %", "mAP, 10 %", "Test split, 1 %", "Test split, 10 %"]
    publish("attributes", [*header, "ECE, 10 %", "ECE from 0.02 up"], rows)


if __name__ == "__main__":
    main()
