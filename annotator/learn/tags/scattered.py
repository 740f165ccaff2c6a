"""Tags that are answered cell by cell, as questions and sweeps ask them.

The other taggers learn from whole images, and go wrong when each has only a few hard cells
answered. There, tags are learnt as attributes are.
"""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Floats, Ints, padded
from annotator.labels.records import NO, OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.methods import complete
from annotator.learn.attributes.problem import AttributeModel, ItemInputs, Problem
from annotator.learn.kinds import KindFinder


def scattered_share(answers: Ints) -> float:
    """How much the model for scattered answers counts.

    It goes from 0 to 1 as noes on mostly open images come to outnumber all other answers.
    """
    sparse = (answers == OPEN).mean(axis=1) > 0.5
    noes = np.count_nonzero(answers[sparse] == NO)
    return float(np.clip(3 * noes / (np.count_nonzero(answers != OPEN) + 20) - 0.75, 0, 1))


@dataclass(frozen=True)
class ScatteredModel:
    """An attribute model fitted to tags, with its share in the confidences."""

    share: float
    kinds: KindFinder
    attributes: AttributeModel

    def mixed(self, wholes: Floats, confidences: Floats) -> Floats:
        """Another tagger's confidences for new images, moved towards this model's."""
        kinds = self.kinds.kinds(wholes, np.full(len(wholes), NONE))
        own = self.attributes.predict(ItemInputs(wholes, wholes[:, :0], kinds=kinds))
        return confidences + self.share * (own - confidences)


class Scattered:
    """Learns tags as attributes, and refits single tags as their answers change.

    Fitted on construction. It is only worth that where `scattered_share` is above zero.
    """

    def __init__(self, wholes: Floats, finder: KindFinder, kinds: Ints, answers: Ints) -> None:
        completion = complete(Problem(ItemInputs(wholes, wholes[:, :0], kinds=kinds), answers))
        self.model = ScatteredModel(scattered_share(answers), finder, completion.model)
        self._refit_column = completion.refit_column
        self._probabilities = completion.probabilities
        self._seen = answers.copy()

    def mixed(self, answers: Ints, confidences: Floats) -> Floats:
        """Another tagger's confidences, moved towards this one's.

        Tags whose answers have changed are fitted again first. New tags come last.
        """
        own = self._probabilities = padded(self._probabilities, answers.shape, 0)
        # A new tag is padded with what no answer can be, so that it counts as changed.
        changed = (padded(self._seen, answers.shape, OPEN - 1) != answers).any(axis=0)
        for tag in np.flatnonzero(changed).tolist():
            own[:, tag] = self._refit_column(tag, answers[:, tag])
        self._seen = answers.copy()
        moved = confidences + self.model.share * (own - confidences)
        return np.where(np.isnan(confidences), own, moved)
