"""Catalogue and blood from nothing, answered by a simulated person who slips at random."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import data_folder, publish
from fields import DATASETS, from_schema
from threadpoolctl import threadpool_limits

from annotator.common.arrays import Ints
from annotator.labels.records import OPEN, How
from annotator.learn.asking.mistakes import suspicions

SLIPS = 0.05
PERCENT = 20


def run(data: Path, name: str, looks_again: bool) -> list[object]:
    random = np.random.default_rng(0)
    with from_schema(data, name) as labeller:
        counts = np.array([len(field.options) for field in labeller.project.labels.fields])

        def says(places: Ints, values: Ints) -> Ints:
            others = (values + random.integers(1, counts[places])) % counts[places]
            return np.where(random.random(len(values)) < SLIPS, others, values)

        labeller.says = says
        labeller.looks_again = looks_again
        labeller.answer_questions(labeller.truth.size * PERCENT // 100)
        cells = labeller.cells()
        slipped = (cells.answers != OPEN) & (cells.answers != labeller.truth)
        listed = slipped[suspicions(cells) > 0]
        return [
            name,
            f"{np.count_nonzero(cells.hows == How.CHECKED):,}",
            labeller.right(),
            labeller.expected_over_wrong(),
            f"{slipped.sum():,}",
            100 * listed.sum() / slipped.sum(),
            100 * listed.mean(),
        ]


def measure(data: Path, name: str) -> list[list[object]]:
    return [run(data, name, looks_again) for looks_again in (False, True)]


def main() -> None:
    data = data_folder(__doc__)
    with ProcessPoolExecutor(len(DATASETS)) as pool, threadpool_limits(1):
        catalogue, blood = pool.map(partial(measure, data), DATASETS)
    header = ["Dataset", "Second looks", "Right, %", "Expected ÷ truly wrong", "Slips left"]
    publish("slips", [*header, "Of them listed, %", "Precision, %"], catalogue + blood)


if __name__ == "__main__":
    main()
