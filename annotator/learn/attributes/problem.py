"""What the attribute models learn from, and what they give back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from annotator.common.arrays import Floats, Ints


@dataclass(frozen=True)
class ItemInputs:
    """What a model is told of n items, answers aside."""

    features: Floats
    """n × d from `PrincipalAxes`; d may be 0."""
    auxiliary: Floats
    """n × L̂ in [0, 1]: Z in Liang et al."""
    boxes: Floats | None = None
    """n × 4, NaN for an item without one."""
    kinds: Ints | None = None
    """Per item, from 0: its category, or a cluster in place of one."""

    def take(self, rows: Ints | slice) -> "ItemInputs":
        return ItemInputs(
            self.features[rows],
            self.auxiliary[rows],
            None if self.boxes is None else self.boxes[rows],
            None if self.kinds is None else self.kinds[rows],
        )


@dataclass(frozen=True)
class Problem:
    """What an attribute model is fitted on: items, their answers, and the ties from rules."""

    items: ItemInputs
    answers: Ints
    """n × L of YES, NO and OPEN."""
    ties: Ints | None = None
    """Per attribute, a number shared with those whose cells may follow from it by a rule.

    Tied cells of an item are held out together, or one would give the other away.
    """

    @property
    def tie_numbers(self) -> Ints:
        """`ties`, or a number of its own for each attribute."""
        return np.arange(self.answers.shape[1]) if self.ties is None else self.ties


class AttributeModel(Protocol):
    """What was learnt, as plain arrays. It keeps nothing of the items that it was fitted on."""

    def predict(self, items: ItemInputs) -> Floats:
        """n × L probabilities, for items that have no answers."""


class Completion(NamedTuple):
    """The result of fitting a `Problem`."""

    model: AttributeModel
    probabilities: Floats
    """n × L, for the problem's own items. An answered cell holds its held-out estimate."""
    refit_column: Callable[[int, Ints], Floats]
    """Quickly gives one such column again, from its place and its newer answers.

    The place may lie past the last, for a new attribute.
    """
