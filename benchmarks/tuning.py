"""Blood with 1,000 random items answered in full, before and after tuning."""

import time
from pathlib import Path

import numpy as np
from common import data_folder, publish
from from_nothing import from_nothing

ITEMS = 1000


def measure(data: Path, name: str) -> list[object]:
    with from_nothing(data, name) as labeller:
        project = labeller.project
        count, width = labeller.truth.shape
        answered, others = np.split(np.random.default_rng(0).permutation(count), [ITEMS])
        labeller.answer(np.repeat(answered, width), np.tile(np.arange(width), ITEMS))
        before = (labeller.cells().completed == labeller.truth)[others]

        start = time.monotonic()
        list(project.tune(project.tuning_job()))
        list(project.analyse())
        labeller.features = project.feature_set()
        labeller.learn()
        minutes = (time.monotonic() - start) / 60

        after = (labeller.cells().completed == labeller.truth)[others]
        best = int(np.argmax(after.sum(axis=0) - before.sum(axis=0)))
        most = " to ".join(f"{100 * right[:, best].mean():.1f}" for right in (before, after))
        return [
            name,
            100 * before.mean(),
            100 * after.mean(),
            f"{len(labeller.estimates.tuned_fields)} of {width}",
            f"{labeller.cells().fields[best].name}, {most}",
            minutes,
        ]


def main() -> None:
    data = data_folder(__doc__)
    header = ["Dataset", "Right before, %", "After, %", "Fields that keep it", "Gains most"]
    publish("tuning", [*header, "Minutes"], [measure(data, "blood")])


if __name__ == "__main__":
    main()
