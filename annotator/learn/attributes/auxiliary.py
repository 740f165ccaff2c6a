"""Z, the auxiliary labels of Liang et al.: n × L̂, in [0, 1]."""

import numpy as np
from scipy.linalg import solve

from annotator.labels.arrays import Floats, Ints
from annotator.labels.tables import NONE

RIDGE = 1.0


def from_categories(features: Floats, categories: Ints) -> tuple[Floats, Ints]:
    """One-hot where a category is given and predicted by (9) elsewhere; and each item's likeliest.

    The likeliest is NONE where there is nothing to go by.
    """
    given = categories != NONE
    names, index = np.unique(categories[given], return_inverse=True)
    z = np.zeros((len(categories), len(names)), np.float32)
    z[np.flatnonzero(given), index] = 1
    if given.all() or not given.any():
        return z, categories
    x = features[given]
    centre, rates = x.mean(axis=0), z[given].mean(axis=0)
    x -= centre
    weights = solve(x.T @ x + RIDGE * np.eye(x.shape[1]), x.T @ z[given], assume_a="pos")
    z[~given] = ((features[~given] - centre) @ weights + rates).clip(0, 1)
    informed = given | (features.any(axis=1) & (len(names) > 1))
    return z, np.where(informed, names[z.argmax(axis=1)], NONE)
