"""A project whose estimates are made up, so that their true quality is known and no fit is run."""

import numpy as np

from annotator.labels.edits import field_answers
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.guideline_operations import set_aim
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.estimates import Estimates
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import YES, How
from annotator.labels.views.sheet_slice import SheetSlice
from tests.helpers import field_cells


class Staged:
    """One field, `it`. The model is as sure as it may be, times `overconfidence`."""

    def __init__(self, project, options="a, b, c", count=2000, gap=4.0, overconfidence=1, seed=0):
        self.project = project
        self.random = project.checking.random = np.random.default_rng(seed)
        self.gap = gap
        self.overconfidence = overconfidence
        project.edit(apply_schema, typed_schema(f"it: {options}" if options else "it"))
        self.truth = np.zeros(0, int)
        self.chances = np.zeros((0, len(self.field.options)))
        self.add_items(count)
        self.answer(np.arange(20))

    @property
    def field(self):
        return self.project.labels.fields.find("it")

    def add_items(self, count, blind=False):
        """If `blind`, the model is as sure of these as of the others, but knows nothing."""
        draft = Draft(self.project.labels, "simulated")
        draft.add("items", count, id=[f"item {len(self.truth) + i}" for i in range(count)])
        self.project.commit(draft.edit)
        width = self.chances.shape[1]
        leaning = self.random.integers(width, size=count)
        if not self.field.is_choice:
            leaning = self.random.random(count) < 0.1
        logits = self.random.normal(size=(count, width))
        logits[np.arange(count), leaning.astype(int)] += self.gap
        truth = (logits * (not blind) + self.random.gumbel(size=logits.shape)).argmax(axis=1)
        weights = np.exp(self.overconfidence * logits)
        self.truth = np.append(self.truth, truth)
        self.chances = np.vstack([self.chances, weights / weights.sum(axis=1, keepdims=True)])

    @property
    def estimates(self):
        values = self.chances if self.field.is_choice else self.chances[:, 1:]
        return Estimates(0, values.astype(np.float32), learnt=np.arange(values.shape[1]))

    @property
    def cells(self):
        return field_cells(self.project, "it", estimates=self.estimates)

    def true_score(self):
        said = self.cells.completed[:, 0]
        if self.field.is_choice:
            return 100 * np.mean(said == self.truth)
        return 200 * np.sum((said == YES) & (self.truth == YES)) / (said.sum() + self.truth.sum())

    def quality(self):
        return self.project.checking.quality({ATTRIBUTES: self.estimates})

    def holds(self):
        _, low, high = self.quality().fields[0].score
        return low - 1e-6 <= self.true_score() <= high + 1e-6

    def aim(self, percent):
        self.project.edit(set_aim, None, percent)

    def draw(self, count):
        """The rows of that many checks, drawn as if they were due."""
        scope = SheetSlice.whole(self.project.labels, ATTRIBUTES, self.estimates)
        checks = self.project.checking.next_checks(self.quality(), scope, 20 * count)
        return np.array([check.row for check in checks[:count]])

    def answer(self, rows, values=None, how=How.TICKED):
        values = self.truth[rows] if values is None else values
        self.project.edit(field_answers.choose, self.field, rows, values, how)

    def check(self, count):
        self.answer(rows := self.draw(count))
        return rows

    def are_wrong(self, rows):
        return self.cells.completed[rows, 0] != self.truth[rows]
