"""Catalogue and blood from nothing to a fifth answered, by simulated people who err."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import data_folder, publish
from from_nothing import WITH_CHOICES, from_nothing
from people import Confusing, Skimming, Slipping

from annotator.labels.records import OPEN, How
from annotator.learn.asking.mistakes import suspicions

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


def main() -> None:
    data = data_folder(__doc__)
    jobs = [(name, person) for name in WITH_CHOICES for person in (SLIPS_UNCHECKED, SLIPS, SKIMS)]
    with ProcessPoolExecutor(2) as pool:
        rows = list(pool.map(partial(run, data), [*jobs, ("blood", CONFUSES)]))
    quality = ["Right, %", "Of open fields, %", "Expected ÷ truly wrong"]
    mistakes = ["Wrong answers", "Of them listed, %", "Precision, %"]
    publish("slips", ["Dataset", "Person", "Second looks", *quality, *mistakes], rows)


if __name__ == "__main__":
    main()
