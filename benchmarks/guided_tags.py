"""Corel5k's tags from an empty grid: guided questions against random cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from common import add_table, data_folder, fresh_project, publish
from corel import lines_of
from guided import run
from simulated import Annotator

from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS

STEPS = (0.25, 0.5, 0.75, 1, 1.33, 1.67, 2, 2.5, 3, 4, 5, 6, 8, 10, 12.5, 15)
SHOWN = (2, 5, 10, 15)


@contextmanager
def on_corel(data: Path) -> Iterator[Annotator]:
    lines = [*lines_of(data, "train")[1:], *lines_of(data, "test")[1:]]
    images, tags = zip(*(line.split(",") for line in lines), strict=True)
    words = sorted({word for listed in tags for word in listed.split(";")} - {""})
    truth = np.array([np.isin(words, listed.split(";")) for listed in tags], np.int8)
    with fresh_project("guided-tags") as project:
        add_table(project, ["image", *images], data / "corel5k" / "images")
        project.edit(operations.add_terms, TAGS, words)
        project.commit(project.read_vectors(data / "corel5k" / "dinov2-small.npz")[0])
        yield Annotator(project, TAGS, truth)


def main() -> None:
    data = data_folder(__doc__)
    results = {}
    with on_corel(data) as guided:
        results["**Questions**"] = run(
            guided, lambda p: guided.answer(*guided.questions().ranked(guided.lacking(p))), STEPS
        )
    with on_corel(data) as blind:
        results["Random cells"] = run(blind, blind.answer_at_random, SHOWN)
    rows = []
    for name, scores in results.items():
        shown = [scores[percent] for percent in SHOWN]
        rows.append(
            [f"{name}: micro / macro F1", *(f"{s.micro:.1f} / {s.macro:.1f}" for s in shown)]
        )
        rows.append(
            ["Expected / truly wrong", *(f"{s.expected:,.0f} / {s.wrong:,}" for s in shown)]
        )
    publish("guided-tags", ["Answered", *(f"{percent} %" for percent in SHOWN)], rows)


if __name__ == "__main__":
    main()
