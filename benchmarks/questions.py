"""From a schema and no answers: how much is right, at what cost, and how soon it is learnt."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from common import publish, run_parts
from labeller import FEWEST_BETWEEN_FITS, GROWTH, Labeller
from people import Slipping
from protocol import WITH_CHOICES, WITH_VECTORS, from_nothing, in_parallel
from sklearn.kernel_ridge import KernelRidge

from annotator.learn.projections import PrincipalAxes, fit_reducer

SEEDS = 3
PERCENT = 10
PERCENTS = (5, 10, 20)
# The two large matrices get one seed and fewer fits, which saves time and loses a little.
GROWTHS = {"apascal": 1 / 3, "corel5k": 1 / 2}
ANSWERS_A_FIELD = (12, 25, 50, 100)
LEARNT_ITEMS = 1000


def to_a_tenth(data: Path, job: tuple[str, bool, int]) -> dict[str, float]:
    name, slips, seed = job
    with from_nothing(data, name, seed) as labeller:
        labeller.growth = GROWTHS.get(name, GROWTH)
        if slips:
            labeller.person = Slipping(labeller.option_counts(), seed)
        labeller.answer_questions(labeller.share(PERCENT // 2))
        halfway = labeller.expected_over_wrong()
        labeller.answer_questions(labeller.share(PERCENT))
        found = {
            "right": labeller.right(),
            "f1": np.nan if name in WITH_CHOICES else labeller.f1()[0],
            "halfway": halfway,
            "ratio": labeller.expected_over_wrong(),
            "answers": labeller.answers,
            "looks": labeller.looks,
            "keys": labeller.keys,
            "items": len(labeller.truth),
            "cells": labeller.truth.size,
        }
    print(job, found, flush=True)
    return found


def scoreboard_row(name: str, slips: bool, runs: list[dict[str, float]]) -> list[str]:
    mean = {key: np.mean([own[key] for own in runs]) for key in runs[0]}
    right = [own["right"] for own in runs]
    ratios = [own[key] for own in runs for key in ("halfway", "ratio")]
    spread = f" ({min(right):.1f} to {max(right):.1f})" if len(right) > 1 else ""
    return [
        name,
        f"{Slipping.SHARE:.0%}".replace("%", " %") if slips else "none",
        f"{mean['right']:.1f}{spread}",
        "" if np.isnan(mean["f1"]) else f"{mean['f1']:.1f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        *(f"{mean[key]:,.0f}" for key in ("answers", "looks", "keys")),
        f"{mean['items']:,.0f} / {mean['cells']:,.0f}",
    ]


def scoreboard(data: Path) -> None:
    """All four datasets to a tenth answered, with and without slips."""
    groups = list(product((*WITH_CHOICES, *WITH_VECTORS), (False, True)))
    seeds = {name: range(1 if name in GROWTHS else SEEDS) for name, _ in groups}
    jobs = [(*group, seed) for group in groups for seed in seeds[group[0]]]
    found = dict(zip(jobs, in_parallel(to_a_tenth, data, jobs), strict=True))
    rows = [
        scoreboard_row(*group, [found[*group, seed] for seed in seeds[group[0]]])
        for group in groups
    ]
    quality = ["Right, %", "F1", "Expected ÷ truly wrong"]
    effort = ["Answers", "Looks", "Keys", "One key a field: looks / keys"]
    publish("scoreboard", ["Dataset", "Slips", *quality, *effort], rows)


def baseline(labeller: Labeller) -> list[float]:
    """scikit-learn's kernel ridge on the same features, asking for the smallest margin first."""
    points = fit_reducer(labeller.project.feature_set().items().vectors, PrincipalAxes.fit)[1]
    truth = labeller.truth
    answered = np.zeros(truth.shape, bool)
    answered[np.random.default_rng(0).permutation(len(truth))[:20]] = True
    totals = list(map(labeller.share, PERCENTS))
    right = []
    while True:
        margins = np.zeros(truth.shape)
        completed = truth.copy()
        for place, (values, own) in enumerate(zip(truth.T, answered.T, strict=True)):
            targets = np.eye(values.max() + 1)[values[own]]
            model = KernelRidge(alpha=0.05, kernel="rbf", gamma=0.15).fit(points[own], targets)
            scores = model.predict(points)
            margins[:, place] = np.diff(np.sort(scores, axis=1)[:, -2:], axis=1)[:, 0]
            completed[~own, place] = scores.argmax(axis=1)[~own]
        if answered.sum() == totals[len(right)]:
            right.append(100 * float(np.mean(completed == truth)))
            if len(right) == len(totals):
                return right
        count = min(
            max(FEWEST_BETWEEN_FITS, answered.sum() // 12), totals[len(right)] - answered.sum()
        )
        answered.ravel()[np.argsort(np.where(answered, np.inf, margins), axis=None)[:count]] = True


def by_each_way(data: Path, name: str) -> dict[str, list[object]]:
    rows: dict[str, list[object]] = defaultdict(list)
    with from_nothing(data, name) as labeller:
        for percent in PERCENTS:
            labeller.answer_questions(labeller.share(percent))
            rows["**Questions**"].append(labeller.right())
            rows["Their expected wrong ÷ truly wrong"].append(
                f"{labeller.expected_over_wrong():.2f}"
            )
        plain = baseline(labeller)
    with from_nothing(data, name) as labeller:
        for percent in PERCENTS:
            labeller.sweep(labeller.share(percent))
            rows["Sweep pages"].append(labeller.right())
            rows["Their crops that needed a key, %"].append(100 * labeller.keys / labeller.answers)
    with from_nothing(data, name) as labeller:
        for percent in PERCENTS:
            labeller.answer_at_random(labeller.share(percent))
            rows["Random fields"].append(labeller.right())
    return rows | {"Baseline: kernel ridge, smallest margin first": [*plain]}


def fields(data: Path) -> None:
    """Catalogue and blood by questions, by pages, at random, and by a baseline."""
    catalogue, blood = in_parallel(by_each_way, data, WITH_CHOICES)
    header = [f"{name} {percent} %" for name in WITH_CHOICES for percent in PERCENTS]
    rows = [[title, *figures, *blood[title]] for title, figures in catalogue.items()]
    publish("fields", ["Fields right, %", *header], rows)


def learnt_counts(data: Path, job: tuple[str, bool, int]) -> list[int]:
    """How many fields are learnt at each stage, and last how many there are."""
    name, is_chance, seed = job
    counts = []
    with from_nothing(data, name, seed, part=slice(LEARNT_ITEMS)) as labeller:
        if is_chance:
            labeller.truth = np.random.default_rng(seed).permuted(labeller.truth, axis=0)
        keys = labeller.project.labels.value_keys(labeller.what)
        for answers in ANSWERS_A_FIELD:
            labeller.answer_questions(answers * len(keys))
            counts.append(int(np.isin(keys, labeller.estimates.learnt).sum()))
    return [*counts, len(keys)]


def learnt(data: Path) -> None:
    """How soon real fields count as learnt, and how often fields of pure chance do."""
    rows = []
    for name, is_chance in product(WITH_CHOICES, (False, True)):
        jobs = [(name, is_chance, seed + 1) for seed in range(SEEDS)]
        *counts, total = np.sum(in_parallel(learnt_counts, data, jobs), axis=0)
        title = f"{name}, shuffled" if is_chance else name
        rows.append([title, *(f"{count} of {total}" for count in counts)])
    publish("learnt", ["Answers a field", *map(str, ANSWERS_A_FIELD)], rows)


if __name__ == "__main__":
    run_parts(__doc__, scoreboard, fields, learnt)
