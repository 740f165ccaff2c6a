"""Large yes/no grids from nothing: guided questions against random ones."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import plot, publish, run_parts
from done import Run, start
from labeller import Labeller
from protocol import from_nothing, in_parallel

from annotator.labels.settings import Settings

STEPS = (0.25, 0.5, 1, 1.5, *np.arange(2, 15.1, 0.5).tolist())
PAGE_STEPS = (0.5, *range(1, 16))
RANDOM_STEPS = (1, 2, 3.5, 5, 7.5, 10, 15)
TAG_STEPS = (0.25, 0.5, 0.75, 1, 1.33, 1.67, 2, 2.5, 3, 4, 5, 6, 8, 10, 12.5, 15)
RARE_ANSWERS = (400, 600, 800, 1000, 1200)
SHOWN = (2, 5, 10, 15)
SHARES = [f"{percent} %" for percent in SHOWN]


class Score(NamedTuple):
    micro: float
    macro: float
    expected: float
    wrong: int

    @property
    def f1(self) -> str:
        return f"{self.micro:.1f} / {self.macro:.1f}"

    @property
    def counts(self) -> str:
        return f"{self.expected:,.0f} / {self.wrong:,}"


def scores(
    labeller: Labeller, steps: tuple[float, ...], work: Callable[[int], None] | None = None
) -> Iterator[tuple[float, Score]]:
    """Work up to each percentage in turn: by default on questions, with one fit for each step."""
    labeller.looks_again = False
    work = work or partial(labeller.answer_questions, at_once=True)
    for percent in steps:
        work(labeller.share(percent))
        cells = labeller.cells()
        wrong = np.count_nonzero(cells.completed != labeller.truth)
        score = Score(*labeller.f1(), float(cells.doubt.sum()), wrong)
        print(percent, score, flush=True)
        yield percent, score


def effort_of(labeller: Labeller) -> list[str]:
    presses = labeller.pages + labeller.keys
    counts = labeller.answers, labeller.pages, labeller.keys, presses
    return [*(f"{count:,}" for count in counts), f"{presses / labeller.answers:.2f}"]


def attributes(data: Path) -> None:
    apascal = partial(from_nothing, data, "apascal", categories="given")
    effort = []
    pages = {}
    with apascal() as labeller:
        results = {"**Questions**": dict(scores(labeller, STEPS))}
    with apascal(categories="dropped") as labeller:
        results["Questions, no categories"] = dict(scores(labeller, STEPS))
    with apascal() as labeller:
        for percent, score in scores(labeller, PAGE_STEPS, labeller.sweep):
            pages[percent] = score
            if percent in SHOWN:
                effort.append([f"{percent} %", *effort_of(labeller)])
    results["Sweep pages"] = pages
    with apascal(features=False) as labeller:
        labeller.project.settings = Settings(method="concat")
        results["Questions, category rates alone"] = dict(scores(labeller, STEPS))
    with apascal() as labeller:
        results["Random cells"] = dict(scores(labeller, RANDOM_STEPS, labeller.answer_at_random))

    rows = [[name, *(own[percent].f1 for percent in SHOWN)] for name, own in results.items()]
    publish("guided", ["Micro / macro F1", *SHARES], rows)
    rows = []
    for name, own in results.items():
        ratios = [score.expected / score.wrong for percent, score in own.items() if percent >= 2]
        counts = (own[percent].counts for percent in SHOWN)
        rows.append([name, *counts, f"{min(ratios):.2f} to {max(ratios):.2f}"])
    publish("expected", ["Expected / truly wrong", *SHARES, "Ratio from 2 % on"], rows)
    publish(
        "effort", ["Answered", "Cells", "Pages", "Flips", "Keys and clicks", "Per cell"], effort
    )
    for measure in ("micro", "macro"):
        lines = {
            name.strip("*"): (list(own), [getattr(score, measure) for score in own.values()])
            for name, own in results.items()
        }
        plot(f"guided-{measure}", "cells answered, %", f"{measure} F1 of the matrix", lines)


def rare_scores(data: Path, seed: int) -> list[float]:
    found = []
    with start(data, Run("rare", None, False, seed)) as labeller:
        labeller.looks_again = False
        for total in RARE_ANSWERS:
            labeller.answer_questions(total)
            found.append(labeller.f1()[1])
    return found


def rare(data: Path) -> None:
    means = np.mean(in_parallel(rare_scores, data, (1, 2, 3)), axis=0)
    publish("rare", ["Answers", *map(str, RARE_ANSWERS)], [["Mean F1", *means]])


def tags(data: Path) -> None:
    results = {}
    with from_nothing(data, "corel5k") as labeller:
        results["**Questions**"] = dict(scores(labeller, TAG_STEPS))
    with from_nothing(data, "corel5k") as labeller:
        results["Random cells"] = dict(scores(labeller, SHOWN, labeller.answer_at_random))
    rows = []
    for name, own in results.items():
        rows.append([f"{name}: micro / macro F1", *(own[percent].f1 for percent in SHOWN)])
        rows.append(["Expected / truly wrong", *(own[percent].counts for percent in SHOWN)])
    publish("guided-tags", ["Answered", *SHARES], rows)


if __name__ == "__main__":
    run_parts(__doc__, attributes, rare, tags)
