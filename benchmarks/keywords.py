"""What a few photos with typed keywords give the others, in an export."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from common import data_parser, publish
from labeller import Labeller
from protocol import from_nothing, in_parallel

from annotator.labels.estimates import Estimates
from annotator.labels.records import YES

PHOTOS = 300
THEMES = 10
TYPED = 40


def judged(labeller: Labeller, estimates: Estimates) -> list[float]:
    """On the other photos: F1, and how many get no keyword."""
    said = labeller.cells(estimates.without_blind_guesses()).completed[TYPED:] == YES
    true = labeller.truth[TYPED:] == YES
    return [200 * (said & true).sum() / (said.sum() + true.sum()), (~said.any(axis=1)).sum()]


def measure(data: Path, run: tuple[int, bool]) -> list[list[float]]:
    seed, validation = run
    with from_nothing(
        data, "corel5k", seed, part=slice(PHOTOS), validation=validation, themes=THEMES
    ) as labeller:
        typed = np.zeros(labeller.truth.shape, bool)
        typed[:TYPED] = True
        rows = []
        for has_noes in (False, True):
            labeller.answer_only(typed, tags_typed=not has_noes)
            at_half = replace(labeller.estimates, cuts=Estimates().cuts)
            rows.append(judged(labeller, labeller.estimates) + judged(labeller, at_half))
    return rows


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--validation", action="store_true", help="the photos to tune on")
    given = parser.parse_args()
    runs = [(seed, given.validation) for seed in given.seeds]
    means = np.mean(in_parallel(measure, given.data, runs), axis=0)
    rows = [[name, *own] for name, own in zip(("Typed", "With noes too"), means, strict=True)]
    header = ["Keywords", "F1", "Photos with none", "Cut at one half: F1", "Photos with none"]
    publish("keywords-validation" if given.validation else "keywords", header, rows)


if __name__ == "__main__":
    main()
