"""aPascal-12k with categories given and cells answered at random: ranking and calibration."""

from collections import defaultdict

import numpy as np
from common import APascal, data_folder, mean_scores, publish

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN
from annotator.learn.attributes.auxiliary import from_categories
from annotator.learn.attributes.methods import complete
from annotator.learn.attributes.problem import ItemInputs, Problem
from annotator.learn.evaluation.metrics import category_rates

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
    return {
        "Rate in the item's category": smoothed[data.categories],
        "BR": complete(problem, "br").probabilities,
        "Concat": complete(problem, "concat").probabilities,
        "Transductive": complete(problem, "transductive").probabilities,
        "**Default**": complete(problem).probabilities,
    }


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
