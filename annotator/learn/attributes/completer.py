"""Any attribute method behind one interface, safe from the first tick."""

import numpy as np

from annotator.labels.answers import OPEN
from annotator.labels.arrays import Floats, Ints, padded
from annotator.labels.settings import Method
from annotator.learn.attributes.blend import Blend, auxiliary_columns
from annotator.learn.attributes.per_attribute import PerAttribute
from annotator.learn.attributes.problem import Model, Problem
from annotator.learn.attributes.transductive import Transductive
from annotator.learn.only_yes import from_yeses, lopsidedness, only_yes_design
from annotator.learn.pause import Pause, no_pause

CONCAT_SCALE = 3.0


def fit_model(method: Method, problem: Problem, pause: Pause) -> Model:
    if method == "auto":
        return Blend(problem, pause)
    if method == "transductive":
        return Transductive(problem, pause)
    z = problem.auxiliary if method == "concat" else problem.auxiliary[:, :0]
    return PerAttribute(problem.answers, problem.features, CONCAT_SCALE * z, pause)


class Completer:
    def __init__(self, problem: Problem, method: Method = "auto", pause: Pause = no_pause) -> None:
        self._problem, self._answers = problem, problem.answers
        self.model = fit_model(method, problem, pause)
        self._from_yeses: dict[int, Floats] = {}
        self._design: Floats | None = None
        self._fit_lopsided(np.arange(problem.answers.shape[1]), pause)

    def refit(self, answers: Ints) -> None:
        """Catch up with answers for the same items. New attributes come last."""
        old = padded(self._answers, answers.shape, OPEN - 1)
        changed = np.flatnonzero((old != answers).any(axis=0))
        self._answers = answers
        self.model.refit(answers, changed)
        self._fit_lopsided(changed, no_pause)

    def probabilities(self) -> Floats:
        """n × L. An answered cell holds a prediction made without that answer."""
        probabilities = self.model.probabilities().astype(np.float32)
        for column, estimates in self._from_yeses.items():
            share = lopsidedness(self._answers[:, column])
            probabilities[:, column] += share * (estimates - probabilities[:, column])
        return probabilities

    def _fit_lopsided(self, columns: Ints, pause: Pause) -> None:
        for column in columns:
            self._from_yeses.pop(column, None)
            if lopsidedness(self._answers[:, column]):
                if self._design is None:
                    z = auxiliary_columns(self._problem)
                    self._design = only_yes_design(self._problem.features, z - z.mean(axis=0))
                self._from_yeses[column] = from_yeses(self._design, self._answers[:, column])
                pause()
