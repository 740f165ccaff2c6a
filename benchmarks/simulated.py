"""A simulated annotator, who answers from a dataset's labels through a project's own edits."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import add_table, blanked, fresh_project

from annotator.common.arrays import Ints
from annotator.formats.reading import read_source
from annotator.labels.edits import operations
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.learn.asking.questions import Questions
from annotator.learn.memo import Memo
from annotator.project import OpenProject
from annotator.training.learner import train


class Score(NamedTuple):
    micro: float
    macro: float
    expected: float
    wrong: int


class Annotator:
    def __init__(self, project: OpenProject, what: SheetKind, truth: Ints) -> None:
        self.project = project
        self.what = what
        self.truth = truth
        self._memo = Memo()
        self._features = project.feature_set()
        self.estimates = Estimates()
        self._random = np.random.default_rng(0)
        self.slips = 0.0
        """The share of answers that come out wrong."""

    def learn(self, completely: bool = True) -> None:
        snapshot = self.project.snapshot(self.what)
        if completely:
            self._model, self.estimates = train(self._features, snapshot, self._memo)
        else:
            self.estimates = self.estimates.updated(self._model.catch_up(snapshot))

    def cells(self) -> Cells:
        return self.project.cells(self.what, self.estimates)

    def questions(self) -> Questions:
        cells = self.cells()
        return Questions(cells, self.estimates.likeness.at(cells.rows))

    def lacking(self, percent: float) -> int:
        """How many more answers make up that share of the cells."""
        answered = np.count_nonzero(self.project.labels.sheets[self.what].values != OPEN)
        return max(0, round(self.truth.size * percent / 100) - answered)

    def answer(self, rows: Ints, columns: Ints) -> None:
        said = self.truth[rows, columns] ^ (self._random.random(len(rows)) < self.slips)
        for column in np.unique(columns):
            for value in (YES, NO):
                chosen = rows[(columns == column) & (said == value)]
                self.project.edit(operations.answer, self.what, chosen, [column], value)

    def answer_at_random(self, percent: float) -> None:
        cells = np.argwhere(self.project.labels.sheets[self.what].values == OPEN)
        self.answer(*self._random.choice(cells, self.lacking(percent), replace=False).T)

    def score(self) -> Score:
        cells = self.cells()
        yes = cells.completed == YES
        truth = self.truth == YES
        hits = 200 * (yes & truth).sum(axis=0)
        sizes = yes.sum(axis=0) + truth.sum(axis=0)
        macro = float(np.mean(hits / np.maximum(sizes, 1)))
        wrong = int((yes != truth).sum())
        return Score(float(hits.sum() / sizes.sum()), macro, float(cells.doubt.sum()), wrong)


@contextmanager
def on_apascal(
    data: Path, name: str, categories: bool = True, vectors: bool = True
) -> Iterator[Annotator]:
    """An empty grid."""
    table = data / "apascal" / "table.csv"
    truth = np.stack([c.values for c in read_source(table).columns[ATTRIBUTES]], axis=1)
    lines = blanked(table.read_text().splitlines(), np.zeros(truth.shape, bool))
    if not categories:
        place = lines[0].split(",").index("category")
        lines = [",".join(np.delete(line.split(","), place)) for line in lines]
    with fresh_project(name) as project:
        add_table(project, lines, data / "apascal" / "images")
        if vectors:
            project.commit(project.read_vectors(data / "apascal" / "dinov2-small.npz")[0])
        yield Annotator(project, ATTRIBUTES, truth)
