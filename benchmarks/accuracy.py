"""The main figures of accuracy, to compare before and after a change. It rewrites no table.

catalogue, blood and nodules: questions are answered from nothing, and every open cell is guessed.
apascal: categories are given, cells are answered at random, and the open ones judged by mAP.
corel5k: a share of the training photos are tagged, and the F1 of five tags is judged on others.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import data_parser
from labeller import GROWTH
from measures import mean_scores, summary
from protocol import CorelSplit, add_features, from_nothing, in_parallel, scratch_project
from trials import hidden_at_random, yes_no_ranking

from annotator.labels.kinds import TAGS

USUAL_SHARES = {
    "catalogue": (5, 10, 20),
    "blood": (5, 10, 20),
    "nodules": (2.5, 5, 10, 20),
    "apascal": (10,),
    "corel5k": (100,),
}
Figures = dict[str, float]


class Run(NamedTuple):
    name: str
    seed: int
    percents: list[float]
    validation: bool
    items: int | None
    growth: float
    encoder: str


def by_questions(data: Path, run: Run) -> Iterator[Figures]:
    part = slice(run.items)
    with from_nothing(
        data, run.name, run.seed, run.encoder, part, validation=run.validation
    ) as labeller:
        labeller.growth = run.growth
        for percent in run.percents:
            labeller.answer_questions(labeller.share(percent))
            yield {"right": labeller.right(), "expected ÷ wrong": labeller.expected_over_wrong()}


def at_random(data: Path, run: Run) -> Iterator[Figures]:
    with from_nothing(
        data, run.name, part=slice(run.items), categories="given", validation=run.validation
    ) as labeller:
        for percent in run.percents:
            hidden = hidden_at_random(labeller, percent / 100, run.seed)
            precision, area = mean_scores(*yes_no_ranking(labeller, hidden))
            yield {"mAP": precision, "mAUC": area}


def by_tagged_photos(data: Path, run: Run) -> Iterator[Figures]:
    split = CorelSplit(data, run.validation)
    for percent in run.percents:
        tagged = split.tagged.sample(frac=percent / 100, random_state=run.seed)[: run.items]
        with scratch_project(run.name) as project:
            split.add_to(project, tagged if run.seed else tagged.sort_index())
            add_features(project, split.folder)
            yield {"F1": summary(*split.cells(project, project.estimates(TAGS).values))[2]}


def measure(data: Path, run: Run) -> list[Figures]:
    protocol = {"apascal": at_random, "corel5k": by_tagged_photos}.get(run.name, by_questions)
    found = []
    for percent, figures in zip(run.percents, protocol(data, run), strict=True):
        texts = (f"{title} {figure:.2f}" for title, figure in figures.items())
        print(f"{run.name} {percent:g} %, seed {run.seed}:", ", ".join(texts), flush=True)
        found.append(figures)
    return found


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--datasets", nargs="+", choices=USUAL_SHARES, default=USUAL_SHARES)
    parser.add_argument("--shares", nargs="+", type=float, help="the percentages answered")
    parser.add_argument("--seeds", nargs="+", type=int, default=(0, 1, 2))
    parser.add_argument(
        "--validation",
        action="store_true",
        help="keep to the training split, or to a fixed half of a dataset that has none",
    )
    parser.add_argument("--items", type=int, help="keep to this many items")
    parser.add_argument(
        "--growth", type=float, default=GROWTH, help="by what share the answers grow between fits"
    )
    parser.add_argument("--encoder", default="", help="for the datasets without supplied vectors")
    parser.add_argument("--jobs", type=int, default=2, help="how many runs go on at once")
    given = parser.parse_args()
    percents = {name: sorted(given.shares or USUAL_SHARES[name]) for name in given.datasets}
    runs = [
        Run(name, seed, own, given.validation, given.items, given.growth, given.encoder)
        for name, own in percents.items()
        for seed in given.seeds
    ]
    results = in_parallel(measure, given.data, runs, given.jobs)
    print("\nMeans over the seeds, with the lowest and the highest")
    for name, own in percents.items():
        by_seed = [found for run, found in zip(runs, results, strict=True) if run.name == name]
        for percent, *figures in zip(own, *by_seed, strict=True):
            by_title = {title: [each[title] for each in figures] for title in figures[0]}
            texts = (
                f"{title} {np.mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"
                for title, values in by_title.items()
            )
            print(f"{name} {percent:g} %:", ", ".join(texts))


if __name__ == "__main__":
    main()
