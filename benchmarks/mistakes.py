"""aPascal-12k with 3 % of the answers flipped: the mistakes list beside cleanlab's."""

import numpy as np
from cleanlab.filter import find_label_issues
from common import data_folder, publish
from simulated import Annotator, on_apascal

from annotator.common.arrays import Bools
from annotator.labels.records import OPEN
from annotator.labels.views.cells import Cells
from annotator.learn.asking.mistakes import suspicions

SLIPS = 0.03


def by_cleanlab(cells: Cells) -> Bools:
    """Attribute by attribute, with its default settings, on the same held-out estimates."""
    flagged = np.zeros(cells.answers.shape, bool)
    for column, (answers, estimates) in enumerate(
        zip(cells.answers.T, cells.estimates.T, strict=True)
    ):
        rows = np.flatnonzero(answers != OPEN)
        if np.bincount(answers[rows], minlength=2).min() > 1:
            chances = np.stack([1 - estimates[rows], estimates[rows]], axis=1).astype(float)
            flagged[rows, column] = find_label_issues(answers[rows].astype(int), chances, n_jobs=1)
    return flagged


def compare(name: str, annotator: Annotator) -> list[list[object]]:
    cells = annotator.cells()
    flipped = (cells.answers != OPEN) & (cells.answers != annotator.truth)
    ours = flipped[suspicions(cells) > 0]
    theirs = flipped[by_cleanlab(cells)]
    lists = {"**Likely mistakes**": ours, "cleanlab": theirs}
    if len(theirs) < len(ours):
        lists["Likely mistakes, cut to cleanlab's length"] = ours[: len(theirs)]
    return [
        [name, method, f"{len(hits):,}", 100 * hits.mean(), 100 * hits.sum() / flipped.sum()]
        for method, hits in lists.items()
    ]


def main() -> None:
    data = data_folder(__doc__)
    with on_apascal(data, "mistakes") as annotator:
        annotator.slips = SLIPS
        annotator.answer_at_random(10)
        annotator.learn()
        rows = compare("Random", annotator)
    with on_apascal(data, "mistakes") as annotator:
        annotator.slips = SLIPS
        annotator.learn()
        for percent in (0.25, 0.5, *range(1, 11)):
            annotator.answer(*annotator.questions().ranked(annotator.lacking(percent)))
            annotator.learn()
        rows += compare("Guided", annotator)
    publish("mistakes", ["Cells", "List", "Listed", "Precision", "Recall"], rows)


if __name__ == "__main__":
    main()
