"""Completing imported labels: each method on aPascal's random cells, and Corel5k's yeses alone."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas
from common import publish, run_parts
from labeller import Labeller
from measures import mean_scores, summary
from protocol import (
    CorelSplit,
    add_features,
    from_nothing,
    scratch_project,
    tag_columns,
    training_images,
)
from trials import hidden_at_random, yes_no_ranking

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import OPEN
from annotator.labels.settings import Settings

SHARES = (0.01, 0.1)
DRAWS = 6
BINS = 15
METHODS = {"BR": "br", "Concat": "concat", "Transductive": "transductive", "**Default**": "auto"}


def calibration_error(truth: Ints, estimates: Floats) -> float:
    bins = np.minimum((estimates * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, estimates - truth)).sum() / len(truth))


def category_rates(labeller: Labeller, truth: Ints, hidden: Bools) -> Floats:
    """Each attribute's rate in the item's category, as if one answer had the overall rate."""
    answers = pandas.DataFrame(np.where(hidden, np.nan, truth))
    by_category = answers.groupby(labeller.truth[:, 0])
    rates = (by_category.transform("sum") + answers.mean()) / (by_category.transform("count") + 1)
    return rates.to_numpy()


def scores_of(truth: Ints, estimates: Floats, hidden: Bools, is_test: Bools) -> list[float]:
    """mAP of all items and of the test split, and the two calibration errors."""
    masks = hidden, hidden & is_test[:, None]
    scores = [mean_scores(truth, estimates, mask)[0] for mask in masks]
    masks = hidden, hidden & (estimates >= 0.02)
    return scores + [calibration_error(truth[mask], estimates[mask]) for mask in masks]


def attributes(data: Path) -> None:
    results = defaultdict(list)
    with from_nothing(data, "apascal", categories="given") as labeller:
        labels = labeller.project.labels
        is_test = ~np.isin(labels.image_names(labels.items.live()), list(training_images(data)))
        for share, draw, (title, method) in product(SHARES, range(DRAWS), METHODS.items()):
            labeller.project.settings = Settings(method=method)
            truth, chances, hidden = yes_no_ranking(
                labeller, hidden_at_random(labeller, share, draw)
            )
            found = {title: chances}
            if method == "br":
                found = {
                    "Rate in the item's category": category_rates(labeller, truth, hidden)
                } | found
            for name, estimates in found.items():
                results[name, share].append(scores_of(truth, estimates, hidden, is_test))
    rows = []
    for method in dict.fromkeys(method for method, _ in results):
        few, more = (np.mean(results[method, share], axis=0) for share in SHARES)
        rows.append([method, few[0], more[0], few[1], more[1], f"{more[2]:.4f}", f"{more[3]:.4f}"])
    header = ["Method", "mAP, 1 %", "mAP, 10 %", "Test split, 1 %", "Test split, 10 %"]
    publish("attributes", [*header, "ECE, 10 %", "ECE from 0.02 up"], rows)


def only_yes(data: Path) -> None:
    """The training tags are imported with absent tags as no, and left open."""
    split = CorelSplit(data)
    columns = tag_columns(split.tagged)
    as_attributes = split.tagged[["image"]].join(columns.replace(0, ""))
    rows = []
    runs = [(TAGS, 4500, True), (TAGS, 4500, False), (TAGS, 450, True), (TAGS, 450, False)]
    for what, count, absent_is_no in [*runs, (ATTRIBUTES, 4500, False)]:
        tagged = as_attributes if what.has_items else split.tagged
        with scratch_project("corel5k") as project:
            project.edit(operations.add_terms, what, list(columns))
            split.add_to(project, tagged[:: len(tagged) // count], absent_is_no)
            add_features(project, split.folder)
            values = project.estimates(what).values
            truth, confidences = split.cells(project, values, what)
            open_cells = values[project.labels.sheets[what].values == OPEN]
        completed = confidences >= 0.5
        f1 = 200 * (completed & truth).sum() / (completed.sum() + truth.sum())
        share = f"{100 * np.mean(open_cells >= 0.5):.2f} %"
        absent = "no" if absent_is_no else "open"
        rows.append([what, f"{count:,}", absent, summary(truth, confidences)[2], f1, share])
    header = ["Imported as", "Photos", "Absent", "F1, five tags", "F1 of completed cells"]
    publish("only-yes", [*header, "Open cells completed as yes"], rows)
    print(f"{100 * truth.mean():.2f} % of the test cells are truly yes")


if __name__ == "__main__":
    run_parts(__doc__, attributes, only_yes)
