"""The edit that extends a project by a schema. Nothing that the project has is taken away."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_operations import (
    Allowed,
    add_options,
    fields_after,
    limit_fields,
)
from annotator.labels.edits.guideline_operations import set_aim, set_guideline
from annotator.labels.edits.rule_operations import (
    add_implication,
    bar_attributes,
    refuse_contradictions,
)
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME
from annotator.labels.fields.field_set import FieldSet, find_circle
from annotator.labels.fields.schema import FieldSpec, RuleSpec, Schema
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES, TAGS, Vocabulary
from annotator.labels.tables import Terms, folded


def apply_schema(draft: Draft, schema: Schema) -> None:
    is_choice: dict[str, bool] = {}
    for spec in schema.fields:
        with _at_line(spec.line):
            if is_choice.setdefault(folded(spec.name), bool(spec.options)) != bool(spec.options):
                raise AnnotatorError(f"“{spec.name}” cannot be both a yes/no field and a choice.")
            _add_field(draft, spec)
    _define(draft, TAGS, draft.terms(TAGS, schema.tags), schema.tags.values())
    if schema.guideline:
        set_guideline(draft, Topic(), schema.guideline)
    _add_conditions(draft, [spec for spec in schema.fields if spec.only_for])
    _set_aims(draft, schema)
    for rule in schema.rules:
        with _at_line(rule.line):
            _add_rule(draft, rule)
    refuse_contradictions(draft)
    draft.edit.title = f"add {first_few([spec.name for spec in schema.fields], 3)}"


@contextmanager
def _at_line(line: int) -> Iterator[None]:
    try:
        yield
    except AnnotatorError as error:
        raise AnnotatorError(f"line {line}: {error}" if line else str(error)) from None


def _define(draft: Draft, vocabulary: Vocabulary, terms: list[int], texts: Iterable[str]) -> None:
    given = {term: text for term, text in zip(terms, texts, strict=True) if text}
    draft.set(vocabulary, list(given), definition=list(given.values()))


def _add_field(draft: Draft, spec: FieldSpec) -> None:
    old = draft.labels.fields.find(spec.name)
    if spec.only_aim:
        if not old:
            raise AnnotatorError(f"“{spec.name}” is no field. A new one needs its options too.")
        return
    is_category = folded(spec.name) == CATEGORY_NAME
    # A table's column of yes and no has become a yes/no field, however the schema lists it.
    same = old and not old.is_choice and set(map(folded, spec.options or ())) == {"no", "yes"}
    if spec.options is None or same:
        if old and old.is_choice:
            raise AnnotatorError(f"“{old.name}” is a field with options already.")
        _define(draft, ATTRIBUTES, draft.terms(ATTRIBUTES, [spec.name]), [spec.guideline])
        return
    if old and not old.is_choice and not draft.labels.sheets[ATTRIBUTES].hows[:, old.key].any():
        # A table's empty column could only be taken for a yes/no field.
        draft.set(ATTRIBUTES, old.key, removed=True)
    terms = add_options(draft, spec.name, list(spec.options))
    _define(draft, "categories" if is_category else ATTRIBUTES, terms, spec.options.values())
    if spec.guideline:
        choice = CATEGORY_FIELD if is_category else draft.choice(spec.name).row
        set_guideline(draft, Topic(choice), spec.guideline)


def _set_aims(draft: Draft, schema: Schema) -> None:
    if schema.aim is not None:
        set_aim(draft, None, schema.aim)
    if schema.tags_aim is not None:
        set_aim(draft, TAGS, schema.tags_aim)
    fields = fields_after(draft)
    for spec in schema.fields:
        if spec.aim is not None and (field := fields.find(spec.name)):
            with _at_line(spec.line):
                set_aim(draft, field, spec.aim)


def _add_conditions(draft: Draft, specs: list[FieldSpec]) -> None:
    fields = fields_after(draft)
    limits: dict[int, Allowed] = {}
    for spec in specs:
        with _at_line(spec.line):
            allowed = dict(_allowed(fields, spec))
        if dependent := fields.find(spec.name):
            limits[dependent.key] = allowed
    circle = find_circle({own.key: dict(own.conditions) for own in fields} | limits)
    names = {folded(fields[key].name) for key in circle}
    with _at_line(max((spec.line for spec in specs if folded(spec.name) in names), default=0)):
        limit_fields(draft, fields, limits)


def _allowed(fields: FieldSet, spec: FieldSpec) -> Iterator[tuple[int, list[int]]]:
    for name, options in spec.only_for.items():
        if not (controller := fields.find(name)):
            raise AnnotatorError(f"“{spec.name}” depends on “{name}”, which is no field.")
        yield controller.key, [controller.value_named(option) for option in options]


def _add_rule(draft: Draft, rule: RuleSpec) -> None:
    attributes = draft.preview(ATTRIBUTES)
    categories = draft.preview("categories")

    def find(terms: Terms, name: str, noun: str) -> int:
        if (row := terms.find(name)) is None:
            raise AnnotatorError(f"The rule names “{name}”, which is no {noun}.")
        return row

    noun = "yes/no field, nor an option written as FIELD=OPTION"
    attribute = find(attributes, rule.attribute, noun)
    if rule.implied:
        add_implication(draft, attribute, find(attributes, rule.implied, noun))
    else:
        bar_attributes(draft, [attribute], [find(categories, n, "category") for n in rule.not_for])
