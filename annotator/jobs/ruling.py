"""Where rules meet the attribute models: what they learn from, and what they may say."""

import numpy as np

from annotator.jobs.messages import Snapshot
from annotator.jobs.placing import SUREST
from annotator.labels.answers import OPEN
from annotator.labels.arrays import Floats, Ints
from annotator.learn.attributes.obeying import obeying


def taught(snapshot: Snapshot, rows: Ints, columns: Ints) -> Ints:
    """Answers, and what follows from them: a yes in a group teaches the noes beside it.

    What follows from the category alone is left out. It is most of the matrix and teaches nothing.
    """
    answers, logic = snapshot.answers[rows], snapshot.logic
    if logic.webs:
        categories = snapshot.categories[rows]
        anyway = logic.follow(np.full_like(answers, OPEN), categories) != OPEN
        answers = np.where(anyway, answers, logic.follow(answers, categories))
    return answers[:, columns]


def obey_rules(snapshot: Snapshot, rows: Ints, values: Floats) -> None:
    """Changes the estimates of open cells in place."""
    if snapshot.logic.webs:
        known = snapshot.logic.follow(snapshot.said[rows], snapshot.categories[rows])
        for web in snapshot.logic.webs:
            block = np.ix_(rows, web.columns)
            values[block] = obeying(web, values[block], known[:, web.columns]).clip(1e-30, SUREST)
