"""The edits that define fields and reshape them in mid-work."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft, clean_name
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME, MOST_OPTIONS, Field
from annotator.labels.fields.field_set import FieldSet, find_circle
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import How
from annotator.labels.tables import NONE, folded

Allowed: TypeAlias = dict[int, list[int]]
"""By the key of a controlling field, the values for which another field applies."""


def fields_after(draft: Draft) -> FieldSet:
    """The fields as they will be once the draft is applied."""
    attributes = draft.preview(ATTRIBUTES)
    return FieldSet.of(attributes, draft.preview("categories"), draft.preview("conditions"))


def add_options(draft: Draft, name: str, options: Sequence[str]) -> list[int]:
    """Give the choice of this name more options, making it if need be. Returns their terms."""
    name = clean_name(ATTRIBUTES, name)
    options = [clean_name(ATTRIBUTES, option) for option in options]
    draft.edit.title = f"add options to “{name}”"
    if folded(name) == CATEGORY_NAME:
        return draft.terms("categories", options)
    old = draft.labels.fields.find(name)
    if old and not old.is_choice and not draft.preview(ATTRIBUTES).removed[old.key]:
        raise AnnotatorError(f"“{old.name}” is a yes/no field already. Rename or delete it first.")
    known = list(draft.choice(name).options.values())
    terms = draft.options(name, options)
    if not 2 <= (count := len({*known, *terms})) <= MOST_OPTIONS:
        raise AnnotatorError(
            f"A field needs 2 to {MOST_OPTIONS} options, and “{name}” would have {count:,}."
        )
    if known and (new := [term for term in dict.fromkeys(terms) if term not in known]):
        order = draft.preview(ATTRIBUTES).live()
        order = order[~np.isin(order, new)]
        order = np.insert(order, np.flatnonzero(order == known[-1])[0] + 1, new)
        draft.set(ATTRIBUTES, order, position=np.arange(len(order)))
    return terms


def add_option(draft: Draft, field: Field, option: str) -> None:
    _refuse_taken_option(field, option)
    add_options(draft, field.name, [option])


def choose_new_option(draft: Draft, field: Field, rows: Ints, option: str) -> None:
    """Add an option, and give it to some items."""
    (term,) = add_options(draft, field.name, [option])
    terms = np.full(len(rows), term)
    operations.choose_terms(draft, field.vocabulary, field.terms, rows, terms, How.TICKED)
    draft.edit.title = f"new option “{field.name}: {option}”"


def split_option(draft: Draft, field: Field, value: int, name: str, rows: Ints) -> None:
    """Make a new option of some items that have `value`, which stays on record for them.

    The fields that apply for the old option apply for the new one too.
    """
    _refuse_taken_option(field, name)
    choose_new_option(draft, field, rows, name)
    (term,) = add_options(draft, field.name, [name])
    table = draft.labels.conditions
    column = "category" if field.is_category else "option"
    named = draft.labels.terms(field.vocabulary).surviving(getattr(table, column))
    inherited = np.flatnonzero((named == field.terms[value]) & ~table.removed)
    dependents = {"choice": table.choice[inherited], "attribute": table.attribute[inherited]}
    draft.add("conditions", len(inherited), **dependents, **{column: term})
    draft.edit.title = f"split off “{name}”"


def rename_field(draft: Draft, field: Field, name: str) -> None:
    name = clean_name(ATTRIBUTES, name)
    if field.is_category:
        raise AnnotatorError("The category keeps its name.")
    if folded(name) == CATEGORY_NAME or draft.labels.fields.find(name) not in (None, field):
        raise AnnotatorError(f"The field “{name}” exists already.")
    if field.is_choice:
        draft.set("choices", field.choice, name=name)
    else:
        operations.rename_term(draft, ATTRIBUTES, field.key, name)
        # The last option that a merge has left of a choice is a yes/no field.
        draft.set(ATTRIBUTES, field.key, prefixed=draft.labels.attributes.choice[field.key] == NONE)
    draft.edit.title = "rename field"


def rename_option(draft: Draft, field: Field, value: int, name: str) -> None:
    name = clean_name(ATTRIBUTES, name)
    if field.find(name) != value:
        _refuse_taken_option(field, name)
    draft.set(field.vocabulary, field.terms[value], label=name, prefixed=True)
    draft.edit.title = "rename option"


def _refuse_taken_option(field: Field, name: str) -> None:
    if field.find(name) is not None:
        raise AnnotatorError(f"“{field.name}” has the option “{name}” already.")


def move_field(draft: Draft, field: Field, step: int) -> None:
    """Move a field up or down among the others. The category is always first."""
    fields = [other for other in draft.labels.fields if not other.is_category]
    if field in fields:
        order = np.concatenate([other.terms for other in _moved(fields, fields.index(field), step)])
        operations.reorder_terms(draft, ATTRIBUTES, order.tolist())
    draft.edit.title = "reorder fields"


def move_option(draft: Draft, field: Field, value: int, step: int) -> None:
    order = draft.labels.terms(field.vocabulary).live()
    order[np.isin(order, field.terms)] = _moved(field.terms.tolist(), value, step)
    operations.reorder_terms(draft, field.vocabulary, order.tolist())
    draft.edit.title = "reorder options"


def swap_options(draft: Draft, field: Field, value: int, other: int) -> None:
    """Let two options change places, and so keys."""
    order = draft.labels.terms(field.vocabulary).live()
    places = np.flatnonzero(np.isin(order, field.terms[[value, other]]))
    order[places] = order[places[::-1]]
    operations.reorder_terms(draft, field.vocabulary, order.tolist())
    draft.edit.title = f"give “{field.options[value]}” the key {other + 1}"


T = TypeVar("T")


def _moved(things: list[T], place: int, step: int) -> list[T]:
    others = things[:place] + things[place + 1 :]
    others.insert(max(place + step, 0), things[place])
    return others


def delete_parts(draft: Draft, parts: Sequence[tuple[Field, int | None]]) -> None:
    """Delete options, or with None whole fields. The items that had an option are open again."""
    gone: dict[Field, set[int]] = defaultdict(set)
    for field, value in parts:
        gone[field] |= set(range(len(field.terms))) if value is None else {value}
    for field, values in gone.items():
        _refuse_single_option(field, len(field.terms) - len(values))
        operations.delete_terms(draft, field.vocabulary, field.terms[sorted(values)].tolist())
    names = [field.name if value is None else field.options[value] for field, value in parts]
    draft.edit.title = f"delete {first_few(names, 3)}"


def _refuse_single_option(field: Field, left: int) -> None:
    if left == 1 and not field.is_category:
        raise AnnotatorError(
            f"“{field.name}” needs at least two options. Delete the field instead."
        )


def merge_options(draft: Draft, field: Field, value: int, into: int) -> None:
    _refuse_single_option(field, len(field.terms) - 1)
    operations.merge_terms(draft, field.vocabulary, field.terms[value], field.terms[into])


def set_conditions(draft: Draft, field: Field, allowed: Allowed) -> None:
    """Make a field apply only where each of some others has one of its allowed values."""
    limit_fields(draft, fields_after(draft), {field.key: allowed})
    draft.edit.title = f"conditions of “{field.name}”"


def limit_fields(draft: Draft, fields: FieldSet, limits: dict[int, Allowed]) -> None:
    """`set_conditions` for several of `fields` at once, by their keys."""
    if limits.get(CATEGORY_FIELD):
        raise AnnotatorError("The category applies to every item.")
    now = {own.key: {key: values.tolist() for key, values in own.conditions} for own in fields}
    if circle := find_circle(now | limits):
        names = " → ".join(fields[key].name for key in circle)
        raise AnnotatorError(f"The conditions go round in a circle: {names}.")
    topics = set()
    rows = []
    for key, allowed in limits.items():
        if now[key] != {own: sorted(set(values)) for own, values in allowed.items()}:
            topic = Topic.of(fields[key])[:2]
            topics.add(topic)
            for own, values in allowed.items():
                rows += [(*topic, *_condition(fields[own], value)) for value in values]
    table = draft.labels.conditions
    dependents = zip(table.choice.tolist(), table.attribute.tolist(), strict=True)
    draft.set("conditions", np.flatnonzero([own in topics for own in dependents]), removed=True)
    columns = "choice", "attribute", "option", "category", "wanted"
    draft.add("conditions", len(rows), **dict(zip(columns, np.array(rows).T, strict=False)))


def _condition(controller: Field, value: int) -> tuple[int, int, bool]:
    """One value of a field, as the `option`, `category` and `wanted` of a condition."""
    if not controller.is_choice:
        return controller.key, NONE, bool(value)
    _, option, category = Topic.of(controller, value)
    return option, category, True
