"""The edits that add and delete rules. Contradictory rules are refused."""

from collections.abc import Sequence
from itertools import product

from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.rules.rule_set import RuleSet


def refuse_contradictions(draft: Draft) -> None:
    attributes = draft.preview(ATTRIBUTES)
    categories = draft.preview("categories")
    rule_set = RuleSet.of(attributes, categories, draft.preview("rules"))
    rule_set.refuse_contradictions(attributes, categories)


def add_implication(draft: Draft, attribute: int, implied: int) -> None:
    if attribute == implied:
        raise AnnotatorError("Choose two different attributes.")
    rules = draft.labels.rules
    if not (~rules.removed & (rules.attribute == attribute) & (rules.implied == implied)).any():
        draft.add("rules", 1, attribute=attribute, implied=implied)
    refuse_contradictions(draft)
    draft.edit.title = "add rule"


def bar_attributes(draft: Draft, attributes: Sequence[int], categories: Sequence[int]) -> None:
    """Say that none of the attributes applies to any of the categories."""
    if not len(attributes) or not len(categories):
        raise AnnotatorError("Choose at least one attribute and one category.")
    rules = draft.labels.rules
    live = rules.live()
    old = set(zip(rules.attribute[live].tolist(), rules.category[live].tolist(), strict=True))
    new = [pair for pair in product(attributes, categories) if pair not in old]
    draft.add("rules", len(new), attribute=[a for a, _ in new], category=[c for _, c in new])
    refuse_contradictions(draft)
    draft.edit.title = f"add {counted(len(new), 'rule')}"


def delete_rules(draft: Draft, rules: Sequence[int]) -> None:
    draft.set("rules", rules, removed=True)
    # Taking away one "does not apply" can bring a whole choice back into force.
    refuse_contradictions(draft)
    draft.edit.title = "delete rules"
