"""Liang et al.'s protocol on aPascal."""

from collections import defaultdict

import numpy as np
from common import APascal, data_folder, mean_scores, plot, publish

from annotator.jobs import wordnet
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import (
    from_categories,
    semantic_pooling,
    semantic_propagation,
)
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
from annotator.learn.likeness import likeness_of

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


def main() -> None:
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
        auxiliary = {
            "none": features[:, :0],
            "categories": from_categories(features, np.where(fitting, data.categories[rows], NONE))[
                0
            ],
            "pooling": semantic_pooling(data.posteriors[rows]),
            "propagation": semantic_propagation(data.posteriors[rows], similarity),
        }
        kinds = likeness_of(features, np.where(fitting, data.categories[rows], NONE)).kinds
        judged = np.broadcast_to(~fitting[:, None], truth.shape)
        for percent in PERCENTS:
            seen = ~judged & (random.random(truth.shape) < percent / 100)
            answers = np.where(seen, truth, OPEN).astype(np.int8)
            for name, (method, source) in RUNS.items():
                problem = Problem(features, answers, auxiliary[source], data.boxes[rows], kinds)
                model = Completer(problem, method)
                results[name, percent].append(mean_scores(truth, model.probabilities(), judged))
    means = {name: np.array([np.mean(results[name, p], axis=0) for p in PERCENTS]) for name in RUNS}
    table = [
        [name, *(f"{ap:.1f} / {auc:.1f}" for ap, auc in scores)] for name, scores in means.items()
    ]
    publish("liang", ["mAP / mAUC", *(f"{percent} %" for percent in PERCENTS)], table)
    lines = {name: (PERCENTS, scores[:, 0]) for name, scores in means.items()}
    plot("liang", "cells of the fitting half answered, %", "mAP on the test split", lines)


if __name__ == "__main__":
    main()
