"""What the Accurate encoder adds on the catalogue, and what aspects add on aPascal's real crops."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from aspects import WithoutDetails, accuracies
from common import data_folder, mean_scores, publish
from fields import PERCENTS
from from_nothing import from_nothing

from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.settings import DEFAULT_ENCODER, TEXT_ENCODER
from annotator.learn.memo import Memo
from annotator.training.learner import train

DRAWS = 3
ANSWERED = 0.1


def accurate(data: Path) -> list[list[object]]:
    with from_nothing(data, "catalogue", encoder=TEXT_ENCODER) as labeller:
        guided = []
        for percent in PERCENTS:
            labeller.answer_questions(labeller.share(percent))
            guided.append(labeller.right())
        at_random = accuracies(labeller).mean(axis=1)
    return [
        [title, " / ".join(f"{figure:.1f}" for figure in figures)]
        for title, figures in (
            ("Questions, to 5 / 10 / 20 %", guided),
            ("100 / 300 / 1,000 random items", at_random),
        )
    ]


def crops(data: Path) -> list[list[object]]:
    with from_nothing(data, "apascal", encoder=DEFAULT_ENCODER) as labeller:
        labeller.give(*np.indices(labeller.truth.shape).reshape(2, -1), labeller.truth.ravel())
        full = labeller.project.snapshot(ATTRIBUTES)
        plain = WithoutDetails.load(labeller.features.plan)
        rows: list[list[object]] = []
        for title, features in (
            ("The last layer alone", plain),
            ("**With aspects**", labeller.features),
        ):
            memo = Memo()
            scores = []
            for draw in range(DRAWS):
                hidden = np.random.default_rng(draw).random(full.said.shape) >= ANSWERED
                snapshot = replace(full, said=np.where(hidden, OPEN, full.said).astype(np.int8))
                scores.append(
                    mean_scores(full.said, train(features, snapshot, memo)[1].values, hidden)
                )
            rows.append([title, *np.mean(scores, axis=0)])
    return rows


def main() -> None:
    data = data_folder(__doc__)
    with ProcessPoolExecutor(2) as pool:
        first = pool.submit(accurate, data)
        publish("crops", ["aPascal's crops", "mAP", "mAUC"], pool.submit(crops, data).result())
        publish("accurate", ["Catalogue with SigLIP 2", "Right, %"], first.result())


if __name__ == "__main__":
    main()
