"""Says which open cells are left empty since the model knows nothing of them, and what to do."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted, first_few
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.splits import learnt_splits
from annotator.labels.views.field_cells import value_cells

MOST_NAMED = 50
# With this many answers that are not the commonest, a few more will hardly change the verdict.
MANY_UNUSUAL = 50


def withheld(
    labels: Labels,
    what: SheetKind,
    estimates: Estimates,
    rows: Ints,
    keys: Collection[int] | None = None,
) -> list[str]:
    """Sentences on the fields or tags that are not learnt, and on the rows without features.

    `keys` keeps to some of the fields.
    """
    if not estimates.hides_blind_guesses:
        return []
    is_blind = np.isin(rows, estimates.featureless)
    sees_nothing = np.isin(labels.rows(what), estimates.featureless).all()
    has_open = np.zeros(len(rows), bool)
    names = defaultdict(list)
    for key in labels.value_keys(what).tolist():
        is_shown = estimates.shows_unlearnt or key in estimates.learnt
        if (is_shown and not is_blind.any()) or (keys and key not in keys):
            continue
        checkpoint()
        cells = value_cells(labels, what, Estimates(), rows, np.array([key]))
        has_open |= cells.free[:, 0]
        if not is_shown and cells.free.any():
            need = "analysed pictures" if sees_nothing else _need(labels, what, key)
            names[need].append(f"“{labels.value_name(what, key)}”")
    sentences = [
        f"Not learnt, so left empty where open: {first_few(own, MOST_NAMED)}. "
        f"{'It needs' if len(own) == 1 else 'They need'} {need}."
        for need, own in names.items()
    ]
    if len(blind := rows[is_blind & has_open]):
        listed = first_few(labels.row_names(what)[blind].tolist(), 3)
        sentences.append(
            f"Left empty where open, having no features: {counted(len(blind), what.row_noun)} "
            f"({listed}). Analyse their pictures."
        )
    return sentences


def _need(labels: Labels, what: SheetKind, key: int) -> str:
    cells = value_cells(labels, what, Estimates(), labels.rows(what), np.array([key]))
    splits = learnt_splits(labels, ())
    is_learnable = labels.in_splits(what, splits)[labels.rows(what)] if splits else np.True_
    answered = cells.answers[:, 0] >= 0
    if (answered & ~is_learnable).sum() > (answered & is_learnable).sum():
        return "answers outside the test and validation splits, or `complete --learn-from all`"
    counts = np.bincount(cells.answers[cells.answers >= 0], minlength=2)
    unusual = counts.sum() - counts.max()
    if unusual >= MANY_UNUSUAL:
        return "answering throughout, as the model does no better than a blind guess"
    if unusual or counts.sum() < 2:
        return "more answers"
    if what.has_items and labels.fields[key].is_choice:
        return "answers with other options"
    return "some noes" if counts[YES] else "some yeses"
