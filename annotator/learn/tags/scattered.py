"""Tags that are answered cell by cell, as questions and sweeps ask them.

The other taggers learn from whole images, and go wrong when each has only a few hard cells
answered. There, tags are learnt as attributes are.
"""

import numpy as np

from annotator.labels.arrays import Floats, Ints, padded
from annotator.labels.records import NO, OPEN
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
from annotator.learn.pause import Pause, no_pause


def scattered_share(answers: Ints) -> float:
    """From 0 to 1, as noes on mostly open images come to outnumber all other answers."""
    sparse = (answers == OPEN).mean(axis=1) > 0.5
    noes = np.count_nonzero(answers[sparse] == NO)
    return float(np.clip(3 * noes / (np.count_nonzero(answers != OPEN) + 20) - 0.75, 0, 1))


class Scattered:
    def __init__(
        self, vectors: Floats, kinds: Ints, answers: Ints, pause: Pause = no_pause
    ) -> None:
        self._share = scattered_share(answers)
        problem = Problem(vectors, answers, vectors[:, :0], kinds=kinds)
        self._model = Completer(problem, "auto", pause) if self._share else None
        self._seen = answers.copy()
        self._own = self._model.probabilities(pause) if self._model else vectors

    def mixed(self, answers: Ints, confidences: Floats) -> Floats:
        """New tags come last."""
        if self._model is None:
            return confidences
        own = self._own = padded(self._own, answers.shape, 0)
        for tag in np.flatnonzero(
            (padded(self._seen, answers.shape, OPEN - 1) != answers).any(axis=0)
        ).tolist():
            own[:, tag] = self._model.column(tag, answers[:, tag])
        self._seen = answers.copy()
        return np.where(np.isnan(confidences), own, confidences + self._share * (own - confidences))
