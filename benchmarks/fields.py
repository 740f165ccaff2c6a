"""Catalogue and blood from a schema and no answers. The tables answer what is asked."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas
import yaml
from common import SCRATCH, add_table, data_folder, fresh_project, publish
from sklearn.kernel_ridge import KernelRidge
from threadpoolctl import threadpool_limits

from annotator.common.arrays import Ints
from annotator.labels.edits import field_answers
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, How
from annotator.labels.settings import Settings
from annotator.labels.views.field_cells import FieldCells
from annotator.learn.asking.mistakes import slip_chances
from annotator.learn.asking.pages import choose_page
from annotator.learn.asking.questions import Questions
from annotator.learn.asking.sweep_page import PageRequest
from annotator.learn.memo import Memo
from annotator.learn.projections import principal_components
from annotator.project.open_project import OpenProject
from annotator.training.learner import train

DATASETS = ("catalogue", "blood")
PERCENTS = (5, 10, 20)
ROUND = 50
"""How many answers come between two fits."""


class Labeller:
    """A simulated person, who answers from a dataset's table through a project's own edits."""

    def __init__(self, project: OpenProject, table: pandas.DataFrame) -> None:
        self.project = project
        labels = project.labels
        table = table.loc[labels.items.id]
        self.truth = np.stack(
            [table[field.name].map(field.value_named) for field in labels.fields], axis=1
        )
        self.features = project.feature_set()
        self.answers = 0
        self.looks_again = True
        """Whether questions may return to an answer, as the window's do. That costs an answer."""
        self.says: Callable[[Ints, Ints], Ints] = lambda places, values: values
        """What the person answers, given the fields' places and the true values."""
        self._memo = Memo()
        self.learn()

    def learn(self) -> None:
        _, self.estimates = train(self.features, self.project.snapshot(ATTRIBUTES), self._memo)

    def cells(self) -> FieldCells:
        labels = self.project.labels
        return FieldCells(labels, self.estimates, labels.rows(ATTRIBUTES), labels.fields.keys)

    def give(self, rows: Ints, places: Ints, values: Ints, how: How = How.TICKED) -> None:
        for place, field in enumerate(self.project.labels.fields):
            own = places == place
            self.project.edit(field_answers.choose, field, rows[own], values[own], how)

    def answer(self, rows: Ints, places: Ints) -> None:
        values = self.says(places, self.truth[rows, places])
        again = self.cells().answers[rows, places] != OPEN
        for chosen, how in ((~again, How.TICKED), (again, How.CHECKED)):
            self.give(rows[chosen], places[chosen], values[chosen], how)
        self.answers += len(rows)
        self.learn()

    def answer_questions(self, total: int) -> None:
        while self.answers < total:
            # Larger rounds later on save time, and lose little.
            count = min(max(ROUND, self.answers // 12), total - self.answers)
            cells = self.cells()
            questions = Questions(cells, self.estimates.likeness.at(cells.rows))
            if self.looks_again:
                questions.add_second_looks(cells)
            self.answer(*questions.ranked(count))

    def answer_at_random(self, total: int) -> None:
        free = np.argwhere(self.cells().free)
        chosen = np.random.default_rng(0).choice(free, total - self.answers, replace=False)
        self.answer(*chosen.T)

    def sweep(self, total: int) -> int:
        """Correct pages until there are `total` answers. Returns the crops that needed a key."""
        labels = self.project.labels
        corrected = 0
        recent: list[int] = []
        while self.answers < total:
            request = PageRequest(ATTRIBUTES, labels.rows(ATTRIBUTES), rather_not=recent)
            page = choose_page(labels, self.estimates, request)
            assert page
            place = labels.fields.keys.tolist().index(page.key)
            truth = self.truth[page.rows, place]
            if page.alike:
                blocks = np.split(truth, np.cumsum(page.blocks)[:-1])
                corrected += sum(1 + len(block) - np.bincount(block).max() for block in blocks)
            else:
                corrected += np.count_nonzero(truth != page.guesses)
            self.answer(page.rows, np.full(len(page.rows), place))
            recent = [page.key]
        return corrected

    def right(self) -> float:
        return 100 * float(np.mean(self.cells().completed == self.truth))

    def expected_over_wrong(self) -> str:
        cells = self.cells()
        expected = cells.doubt.sum() + slip_chances(cells).sum()
        return f"{expected / np.count_nonzero(cells.completed != self.truth):.2f}"


@contextmanager
def from_schema(data: Path, name: str) -> Iterator[Labeller]:
    table = pandas.read_csv(data / name / "table.csv", keep_default_na=False, index_col="image")
    options = {column: sorted(set(table[column])) for column in table}
    schema = {column: "yes/no" if own == ["no", "yes"] else own for column, own in options.items()}
    with fresh_project(f"fields-{name}") as project:
        path = SCRATCH / f"fields-{name}.yaml"
        path.write_text(yaml.safe_dump({"fields": schema}, sort_keys=False), "utf-8")
        add_table(project, path, data / name / "images")
        add_table(project, ["image", *table.index], data / name / "images")
        # ImageNet would serve only until the first categories are answered.
        project.settings = Settings(auxiliary="categories")
        list(project.analyse())
        yield Labeller(project, table)


def baseline(labeller: Labeller) -> list[float]:
    """scikit-learn's kernel ridge on the same features, asking for the smallest margin first."""
    points = principal_components(labeller.features.items().vectors)
    truth = labeller.truth
    answered = np.zeros(truth.shape, bool)
    answered[np.random.default_rng(0).permutation(len(truth))[:20]] = True
    totals = [truth.size * percent // 100 for percent in PERCENTS]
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
        count = min(max(ROUND, answered.sum() // 12), totals[len(right)] - answered.sum())
        answered.ravel()[np.argsort(np.where(answered, np.inf, margins), axis=None)[:count]] = True


def measure(data: Path, name: str) -> dict[str, list[object]]:
    rows: dict[str, list[object]] = defaultdict(list)
    with from_schema(data, name) as labeller:
        for percent in PERCENTS:
            labeller.answer_questions(labeller.truth.size * percent // 100)
            rows["**Questions**"].append(labeller.right())
            rows["Their expected wrong ÷ truly wrong"].append(labeller.expected_over_wrong())
        plain = baseline(labeller)
    with from_schema(data, name) as labeller:
        corrected = 0
        for percent in PERCENTS:
            corrected += labeller.sweep(labeller.truth.size * percent // 100)
            rows["Sweep pages"].append(labeller.right())
            rows["Their crops that needed a key, %"].append(100 * corrected / labeller.answers)
    with from_schema(data, name) as labeller:
        for percent in PERCENTS:
            labeller.answer_at_random(labeller.truth.size * percent // 100)
            rows["Random fields"].append(labeller.right())
    return rows | {"Baseline: kernel ridge, smallest margin first": [*plain]}


def main() -> None:
    data = data_folder(__doc__)
    with ProcessPoolExecutor(len(DATASETS)) as pool, threadpool_limits(1):
        catalogue, blood = pool.map(partial(measure, data), DATASETS)
    header = [f"{name} {percent} %" for name in DATASETS for percent in PERCENTS]
    rows = [[title, *figures, *blood[title]] for title, figures in catalogue.items()]
    publish("fields", ["Fields right, %", *header], rows)


if __name__ == "__main__":
    main()
