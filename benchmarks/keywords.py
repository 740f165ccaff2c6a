"""What a few photos with typed keywords give the others, in an export."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from common import data_parser, publish
from labeller import Labeller
from protocol import from_nothing, in_parallel
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize

from annotator.labels.estimates import Estimates
from annotator.labels.kinds import TAGS
from annotator.labels.records import YES

PHOTOS = 300
THEMES = 10
TYPED = 40


def scored(said: np.ndarray, true: np.ndarray) -> list[float]:
    """F1, and how many photos get no keyword."""
    return [200 * (said & true).sum() / (said.sum() + true.sum()), (~said.any(axis=1)).sum()]


def judged(labeller: Labeller, estimates: Estimates) -> list[float]:
    said = labeller.cells(estimates.without_blind_guesses()).completed[TYPED:] == YES
    return scored(said, labeller.truth[TYPED:] == YES)


def by_kernel_ridge(labeller: Labeller) -> list[float]:
    """The baseline: scikit-learn's kernel ridge regression on the same vectors, cut at 0.3."""
    vectors = labeller.project.feature_set().vectors_of(TAGS, np.arange(PHOTOS))
    points = normalize(vectors - vectors.mean(axis=0))
    true = labeller.truth == YES
    rates = true[:TYPED].mean(axis=0)
    ridge = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.4).fit(
        points[:TYPED], true[:TYPED] - rates
    )
    return scored(ridge.predict(points[TYPED:]) + rates > 0.3, true[TYPED:])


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
            rows.append(judged(labeller, labeller.estimates))
        rows.append(judged(labeller, replace(labeller.estimates, cuts=Estimates().cuts)))
        rows.append(by_kernel_ridge(labeller))
    return rows


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--validation", action="store_true", help="the photos to tune on")
    given = parser.parse_args()
    runs = [(seed, given.validation) for seed in given.seeds]
    means = np.mean(in_parallel(measure, given.data, runs), axis=0)
    names = "Typed", "With noes too", "Those, cut at one half", "Kernel ridge, cut at 0.3"
    rows = [[name, *own] for name, own in zip(names, means, strict=True)]
    header = ["Keywords", "F1", "Photos with none"]
    publish("keywords-validation" if given.validation else "keywords", header, rows)


if __name__ == "__main__":
    main()
