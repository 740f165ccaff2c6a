"""The edits that define fields and reshape them in mid-work."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np

from annotator.common.arrays import Ints, block
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft, clean_name
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.fields.field import CATEGORY_NAME, MOST_OPTIONS, Field, member_name
from annotator.labels.fields.field_set import FieldSet, find_circle
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.tables import NONE, folded

Allowed: TypeAlias = dict[int, list[int]]
"""By the key of a controlling field, the values for which another field applies."""


def fields_after(draft: Draft) -> FieldSet:
    """The fields as they will be once the draft is applied."""
    labels = draft.labels
    return FieldSet.of(
        draft.preview(ATTRIBUTES, labels.attributes),
        draft.preview("categories", labels.categories),
        draft.preview("conditions", labels.conditions),
    )


def add_options(draft: Draft, name: str, options: Sequence[str]) -> list[int]:
    """Give the choice of this name more options, making it if need be. Returns their terms."""
    name = clean_name(ATTRIBUTES, name)
    options = [clean_name(ATTRIBUTES, option) for option in options]
    draft.edit.title = f"add options to “{name}”"
    if folded(name) == CATEGORY_NAME:
        return draft.terms("categories", options)
    old = fields_after(draft).find(name)
    if old and not old.is_choice:
        raise AnnotatorError(f"“{old.name}” is a yes/no field already. Rename or delete it first.")
    known = dict(zip(map(folded, old.options), old.terms.tolist(), strict=True)) if old else {}
    new = {folded(option): option for option in options if folded(option) not in known}
    if not 2 <= (count := len(known) + len(new)) <= MOST_OPTIONS:
        raise AnnotatorError(
            f"A field needs 2 to {MOST_OPTIONS} options, and “{name}” would have {count:,}."
        )
    name = old.name if old else name
    terms = draft.terms(ATTRIBUTES, [member_name(name, option) for option in new.values()])
    draft.set(ATTRIBUTES, terms, group=name)
    if old and terms:
        order = draft.preview(ATTRIBUTES, draft.labels.attributes).live()
        order = order[~np.isin(order, terms)]
        order = np.insert(order, np.flatnonzero(order == old.terms[-1])[0] + 1, terms)
        draft.set(ATTRIBUTES, order, position=np.arange(len(order)))
    known |= zip(new, terms, strict=True)
    return [known[folded(option)] for option in options]


def add_option(draft: Draft, field: Field, option: str) -> None:
    _refuse_taken_option(field, option)
    add_options(draft, field.name, [option])


def choose_new_option(draft: Draft, field: Field, rows: Ints, option: str) -> None:
    """Add an option, and give it to some items."""
    (term,) = add_options(draft, field.name, [option])
    _move_items(draft, field, rows, term)
    draft.edit.title = f"new option “{field.name}: {option}”"


def split_option(draft: Draft, field: Field, value: int, name: str, rows: Ints) -> None:
    """Make a new option of some items that have `value`, which stays on record for them.

    The fields that apply for the old option apply for the new one too.
    """
    _refuse_taken_option(field, name)
    (term,) = add_options(draft, field.name, [name])
    _move_items(draft, field, rows, term)
    table = draft.labels.conditions
    column = "category" if field.is_category else "option"
    inherited = np.flatnonzero((getattr(table, column) == field.terms[value]) & ~table.removed)
    dependents = {"field": table.field[inherited], "attribute": table.attribute[inherited]}
    draft.add("conditions", len(inherited), **dependents, **{column: term})
    draft.edit.title = f"split off “{name}”"


def _move_items(draft: Draft, field: Field, rows: Ints, term: int) -> None:
    if field.is_category:
        operations.give_categories(draft, rows, np.full(len(rows), term), How.TICKED)
        return
    said = block(draft.labels.sheets[ATTRIBUTES].values, rows, field.terms)
    for other, earlier in zip(field.terms, said.T, strict=True):
        draft.answer(ATTRIBUTES, other, rows[earlier == YES], NO, How.TICKED)
    draft.answer(ATTRIBUTES, term, rows, YES, How.TICKED)


def rename_field(draft: Draft, field: Field, name: str) -> None:
    name = clean_name(ATTRIBUTES, name)
    if field.is_category:
        raise AnnotatorError("The category keeps its name.")
    if folded(name) == CATEGORY_NAME or draft.labels.fields.find(name) not in (None, field):
        raise AnnotatorError(f"The field “{name}” exists already.")
    if field.is_choice:
        draft.set(ATTRIBUTES, field.terms, group=name)
        for term, option in zip(field.terms.tolist(), field.options, strict=True):
            _rename_member(draft, field, term, member_name(name, option))
        for table in ("conditions", "guidelines", "examples"):
            rows = np.flatnonzero(getattr(draft.labels, table).field == field.name)
            draft.set(table, rows, field=name)
    else:
        operations.rename_term(draft, ATTRIBUTES, field.key, name)
    draft.edit.title = "rename field"


def rename_option(draft: Draft, field: Field, value: int, name: str) -> None:
    name = clean_name(ATTRIBUTES, name)
    if field.find(name) != value:
        _refuse_taken_option(field, name)
    term = int(field.terms[value])
    if field.is_category:
        operations.rename_term(draft, "categories", term, name)
    else:
        operations.rename_term(draft, ATTRIBUTES, term, member_name(field.name, name))
    draft.edit.title = "rename option"


def _rename_member(draft: Draft, field: Field, term: int, name: str) -> None:
    """An attribute that was made an option under a name of its own keeps that."""
    if draft.labels.attributes.name[term].startswith(member_name(field.name, "")):
        operations.rename_term(draft, ATTRIBUTES, term, name)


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
        kept = np.delete(field.terms, list(values))
        _refuse_single_option(field, len(kept))
        terms = field.terms[sorted(values)]
        if not field.is_category:
            # The noes that went with those choices would now decide the items by elimination.
            said = draft.labels.sheets[ATTRIBUTES].values
            rows = np.flatnonzero((said[:, terms] == YES).any(axis=1))
            for other in kept:
                draft.answer(ATTRIBUTES, other, rows[said[rows, other] == NO], OPEN, How.TICKED)
        operations.delete_terms(draft, field.vocabulary, terms.tolist())
    names = [field.name if value is None else field.options[value] for field, value in parts]
    draft.edit.title = f"delete {first_few(names, 3)}"


def _refuse_single_option(field: Field, left: int) -> None:
    if left == 1 and not field.is_category:
        raise AnnotatorError(
            f"“{field.name}” needs at least two options. Delete the field instead."
        )


def merge_options(draft: Draft, field: Field, value: int, into: int) -> None:
    """Give one option's answers, examples, conditions and guideline to another, and delete it."""
    _refuse_single_option(field, len(field.terms) - 1)
    labels = draft.labels
    gone = int(field.terms[value])
    kept = int(field.terms[into])
    if field.is_category:
        _merge_categories(draft, gone, kept)
    else:
        _merge_answers(draft, gone, kept)
        draft.set("conditions", np.flatnonzero(labels.conditions.option == gone), option=kept)
        draft.set("examples", np.flatnonzero(labels.examples.attribute == gone), attribute=kept)
    texts = labels.terms(field.vocabulary).definition[[kept, gone]]
    draft.set(field.vocabulary, kept, definition="\n".join(filter(None, texts)))
    draft.set(field.vocabulary, gone, removed=True)
    refuse_contradictions(draft)
    draft.edit.title = f"merge “{field.options[value]}” into “{field.options[into]}”"


