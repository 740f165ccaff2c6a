"""What a guideline or an example is about: the project, a field or an option."""

from typing import NamedTuple

from annotator.labels.fields.field import Field
from annotator.labels.tables import NONE


class Topic(NamedTuple):
    """As the tables spell it. With nothing set, it is the whole project."""

    choice: int = NONE
    """A row of the choices, or CATEGORY_FIELD."""
    attribute: int = NONE
    category: int = NONE

    @classmethod
    def of(cls, field: Field, value: int | None = None) -> "Topic":
        """A field, or one option of a choice."""
        if not field.is_choice:
            return cls(attribute=field.key)
        if value is None:
            return cls(field.key if field.is_category else field.choice)
        term = int(field.terms[value])
        return cls(category=term) if field.is_category else cls(attribute=term)
