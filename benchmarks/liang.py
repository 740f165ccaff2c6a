"""Liang et al.'s protocol on aPascal."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import data_folder, plot, publish
from measures import mean_scores
from protocol import training_images
from threadpoolctl import threadpool_limits

from annotator.common.arrays import Bools, Floats, Ints
from annotator.formats.reading import read_source
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import (
    CategoryRegression,
    SemanticPooling,
    SemanticPropagation,
)
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models
from annotator.learn.projections import PrincipalAxes, fit_reducer
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, Problem, yes_no_targets
from annotator.training.wordnet import senses as wordnet

PERCENTS = (10, 20, 30, 40, 50)
REPEATS = 5
RUNS = {
    "BR": ("br", "none"),
    "Concat": ("concat", "categories"),
    "Transductive, no auxiliary labels": ("transductive", "none"),
    "Transductive, categories": ("transductive", "categories"),
    "Transductive, semantic pooling": ("transductive", "pooling"),
    "Transductive, semantic propagation": ("transductive", "propagation"),
    "Default": ("auto", "categories"),
}


@dataclass(frozen=True)
class APascal:
    truth: Ints
    features: Floats
    categories: Ints
    category_names: list[str]
    posteriors: Floats
    training: Bools
    """Whether an item is in the dataset's own training split."""

    @classmethod
    def read(cls, data: Path) -> "APascal":
        folder = data / "apascal"
        source = read_source(folder / "table.csv")

        def by_item(file: str, *arrays: str) -> list[Floats]:
            with np.load(folder / file) as saved:
                place = {name: row for row, name in enumerate(saved["ids"])}
                return [saved[name][[place[e.id] for e in source.entries]] for name in arrays]

        posteriors = np.zeros((len(source.entries), 1000), np.float32)
        np.put_along_axis(
            posteriors, *by_item("imagenet-top30.npz", "classes", "probabilities"), axis=1
        )
        names, categories = np.unique(
            [entry.category for entry in source.entries], return_inverse=True
        )
        training = training_images(data)
        return cls(
            np.stack([column.values for column in source.columns[ATTRIBUTES]], axis=1),
            fit_reducer(*by_item("dinov2-small.npz", "vectors"), PrincipalAxes.fit)[1],
            categories,
            names.tolist(),
            posteriors,
            np.array([entry.image in training for entry in source.entries]),
        )


def main() -> None:
    # The matrices are small, and several threads only get in each other's way.
    threadpool_limits(1)
    data = APascal.read(data_folder(__doc__))
    results = defaultdict(list)
    senses = [wordnet.chosen_sense(name, "") for name in data.category_names]
    similarity = np.stack([wordnet.imagenet_similarity(sense) for sense in senses], axis=1)
    for repeat in range(REPEATS):
        random = np.random.default_rng(repeat)
        training = random.permutation(np.flatnonzero(data.training))
        rows = np.concatenate([training[: len(training) // 2], np.flatnonzero(~data.training)])
        features = data.features[rows]
        truth = data.truth[rows]
        fitting = data.training[rows]
        posteriors = data.posteriors[rows]
        categories = np.where(fitting, data.categories[rows], NONE)
        regression = CategoryRegression.fit(features, categories, np.unique(data.categories))
        auxiliary = {
            "none": features[:, :0],
            "categories": regression.labels(features, categories),
            "pooling": SemanticPooling.fit(posteriors).labels(posteriors),
            "propagation": SemanticPropagation.fit(similarity).labels(posteriors),
        }
        judged = np.broadcast_to(~fitting[:, None], truth.shape)
        for percent in PERCENTS:
            seen = ~judged & (random.random(truth.shape) < percent / 100)
            answers = np.where(seen, truth, OPEN).astype(np.int8)
            for name, (method, source) in RUNS.items():
                problem = Problem(Inputs(features, auxiliary[source]), yes_no_targets(answers))
                pipeline = Pipeline(field_models(method), problem, Memo())
                estimates = np.hstack([pipeline.chances(target) for target in problem.targets])
                results[name, percent].append(mean_scores(truth, estimates, judged))
    means = {name: np.array([np.mean(results[name, p], axis=0) for p in PERCENTS]) for name in RUNS}
    table = [
        [name, *(f"{ap:.1f} / {auc:.1f}" for ap, auc in scores)] for name, scores in means.items()
    ]
    publish("liang", ["mAP / mAUC", *(f"{percent} %" for percent in PERCENTS)], table)
    lines = {name: (PERCENTS, scores[:, 0]) for name, scores in means.items()}
    plot("liang", "cells of the fitting half answered, %", "mAP on the test split", lines)


if __name__ == "__main__":
    main()
