"""aPascal-12k with categories given and cells answered at random: ranking and calibration."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from common import APascal, data_folder, mean_scores, publish

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN
from annotator.learn.attributes.auxiliary import from_categories
from annotator.learn.attributes.blend import BlendParts, blend, fit_parts
from annotator.learn.attributes.methods import METHODS, complete
from annotator.learn.attributes.problem import ItemInputs, Problem
from annotator.learn.evaluation.metrics import category_rates
from annotator.learn.memo import Memo

SHARES = (0.01, 0.1)
DRAWS = 6
BINS = 15


def calibration_error(truth: Ints, estimates: Floats) -> float:
    bins = np.minimum((estimates * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, estimates - truth)).sum() / len(truth))


def estimates_by_method(data: APascal, answers: Ints) -> dict[str, Floats]:
    auxiliary = from_categories(data.features, data.categories).z
    problem = Problem(ItemInputs(data.features, auxiliary, data.boxes, data.categories), answers)
    values = np.where(answers == OPEN, np.nan, answers)
    rates, counts = category_rates(values, data.categories, len(data.category_names))
    smoothed = (np.nan_to_num(rates) * counts + np.nanmean(values, axis=0)) / (counts + 1)
    found = {
        "Rate in the item's category": smoothed[data.categories],
        "BR": complete(problem, "br").probabilities,
        "Concat": complete(problem, "concat").probabilities,
        "Transductive": complete(problem, "transductive").probabilities,
        "**Default**": complete(problem).probabilities,
    }
    parts = fit_parts(problem, Memo())
    weights = parts.mixing.weights

    def remixed(**changes: object) -> BlendParts:
        return replace(parts, mixing=replace(parts.mixing, **changes))

    without = {
        "pooling": remixed(weights=weights * [1, 0, 1, 1]),
        "an item's other answers": replace(remixed(weights=weights * [1, 1, 0, 1]), couplings=None),
        "absence": replace(parts, absence=None),
        "its transductive part": remixed(share=0),
        "its logistic part": remixed(share=1),
    }
    for name, fewer in without.items():
        # In the default's place, so that attributes with hardly any noes are treated the same.
        with patch.dict(METHODS, auto=lambda problem, _, fewer=fewer: blend(problem, fewer)):
            found[f"Default without {name}"] = complete(problem).probabilities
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
