"""Each item's category, given or estimated."""

import numpy as np

from annotator.common.arrays import Ints, batches
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.labels.views.choice_cells import ChoiceCells


def completed_categories(labels: Labels, estimates: Estimates, rows: Ints) -> Ints:
    """The given category of each item, or else the one that these estimates show, or NONE."""
    categories = labels.items.category[rows]
    field = labels.fields.get(CATEGORY_FIELD)
    if field and estimates.category_chances.size:
        lacking = np.flatnonzero(categories == NONE)
        for part in batches(len(lacking), len(field.terms)):
            values = ChoiceCells(labels, estimates, rows[lacking[part]], field).completed
            categories[lacking[part]] = np.append(field.terms, NONE)[values]
    return categories


def learnt_categories(labels: Labels, estimates: Estimates, rows: Ints) -> Ints:
    """The categories as an export has them, for filters, counts and plots."""
    return completed_categories(labels, estimates.without_blind_guesses(), rows)
