"""A project's fields as the learner's targets."""

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES, Vocabulary
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.stacking.problem import Target
from annotator.training.rules import option_groups, training_answers
from annotator.training.snapshot import Snapshot

Term = tuple[Vocabulary, int]


def attribute_targets(snapshot: Snapshot, rows: Ints, columns: Ints) -> list[Target]:
    """The fields but the category. `columns` are as `with_tied` gives them."""
    answers = training_answers(snapshot, rows, columns)
    ties = snapshot.rule_set.ties(snapshot.said.shape[1])
    groups = {terms[0]: terms for terms in option_groups(snapshot)}
    grouped = {term for terms in groups.values() for term in terms[1:].tolist()}
    targets = []
    for place, column in enumerate(columns.tolist()):
        if column in grouped:
            continue
        terms = groups.get(column, np.array([column]))
        # A slice spares a copy of what may be most of the sheet.
        places = np.searchsorted(columns, terms) if column in groups else slice(place, place + 1)
        names = tuple((ATTRIBUTES, row) for row in terms.tolist())
        targets.append(Target(names, answers[:, places], int(ties[column])))
    return targets


def category_targets(snapshot: Snapshot, rows: Ints) -> list[Target]:
    """The category, if there are two to choose from."""
    if len(snapshot.senses) < 2:
        return []
    given = snapshot.categories[rows, None] == np.array(list(snapshot.senses))
    is_taught = given.any(axis=1)
    if snapshot.learnable is not None:
        is_taught &= snapshot.learnable[rows]
    answers = np.where(is_taught[:, None], given, np.int8(OPEN))
    terms = tuple(("categories", row) for row in snapshot.senses)
    return [Target(terms, answers, NONE, is_category=True)]


def rows_of(target: Target) -> Ints:
    """The rows of a target's terms in their table."""
    return np.array([row for _, row in target.terms])


def keys_of(target: Target) -> list[int]:
    """What stands for a target in `Estimates.learnt`. The first is its field's key."""
    return [CATEGORY_FIELD] if target.is_category else rows_of(target).tolist()
