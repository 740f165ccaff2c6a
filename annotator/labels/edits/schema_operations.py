"""The edit that extends a project by a schema. Nothing that the project has is taken away."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.edits.draft import Draft, clean_name
from annotator.labels.edits.field_operations import (
    Allowed,
    add_options,
    fields_after,
    set_conditions,
)
from annotator.labels.edits.guideline_operations import set_guideline
from annotator.labels.edits.rule_operations import (
    add_implication,
    bar_attributes,
    refuse_contradictions,
)
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.fields.schema import FieldSpec, RuleSpec, Schema
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES, TAGS, Vocabulary
from annotator.labels.tables import Terms, folded


def apply_schema(draft: Draft, schema: Schema) -> None:
    for spec in schema.fields:
        with _at_line(spec.line):
            _add_field(draft, spec)
    _define(draft, TAGS, draft.terms(TAGS, schema.tags), schema.tags.values())
    if schema.guideline:
        set_guideline(draft, Topic(), schema.guideline)
    for spec in schema.fields:
        if spec.only_for:
            with _at_line(spec.line):
                _add_conditions(draft, spec)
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
        name = old.name if old else clean_name(ATTRIBUTES, spec.name)
        set_guideline(draft, Topic(CATEGORY_NAME if is_category else name), spec.guideline)


def _add_conditions(draft: Draft, spec: FieldSpec) -> None:
    fields = fields_after(draft)
    allowed: Allowed = {}
    for name, options in spec.only_for.items():
        controller = fields.find(name)
        if not controller:
            raise AnnotatorError(f"“{spec.name}” depends on “{name}”, which is no field.")
        allowed[controller.key] = [controller.value_named(option) for option in options]
    if dependent := fields.find(spec.name):
        set_conditions(draft, dependent, allowed)


def _add_rule(draft: Draft, rule: RuleSpec) -> None:
    attributes = draft.preview(ATTRIBUTES, draft.labels.attributes)
    categories = draft.preview("categories", draft.labels.categories)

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
