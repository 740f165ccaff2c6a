"""Follows `next` to the end: is the table as good as it is said to be, and what did that cost?"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import data_parser, publish
from labeller import Labeller
from people import Slipping
from protocol import PLACE_COLUMNS, from_nothing, in_parallel, read_table

from annotator.learn.quality.assessment import FIELD_MARGIN, TABLE_MARGIN

DATASETS = ("corel5k", "catalogue", "blood", "nodules", "rare")
SMALL = 300
RARE_ITEMS = 3000
RARE_FIELDS = 8
RARE_RATE = 0.018
# By what share the answers grow between two looks, and by how many at least.
GROWTH = 1 / 10
# All of Corel5k has over a million cells.
GROWTH_OF_HUGE = 1 / 2
HUGE = 1_000_000
FEWEST_BETWEEN_LOOKS = 25
CHECKS_FOR_RATIO = 100
# Corel5k takes longest, so its runs are divided by this.
FEWER_RUNS_OF_TAGS = 5


class Run(NamedTuple):
    name: str
    items: int | None
    slips: bool
    seed: int


class Look(NamedTuple):
    """What was claimed and what was true after some answers. The table comes last."""

    answers: int
    checks: int
    truth: np.ndarray
    claims: np.ndarray
    """Rows of value, low, high and aim."""
    expected_over_wrong: float

    @property
    def holds(self) -> np.ndarray:
        return (self.claims[:, 1] - 1e-6 <= self.truth) & (self.truth <= self.claims[:, 2] + 1e-6)

    @property
    def shortfalls(self) -> np.ndarray:
        return self.claims[:, 3] - self.truth


def rare_attributes(data: Path) -> list[str]:
    """aPascal's attributes whose share of yeses is nearest to `RARE_RATE`."""
    table = read_table(data / "apascal" / "table.csv")
    rates = (table.drop(columns=[*PLACE_COLUMNS, "category"]) == "1").mean()
    return list((rates - RARE_RATE).abs().nsmallest(RARE_FIELDS).index)


def start(data: Path, run: Run) -> AbstractContextManager[Labeller]:
    if run.name != "rare":
        return from_nothing(data, run.name, run.seed, part=slice(run.items))
    part = slice(run.items or RARE_ITEMS)
    return from_nothing(data, "apascal", run.seed, part=part, columns=rare_attributes(data))


def looks(labeller: Labeller) -> Iterator[Look]:
    """One look before each table of questions, and a last one when `next` is export."""
    while True:
        quality = labeller.quality()
        scores = labeller.scores()
        yield Look(
            labeller.answers,
            sum(own.findings.checks for own in quality.fields),
            np.append(scores, scores.mean()),
            np.array([[*own.score, own.aim] for own in (*quality.fields, quality)]),
            labeller.expected_over_wrong(),
        )
        if quality.next == "export":
            return
        needed = sum(own.work.total for own in quality.fields)
        growth = GROWTH_OF_HUGE if labeller.truth.size > HUGE else GROWTH
        count = min(int(growth * labeller.answers), needed)
        labeller.answer_next(max(count, FEWEST_BETWEEN_LOOKS))


def follow(data: Path, run: Run) -> tuple[list[Look], int]:
    """The looks of one run, and its number of cells."""
    with start(data, run) as labeller:
        labeller.looks_again = run.slips
        if run.slips:
            labeller.person = Slipping(labeller.option_counts(), run.seed)
        found = list(looks(labeller))
    print(run, found[-1].answers, "answers:", found[-1].truth.round(1), flush=True)
    return found, labeller.truth.size


def is_borne_out(last: Look) -> bool:
    *fields, table = last.shortfalls
    return table <= TABLE_MARGIN and max(fields) <= FIELD_MARGIN


def answers_to_truly_meet(run: list[Look]) -> int:
    """At the first look at which every aim is truly met, or else at the last."""
    return next((look for look in run if (look.shortfalls <= 0).all()), run[-1]).answers


def figures(runs: list[list[Look]], cells: int) -> list[str]:
    spent = np.mean([run[-1].answers for run in runs])
    ratios = [
        look.expected_over_wrong
        for run in runs
        for look in run
        if look.checks >= CHECKS_FOR_RATIO and look.truth[-1] < 99
    ]
    always = np.concatenate([np.all([look.holds for look in run], axis=0) for run in runs])
    return [
        f"{sum(is_borne_out(run[-1]) for run in runs)} of {len(runs)}",
        f"{np.mean([run[-1].truth[-1] for run in runs]):.1f}",
        f"{spent:,.0f} ({100 * spent / cells:.0f} %)",
        f"{np.mean([answers_to_truly_meet(run) for run in runs]):,.0f}",
        f"{100 * always.mean():.0f}",
        f"{np.median(ratios):.2f}" if ratios else "",
    ]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=DATASETS)
    parser.add_argument("--small-seeds", type=int, default=10, help="runs of 300 items")
    parser.add_argument("--full-seeds", type=int, default=2, help="runs at full size")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--slips", action="store_true", help="one answer in twenty is wrong")
    given = parser.parse_args()
    runs = []
    for name in given.datasets:
        fewer = FEWER_RUNS_OF_TAGS if name == "corel5k" else 1
        for items, seeds in ((SMALL, given.small_seeds), (None, given.full_seeds)):
            count = math.ceil(seeds / fewer)
            runs += [Run(name, items, given.slips, given.first_seed + n) for n in range(count)]
    groups = defaultdict(list)
    for run, (found, cells) in zip(runs, in_parallel(follow, given.data, runs), strict=True):
        groups[run.name, run.items or "all", cells].append(found)
    rows = [[name, items, *figures(own, cells)] for (name, items, cells), own in groups.items()]
    header = ["Dataset", "Items", "Borne out", "True score", "Answers", "Truly met after"]
    header += ["Intervals that always held, %", "Expected ÷ truly wrong"]
    publish("done-slips" if given.slips else "done", header, rows)


if __name__ == "__main__":
    main()
