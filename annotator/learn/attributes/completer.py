"""Any attribute method behind one interface, safe from the first tick."""

from functools import cached_property, partial

import numpy as np

from annotator.labels.arrays import Floats, Ints
from annotator.labels.settings import Method
from annotator.learn.attributes.blend import Blend
from annotator.learn.attributes.design import auxiliary_columns
from annotator.learn.attributes.per_attribute import PerAttribute, design_of
from annotator.learn.attributes.problem import Model, Problem
from annotator.learn.attributes.transductive import Transductive
from annotator.learn.memo import Memo
from annotator.learn.only_yes import from_yeses, lopsidedness, only_yes_design
from annotator.learn.pause import Pause, no_pause

CONCAT_SCALE = 3.0


def fit_model(method: Method, problem: Problem, pause: Pause, memo: Memo) -> Model:
    if method == "auto":
        return Blend(problem, pause, memo)
    if method == "transductive":
        return Transductive(problem, pause, memo)
    z = problem.auxiliary if method == "concat" else problem.auxiliary[:, :0]
    design = memo.get("design", (), lambda: design_of(problem.features, CONCAT_SCALE * z))
    return PerAttribute(problem.answers, *design, pause, memo)


class Completer:
    def __init__(
        self,
        problem: Problem,
        method: Method = "auto",
        pause: Pause = no_pause,
        memo: Memo | None = None,
    ) -> None:
        """With the `memo` of an earlier fit by this method, only what has changed is fitted."""
        self._problem = problem
        self._memo = (memo or Memo()).within(
            "items", problem.features, problem.auxiliary, problem.boxes
        )
        self.model = fit_model(method, problem, pause, self._memo)

    def probabilities(self, pause: Pause = no_pause) -> Floats:
        """n × L. An answered cell holds a prediction made without that answer."""
        probabilities = self.model.probabilities(pause).astype(np.float32, copy=False)
        for column, answers in enumerate(self._problem.answers.T):
            if share := lopsidedness(answers):
                fit = partial(from_yeses, self._only_yes, answers)
                alone = self._memo.get(("yeses", column), (answers.tobytes(),), fit)
                probabilities[:, column] += share * (alone - probabilities[:, column])
                pause()
        return probabilities

    def column(self, place: int, answers: Ints) -> Floats:
        """Quickly, for newer answers or a new attribute. `probabilities` must come first."""
        probabilities = self.model.column(place, answers)
        if share := lopsidedness(answers):
            probabilities += share * (from_yeses(self._only_yes, answers) - probabilities)
        return probabilities

    @cached_property
    def _only_yes(self) -> Floats:
        z = auxiliary_columns(self._problem)
        return only_yes_design(self._problem.features, z - z.mean(axis=0))
