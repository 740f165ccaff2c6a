"""A project's rules, in words."""

from collections import defaultdict
from typing import NamedTuple

from annotator.common.wording import first_few
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE


class RuleText(NamedTuple):
    """A rule in words, with the attributes that it names."""

    text: str
    attributes: list[int]
    rules: list[int]
    """Its rows in the table of rules."""


def rule_texts(labels: Labels) -> list[RuleText]:
    names = labels.attributes.name
    rules = labels.rules
    texts = []
    barring = defaultdict(list)
    for rule in rules.in_force(labels.attributes, labels.categories).tolist():
        first = int(rules.attribute[rule])
        then = int(rules.implied[rule])
        if then == NONE:
            barring[first].append(rule)
        else:
            texts.append(RuleText(f"{names[first]} ⇒ {names[then]}", [first, then], [rule]))
    for attribute, rows in barring.items():
        kinds = first_few(labels.categories.name[rules.category[rows]].tolist(), 12)
        texts.append(RuleText(f"{names[attribute]} does not apply to {kinds}", [attribute], rows))
    return texts
