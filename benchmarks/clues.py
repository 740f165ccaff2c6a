"""What details and hints are worth on the catalogue: its titles, and simulated other models."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas
from common import add_table, data_parser, publish
from labeller import Labeller
from protocol import from_nothing, in_parallel, read_table

from annotator.labels.clues.hints import Hints, add_hints

PERCENTS = (1, 2.5, 5, 10, 20)
RANDOM_SHARE = 0.2


def add_detail(labeller: Labeller, texts: pandas.Series) -> None:
    table = pandas.DataFrame({"id": labeller.project.labels.items.id, "title": list(texts)})
    add_table(labeller.project, table.to_csv(index=False).splitlines(), Path())


def titles(data: Path, labeller: Labeller) -> pandas.Series:
    table = read_table(data / "catalogue" / "titles.csv").set_index("image")
    return table["title"][labeller.project.labels.items.id]


def add_guesses(labeller: Labeller, guess: Callable[[np.ndarray, int], np.ndarray]) -> None:
    """`guess` is given a field's true values and its number of options."""
    hints = Hints({row: {} for row in range(len(labeller.truth))})
    for field, truth in zip(labeller.project.labels.fields, labeller.truth.T, strict=True):
        for row, value in enumerate(guess(truth, len(field.options))):
            hints.fields[row][field.name] = {field.options[value]: 1.0}
    labeller.project.edit(add_hints, "simulated", hints)


def give(case: str, data: Path, labeller: Labeller) -> None:
    random = np.random.default_rng(0)

    def noise(truth: np.ndarray, count: int) -> np.ndarray:
        return random.integers(count, size=len(truth))

    def confused(truth: np.ndarray, count: int) -> np.ndarray:
        first, second = np.argsort(-np.bincount(truth))[:2]
        values = np.where(truth == second, first, truth)
        return np.where(random.random(len(truth)) < RANDOM_SHARE, noise(truth, count), values)

    def wrong(truth: np.ndarray, count: int) -> np.ndarray:
        return (truth + random.integers(1, count, size=len(truth))) % count

    if case in ("titles", "titles, no pictures"):
        add_detail(labeller, titles(data, labeller))
    elif case == "shuffled titles":
        add_detail(labeller, titles(data, labeller).sample(frac=1, random_state=0))
    elif case != "none":
        guesses = {"confused hints": confused, "random hints": noise, "wrong hints": wrong}
        add_guesses(labeller, guesses[case])


CASES = (
    "none",
    "titles",
    "titles, no pictures",
    "shuffled titles",
    "confused hints",
    "random hints",
    "wrong hints",
)


class Run(NamedTuple):
    case: str
    seed: int
    percents: tuple[float, ...]
    validation: bool


def follow(data: Path, run: Run) -> list[float]:
    has_pictures = "no pictures" not in run.case
    found = []
    with from_nothing(
        data, "catalogue", run.seed, validation=run.validation, features=has_pictures
    ) as labeller:
        labeller.looks_again = False
        give(run.case, data, labeller)
        for percent in run.percents:
            labeller.answer_questions(labeller.share(percent))
            found.append(labeller.right())
        print(run, np.round(found, 1), round(labeller.expected_over_wrong(), 2), flush=True)
    return found


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--shares", type=float, nargs="+", default=PERCENTS)
    parser.add_argument("--validation", action="store_true", help="the half to tune on")
    given = parser.parse_args()
    percents = 0, *given.shares
    runs = [
        Run(case, seed, percents, given.validation) for case in given.cases for seed in given.seeds
    ]
    found = np.reshape(in_parallel(follow, given.data, runs), (len(given.cases), -1, len(percents)))
    rows = [[case, *own] for case, own in zip(given.cases, found.mean(axis=1), strict=True)]
    header = ["Right, %, with this share answered", *(f"{own:g} %" for own in percents)]
    publish("clues-validation" if given.validation else "clues", header, rows)


if __name__ == "__main__":
    main()