def _merge_categories(draft: Draft, gone: int, kept: int) -> None:
    labels = draft.labels
    for table in ("items", "category_answers", "conditions", "examples"):
        draft.set(table, np.flatnonzero(getattr(labels, table).category == gone), category=kept)
    # "Not this one" was said of a narrower category.
    draft.set("rejections", np.flatnonzero(labels.rejections.category == kept), removed=True)


def _merge_answers(draft: Draft, gone: int, kept: int) -> None:
    """Each yes keeps its author, its time and its how."""
    sheet = draft.labels.sheets[ATTRIBUTES]
    said = sheet.values[:, gone]
    had = sheet.values[:, kept]
    # A no for the option that stays was said of a narrower one. It must go first.
    narrow = (said != NO) & (had != YES) & (sheet.hows[:, kept] != 0)
    draft.answer(ATTRIBUTES, kept, np.flatnonzero(narrow), OPEN, How.TICKED)
    deciding = np.where((said == YES) & (had != YES), sheet.deciding(gone), NONE)
    for place in np.unique(deciding[deciding != NONE]).tolist():
        rows = np.flatnonzero(deciding == place)
        copy = replace(
            sheet.records(gone)[place],
            column=kept,
            rows=rows,
            values=np.full(len(rows), YES, np.int8),
            key=secrets.randbits(63),
            replaces=None,
        )
        draft.edit.records.append(copy)


def set_conditions(draft: Draft, field: Field, allowed: Allowed) -> None:
    """Make a field apply only where each of some others has one of its allowed values."""
    fields = fields_after(draft)
    if field.is_category and allowed:
        raise AnnotatorError("The category applies to every item.")
    controllers = {other.key: [key for key, _ in other.conditions] for other in fields}
    if circle := find_circle(controllers | {field.key: list(allowed)}):
        names = " → ".join(fields[key].name for key in circle)
        raise AnnotatorError(f"The conditions go round in a circle: {names}.")
    now = {key: values.tolist() for key, values in fields[field.key].conditions}
    draft.edit.title = f"conditions of “{field.name}”"
    if now == {key: sorted(set(values)) for key, values in allowed.items()}:
        return
    topic = Topic.of(field)
    table = draft.labels.conditions
    own = (table.field == topic.field) & (table.attribute == topic.attribute)
    draft.set("conditions", np.flatnonzero(own), removed=True)
    for key, values in allowed.items():
        controller = fields[key]
        wanted: dict[str, object] = {"option": key, "wanted": values}
        if controller.is_choice:
            wanted = {"category" if controller.is_category else "option": controller.terms[values]}
        draft.add("conditions", len(values), field=topic.field, attribute=topic.attribute, **wanted)
