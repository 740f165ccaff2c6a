"""From which estimate to say yes, so that F1 is highest.

With calibrated chances, one more yes raises the expected F1 just if its chance is over half of it.
"""

import numpy as np

from annotator.common.arrays import Floats
from annotator.labels.estimates import EVEN

# F1 would have a weak model say yes to nearly everything, which helps nobody.
LOWEST_CUT = 0.25
STEPS = 8


def best_cut(chances: Floats, known_yeses: int) -> float:
    """`chances` are those of the open cells, which are judged together with the known yeses."""
    yeses = known_yeses + float(np.nansum(chances, dtype=float))
    likely = chances[chances >= LOWEST_CUT].astype(float)
    cut = EVEN
    for _ in range(STEPS):
        said = likely[likely >= cut]
        cut = max((known_yeses + said.sum()) / (known_yeses + len(said) + yeses + 1e-9), LOWEST_CUT)
    return min(round(float(cut), 2), EVEN)
