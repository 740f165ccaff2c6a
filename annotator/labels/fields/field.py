"""One field, and how its values are numbered."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.kinds import ATTRIBUTES, Vocabulary
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE, folded
from annotator.labels.tables import member_name as member_name

CATEGORY_FIELD = -2
"""The key of the category."""
CATEGORY_NAME = "category"
NOT_APPLICABLE = -3
"""In place of a value, for an item that a field does not apply to."""
NOT_THIS = -4
"""In place of a value: the guessed option is wrong, and nothing more is said."""
MOST_OPTIONS = 500


class Condition(NamedTuple):
    """The values of another field for which a field applies."""

    controller: int
    """That field's key."""
    allowed: Ints


@dataclass(frozen=True, eq=False)
class Field:
    """A field's values are places in its `options`. So NO and YES are a yes/no field's values."""

    key: int
    """The row of its attribute, the lowest row of its options, or `CATEGORY_FIELD`."""
    name: str
    options: tuple[str, ...]
    terms: Ints
    """The rows of its options among the attributes or categories, or of its one attribute."""
    is_choice: bool
    conditions: tuple[Condition, ...] = ()
    """It applies where all of them hold."""
    choice: int = NONE
    """Its row among the choices, which outlives its name and its options."""

    @property
    def is_category(self) -> bool:
        return self.key == CATEGORY_FIELD

    @property
    def vocabulary(self) -> Vocabulary:
        """The table that `terms` are rows of."""
        return "categories" if self.is_category else ATTRIBUTES

    def find(self, option: str) -> int | None:
        """The value of this name, in any letter case."""
        return self._by_name.get(folded(option))

    def value_named(self, option: str) -> int:
        """Like `find`, but refuses a name that is no option."""
        if (value := self.find(option)) is None:
            raise AnnotatorError(
                f"“{option[:40]}” is no option of “{self.name}”, which has "
                f"{first_few(self.options, 12)}."
            )
        return value

    def values_of(self, terms: Ints) -> Ints:
        """For a choice, the value that each term stands for; OPEN for NONE and for other terms."""
        values = np.full(max(self.terms.max(), np.max(terms, initial=0)) + 2, OPEN, np.int16)
        values[self.terms] = np.arange(len(self.terms))
        return values[terms]

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {folded(option): value for value, option in enumerate(self.options)}


def option_name(field: str, member: str) -> str:
    """The reverse of `member_name`. An attribute that was named otherwise keeps its name."""
    return member.removeprefix(f"{field}=") or member
