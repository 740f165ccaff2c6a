"""The options of a choice as they are put to a person: which are on show, and under which keys."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import Field
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.tables import folded
from annotator.labels.views.choice_cells import ChoiceCells

DIGITS = 9
LIKELY_WITHOUT_KEY = 3
# The options for a large selection are ranked by its first items.
MOST_CONSULTED = 200


@dataclass(frozen=True, eq=False)
class OptionOffer:
    """The first nine options, each under its digit, and all of them by typing."""

    field: Field
    weights: Floats
    """By option, what ranks it."""
    chances: Floats
    """By option, the chance to write beside it; NaN for none."""
    possible: Bools
    answer: int = OPEN

    @classmethod
    def of(cls, field: Field, weights: Floats | None = None) -> "OptionOffer":
        """An offer that shows no estimate."""
        count = len(field.options)
        weights = np.zeros(count) if weights is None else np.nan_to_num(weights)
        return cls(field, weights, np.full(count, np.nan), np.ones(count, bool))

    @classmethod
    def for_items(
        cls, labels: Labels, estimates: Estimates, field: Field, items: Ints
    ) -> "OptionOffer":
        """The offer for some items. For a single one, it shows the answer or the estimates."""
        cells = ChoiceCells(labels, estimates, items[:MOST_CONSULTED], field)
        weights = np.nan_to_num(cells.estimates)
        weights = np.where(cells.known[:, None] == OPEN, weights * cells.possible, weights)
        if len(items) != 1:
            return cls.of(field, weights.sum(axis=0))
        if cells.known[0] == OPEN and not cells.has_guess[0]:
            return replace(cls.of(field), possible=cells.possible[0])
        # What is on show in the item's row comes first, though a threshold may have chosen it.
        offer = cls.of(field, weights[0] + (np.arange(weights.shape[1]) == cells.completed[0]))
        if cells.known[0] != OPEN:
            return replace(offer, answer=int(cells.answers[0]))
        return replace(offer, chances=cells.chances[0], possible=cells.possible[0])

    @property
    def shown(self) -> list[int]:
        """The first nine, which keep their places, and then the likeliest of the others."""
        others = DIGITS + np.argsort(-self.weights[DIGITS:], kind="stable")[:LIKELY_WITHOUT_KEY]
        likely = others[self.weights[others] >= self.weights.max() / 20]
        return [*range(min(len(self.weights), DIGITS)), *likely.tolist()]

    @property
    def has_digits(self) -> bool:
        """False where a digit could as well be the start of a typed option, such as a size."""
        places = enumerate(self.field.options, 1)
        return not any(name[0].isdigit() and (name != str(n) or n > DIGITS) for n, name in places)

    def key_of(self, value: int) -> str:
        """An option's digit; empty if it has none."""
        return str(value + 1) if 0 <= value < DIGITS and self.has_digits else ""

    @property
    def likeliest(self) -> int:
        """The option that Enter confirms; OPEN if there is no estimate."""
        return OPEN if np.isnan(self.chances).all() else int(self.weights.argmax())

    def under(self, digit: int) -> int:
        """The option that a digit chooses, or OPEN."""
        return digit - 1 if self.has_digits and digit <= len(self.weights) else OPEN

    def matching(self, typed: str) -> list[int]:
        """The options that a text could mean: exactly, by their start, by a word, or by a part."""
        typed = folded(typed)
        ranked = sorted(
            (name != typed, not name.startswith(typed), f" {typed}" not in name, -weight, value)
            for value, (name, weight) in enumerate(
                zip(map(folded, self.field.options), self.weights, strict=True)
            )
            if typed in name
        )
        return [rank[-1] for rank in ranked]
