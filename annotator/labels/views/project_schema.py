"""Reads a project's schema out of its labels."""

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.fields.field import CATEGORY_NAME, Field, member_name
from annotator.labels.fields.schema import FieldSpec, RuleSpec, Schema
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import TAGS
from annotator.labels.labels import Labels
from annotator.labels.tables import Terms
from annotator.labels.views.aims import own_aim
from annotator.labels.views.guidelines import guideline
from annotator.labels.views.rule_texts import rule_texts


def schema_of(labels: Labels) -> Schema:
    specs = [_spec(labels, field) for field in labels.fields]
    # A single category is no field yet, but belongs to the schema.
    if len(kinds := labels.categories.live()) == 1:
        specs.insert(0, FieldSpec(CATEGORY_NAME, _definitions(labels.categories, kinds)))
    tags = _definitions(labels.tags, labels.tags.live())
    aims = own_aim(labels, None), own_aim(labels, TAGS)
    return Schema(specs, tags, _rules(labels), guideline(labels, Topic()), *aims)


def _definitions(terms: Terms, rows: Ints) -> dict[str, str]:
    return dict(zip(terms.name[rows], terms.definition[rows], strict=True))


def _spec(labels: Labels, field: Field) -> FieldSpec:
    spec = FieldSpec(
        field.name, guideline=guideline(labels, Topic.of(field)), aim=own_aim(labels, field)
    )
    if field.is_choice:
        texts = labels.terms(field.vocabulary).definition[field.terms]
        spec.options = dict(zip(field.options, texts, strict=True))
    for key, allowed in field.conditions:
        controller = labels.fields[key]
        spec.only_for[controller.name] = [controller.options[value] for value in allowed]
    return spec


def _rules(labels: Labels) -> list[RuleSpec]:
    def spelt(attribute: int) -> str:
        field = labels.fields.get(attribute)
        if field and field.is_choice:
            return member_name(field.name, field.options[field.values_of(np.array(attribute))])
        return labels.attributes.name[attribute]

    specs = []
    for _, attributes, rows in rule_texts(labels):
        spec = RuleSpec(spelt(attributes[0]))
        if len(attributes) > 1:
            spec.implied = spelt(attributes[1])
        else:
            spec.not_for = labels.categories.name[labels.rules.category[rows]].tolist()
        specs.append(spec)
    return specs
