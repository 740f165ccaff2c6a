"""Where rules meet the attribute models: what they learn from, and what they may say."""

from collections.abc import Iterator

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, batches, block
from annotator.common.tasks import checkpoint
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.labels.records import OPEN
from annotator.labels.rules.tied_attributes import TiedAttributes
from annotator.learn.rule_projection import project_onto_rules
from annotator.training.sheet_layout import refuse_nan
from annotator.training.snapshot import Snapshot


def option_groups(snapshot: Snapshot) -> list[Ints]:
    """The attribute rows of each choice's options, in an order that no reordering changes."""
    tied_sets = snapshot.rule_set.tied_sets
    groups = [np.sort(tied.columns[members]) for tied in tied_sets for members in tied.groups]
    return sorted(groups, key=lambda terms: terms[0])


def with_tied(snapshot: Snapshot, columns: Ints) -> Ints:
    """These columns and the attributes that rules tie to them, ascending."""
    related = [
        tied.columns for tied in snapshot.rule_set.tied_sets if np.isin(tied.columns, columns).any()
    ]
    return np.unique(np.concatenate([columns, *related]))


def _tied_sets(
    snapshot: Snapshot, rows: Ints, columns: Ints
) -> Iterator[tuple[TiedAttributes, Ints, Bools]]:
    """Each tied set within `columns`, its places there, and its barred cells."""
    for tied in snapshot.rule_set.tied_sets:
        if tied.columns[0] in columns:
            categories = snapshot.categories[rows] if snapshot.what.has_items else rows
            barred = snapshot.rule_set.barred(categories, tied.columns)
            yield tied, np.searchsorted(columns, tied.columns), barred


def training_answers(snapshot: Snapshot, rows: Ints, columns: Ints) -> Ints:
    """Answers, and what follows from them: a yes in a group teaches the noes beside it.

    What follows from the category alone is left out. It is most of the matrix and teaches nothing.
    `columns` are as `with_tied` gives them.
    """
    answers = block(snapshot.answers, rows, columns)
    for tied, places, barred in _tied_sets(snapshot, rows, columns):
        own = answers[:, places]
        anyway = tied.follow(np.full_like(own, OPEN), barred)[0] != OPEN
        answers[:, places] = np.where(anyway, own, tied.follow(own, barred)[0])
    return answers


def finished(snapshot: Snapshot, rows: Ints, columns: Ints, chances: Floats) -> Floats:
    """The chances of rows × columns, with the open cells' made to obey the rules, in place."""
    for part in batches(len(columns), len(rows)):
        checkpoint()
        refuse_nan(chances[:, part], block(snapshot.answers, rows, columns[part]))
    for tied, places, barred in _tied_sets(snapshot, rows, columns):
        known = tied.follow(block(snapshot.said, rows, tied.columns), barred)[0]
        projected = project_onto_rules(tied, chances[:, places], known)
        chances[:, places] = projected.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
    return chances
