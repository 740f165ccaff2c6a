"""Where rules meet the attribute models: what they learn from, and what they may say."""

from collections.abc import Iterator

import numpy as np

from annotator.jobs.placing import SUREST
from annotator.jobs.snapshot import Snapshot
from annotator.labels.arrays import Bools, Floats, Ints, block
from annotator.labels.records import OPEN
from annotator.labels.web import Web
from annotator.learn.attributes.obeying import obeying


def with_tied(snapshot: Snapshot, columns: Ints) -> Ints:
    """These, and the attributes that rules tie to them; ascending."""
    tied = [web.columns for web in snapshot.logic.webs if np.isin(web.columns, columns).any()]
    return np.unique(np.concatenate([columns, *tied]))


def _webs(snapshot: Snapshot, rows: Ints, columns: Ints) -> Iterator[tuple[Web, Ints, Bools]]:
    """Each web within `columns`, its places there, and its barred cells."""
    for web in snapshot.logic.webs:
        if web.columns[0] in columns:
            barred = snapshot.logic.barred(snapshot.categories[rows], web.columns)
            yield web, np.searchsorted(columns, web.columns), barred


def taught(snapshot: Snapshot, rows: Ints, columns: Ints) -> Ints:
    """Answers, and what follows from them: a yes in a group teaches the noes beside it.

    What follows from the category alone is left out. It is most of the matrix and teaches nothing.
    `columns` are as `with_tied` gives them.
    """
    answers = block(snapshot.answers, rows, columns)
    for web, places, barred in _webs(snapshot, rows, columns):
        own = answers[:, places]
        anyway = web.follow(np.full_like(own, OPEN), barred)[0] != OPEN
        answers[:, places] = np.where(anyway, own, web.follow(own, barred)[0])
    return answers


def obey_rules(snapshot: Snapshot, rows: Ints, columns: Ints, values: Floats) -> None:
    """Changes the estimates of open cells, rows × columns, in place."""
    for web, places, barred in _webs(snapshot, rows, columns):
        known = web.follow(block(snapshot.said, rows, web.columns), barred)[0]
        values[:, places] = obeying(web, values[:, places], known).clip(1e-30, SUREST)
