"""A project's fields, worked out from its attributes, categories and conditions."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np

from annotator.labels.fields.field import (
    CATEGORY_FIELD,
    CATEGORY_NAME,
    Condition,
    Field,
    option_name,
)
from annotator.labels.rules.rule_set import groups_of
from annotator.labels.tables import NONE, Conditions, Terms, folded


class FieldSet:
    """The category first, once there are two, and then the others in the attributes' order."""

    def __init__(self, fields: Iterable[Field] = ()) -> None:
        self._by_key = {field.key: field for field in fields}
        self._keys_by_attribute = {
            term: field.key
            for field in self
            if not field.is_category
            for term in field.terms.tolist()
        }
        self._by_choice = {field.choice: field for field in self if field.choice != NONE}
        self._by_name = {folded(field.name): field for field in reversed(self._by_key.values())}
        self.controllers = {key for field in self for key, _ in field.conditions}
        """The keys of the fields that others depend on."""
        self.keys = np.array(list(self._by_key), np.int64)
        self.choices = [field for field in self if field.is_choice]
        self.has_conditions = bool(self.controllers)

    @classmethod
    def of(cls, attributes: Terms, categories: Terms, conditions: Conditions) -> "FieldSet":
        plain = cls(_plain_fields(attributes, categories))
        allowed = plain._allowed_values(attributes, categories, conditions)
        # Edits refuse a circle, but a merge can close one. The fields on it then apply everywhere.
        while circle := find_circle(allowed):
            for key in set(circle):
                del allowed[key]
        return cls(
            replace(field, conditions=_conditions(allowed.get(field.key, {}))) for field in plain
        )

    def __iter__(self) -> Iterator[Field]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)

    def __getitem__(self, key: int) -> Field:
        return self._by_key[key]

    def get(self, key: int) -> Field | None:
        """By its key, or by the row of any of its options."""
        return self._by_key.get(self._keys_by_attribute.get(key, key))

    def find(self, name: str) -> Field | None:
        """By its name, in any letter case."""
        return self._by_name.get(folded(name))

    def find_choice(self, name: str) -> Field | None:
        """Like `find`, but passing over a yes/no field of that name."""
        field = self.find(name)
        return field if field and field.is_choice else None

    def after_controllers(self, field: Field, done: Container[int]) -> list[Field]:
        """A field, and before it all that it depends on, each after its own controllers.

        Those whose keys are `done` are left out, and not looked into.
        """
        graph: dict[int, list[int]] = {}
        waiting = [field.key]
        while waiting:
            if (key := waiting.pop()) not in graph and key not in done:
                graph[key] = [own for own, _ in self[key].conditions if own not in done]
                waiting += graph[key]
        return [self[key] for key in TopologicalSorter(graph).static_order()]

    def _allowed_values(
        self, attributes: Terms, categories: Terms, conditions: Conditions
    ) -> dict[int, dict[int, set[int]]]:
        """By dependent field and then by controller, the values that the conditions allow.

        A condition rests while something that it names is deleted.
        """
        allowed: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        options = attributes.surviving(conditions.option)
        kinds = categories.surviving(conditions.category)
        for row in conditions.live().tolist():
            dependent = self._by_choice.get(conditions.choice[row])
            dependent = dependent or self._by_key.get(conditions.attribute[row])
            category = conditions.category[row]
            term = options[row] if category == NONE else kinds[row]
            controller = self.get(term if category == NONE else CATEGORY_FIELD)
            if dependent and controller and term in controller.terms:
                value = (
                    controller.values_of(term) if controller.is_choice else conditions.wanted[row]
                )
                allowed[dependent.key][controller.key].add(int(value))
        return allowed


def find_circle(controllers: Mapping[int, Iterable[int]]) -> list[int]:
    """Fields that depend on each other in a circle, the first again at the end; or none."""
    try:
        TopologicalSorter(controllers).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def _conditions(allowed: dict[int, set[int]]) -> tuple[Condition, ...]:
    return tuple(Condition(key, np.array(sorted(values))) for key, values in allowed.items())


def _plain_fields(attributes: Terms, categories: Terms) -> Iterator[Field]:
    if len(kinds := categories.live()) > 1:
        yield Field(CATEGORY_FIELD, CATEGORY_NAME, tuple(categories.name[kinds]), kinds, True)
    groups = groups_of(attributes)
    for row in attributes.live().tolist():
        name = attributes.group[row]
        if name not in groups:
            yield Field(row, attributes.name[row], ("no", "yes"), np.array([row]), False)
        elif row == groups[name][0]:
            options = tuple(option_name(name, member) for member in attributes.name[groups[name]])
            terms = np.array(groups[name])
            yield Field(min(groups[name]), name, options, terms, True, (), attributes.choice[row])
