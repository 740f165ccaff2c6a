"""All four datasets from no answers to a tenth answered, with and without slips."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from common import data_folder, publish
from from_nothing import DATASETS, WITH_CHOICES, from_nothing
from people import Slipping

SEEDS = 3
PERCENT = 10
# The two large matrices get fewer fits, which saves time and loses a little.
GROWTH = {"catalogue": 1 / 12, "blood": 1 / 12, "apascal": 1 / 3, "corel5k": 1 / 2}


def run(data: Path, job: tuple[str, bool, int]) -> dict[str, float]:
    name, slips, seed = job
    with from_nothing(data, name, seed) as labeller:
        labeller.growth = GROWTH[name]
        if slips:
            labeller.person = Slipping(labeller.option_counts(), seed)
        labeller.answer_questions(labeller.share(PERCENT // 2))
        halfway = labeller.expected_over_wrong()
        labeller.answer_questions(labeller.share(PERCENT))
        found = {
            "right": labeller.right(),
            "f1": np.nan if name in WITH_CHOICES else labeller.f1(),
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


def row(name: str, slips: bool, runs: list[dict[str, float]]) -> list[str]:
    mean = {key: np.mean([own[key] for own in runs]) for key in runs[0]}
    right = [own["right"] for own in runs]
    ratios = [own[key] for own in runs for key in ("halfway", "ratio")]
    return [
        name,
        f"{Slipping.SHARE:.0%}".replace("%", " %") if slips else "none",
        f"{mean['right']:.1f} ({min(right):.1f} to {max(right):.1f})",
        "" if np.isnan(mean["f1"]) else f"{mean['f1']:.1f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        *(f"{mean[key]:,.0f}" for key in ("answers", "looks", "keys")),
        f"{mean['items']:,.0f} / {mean['cells']:,.0f}",
    ]


def main() -> None:
    data = data_folder(__doc__)
    groups = list(product(DATASETS, (False, True)))
    jobs = [(*group, seed) for group in groups for seed in range(SEEDS)]
    with ProcessPoolExecutor(2) as pool:
        found = dict(zip(jobs, pool.map(partial(run, data), jobs), strict=True))
    rows = [row(*group, [found[*group, seed] for seed in range(SEEDS)]) for group in groups]
    quality = ["Right, %", "F1", "Expected ÷ truly wrong"]
    effort = ["Answers", "Looks", "Keys", "One key a field: looks / keys"]
    publish("scoreboard", ["Dataset", "Slips", *quality, *effort], rows)


if __name__ == "__main__":
    main()
