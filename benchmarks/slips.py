"""Simulated people who err: what becomes of the table, and how many of their slips are listed."""

from pathlib import Path

import numpy as np
from common import publish, run_parts
from labeller import Labeller
from people import Confusing, Skimming, Slipping
from protocol import WITH_CHOICES, from_nothing, in_parallel

from annotator.common.arrays import Bools
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, How
from annotator.labels.views.cells import Cells
from annotator.learn.asking.mistakes import suspicions

FLIPPED = 0.03
PERCENT = 20
SLIPS_UNCHECKED = "Slips, no second looks"
SLIPS = "Slips"
CONFUSES = "Confuses options"
SKIMS = "Skims sweep pages"


def run(data: Path, job: tuple[str, str]) -> list[object]:
    name, person = job
    with from_nothing(data, name) as labeller:
        labeller.looks_again = person != SLIPS_UNCHECKED
        work = labeller.answer_questions
        if person == SKIMS:
            labeller.person = Skimming()
            work = labeller.sweep
        elif person == CONFUSES:
            labeller.person = Confusing(data / name, labeller.project.labels.fields, labeller.truth)
        else:
            labeller.person = Slipping(labeller.option_counts())
        work(labeller.share(PERCENT))
        cells = labeller.cells()
        wrong = (cells.answers != OPEN) & (cells.answers != labeller.truth)
        listed = wrong[suspicions(cells) > 0]
        return [
            name,
            person,
            f"{np.count_nonzero(cells.hows == How.CHECKED):,}",
            labeller.right(),
            100 * np.mean((cells.completed == labeller.truth)[cells.free]),
            f"{labeller.expected_over_wrong():.2f}",
            f"{wrong.sum():,}",
            100 * listed.sum() / wrong.sum(),
            100 * listed.mean(),
        ]


def people(data: Path) -> None:
    """Catalogue and blood from nothing to a fifth answered."""
    jobs = [(name, person) for name in WITH_CHOICES for person in (SLIPS_UNCHECKED, SLIPS, SKIMS)]
    rows = in_parallel(run, data, [*jobs, ("blood", CONFUSES)])
    quality = ["Right, %", "Of open fields, %", "Expected ÷ truly wrong"]
    listing = ["Wrong answers", "Of them listed, %", "Precision, %"]
    publish("slips", ["Dataset", "Person", "Second looks", *quality, *listing], rows)


def by_cleanlab(cells: Cells) -> Bools:
    """Attribute by attribute, with its default settings, on the same held-out estimates."""
    from cleanlab.filter import find_label_issues

    flagged = np.zeros(cells.answers.shape, bool)
    for column, (answers, estimates) in enumerate(
        zip(cells.answers.T, cells.estimates.T, strict=True)
    ):
        rows = np.flatnonzero(answers != OPEN)
        if np.bincount(answers[rows], minlength=2).min() > 1:
            chances = np.stack([1 - estimates[rows], estimates[rows]], axis=1).astype(float)
            flagged[rows, column] = find_label_issues(answers[rows].astype(int), chances, n_jobs=1)
    return flagged


def compare(name: str, labeller: Labeller) -> list[list[object]]:
    cells = labeller.project.cells(ATTRIBUTES, labeller.estimates)
    truth = labeller.truth[:, labeller.option_counts() == 2]
    flipped = (cells.answers != OPEN) & (cells.answers != truth)
    ours = flipped[suspicions(cells) > 0]
    theirs = flipped[by_cleanlab(cells)]
    lists = {"**Likely mistakes**": ours, "cleanlab": theirs}
    if len(theirs) < len(ours):
        lists["Likely mistakes, cut to cleanlab's length"] = ours[: len(theirs)]
    return [
        [name, method, f"{len(hits):,}", 100 * hits.mean(), 100 * hits.sum() / flipped.sum()]
        for method, hits in lists.items()
    ]


def mistakes(data: Path) -> None:
    """aPascal-12k with some answers flipped: the list of likely mistakes beside cleanlab's."""
    rows = []
    for name in ("Random", "Guided"):
        with from_nothing(data, "apascal", categories="given") as labeller:
            labeller.person = Slipping(labeller.option_counts(), share=FLIPPED)
            labeller.looks_again = False
            if name == "Random":
                labeller.answer_at_random(labeller.share(10))
            else:
                for percent in (0.25, 0.5, *range(1, 11)):
                    labeller.answer_questions(labeller.share(percent), at_once=True)
            rows += compare(name, labeller)
    publish("mistakes", ["Cells", "List", "Listed", "Precision", "Recall"], rows)


if __name__ == "__main__":
    run_parts(__doc__, people, mistakes)
