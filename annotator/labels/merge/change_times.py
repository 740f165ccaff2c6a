"""When each field of each row was last set, which decides between two copies of a project."""

from collections import defaultdict

import numpy as np

from annotator.common.arrays import Floats, Ints, padded
from annotator.labels.kinds import TableName


class ChangeTimes:
    """The time at which each field of each row was last set."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(0))
        self.seen: set[float] = {0.0}
        """Every time at which something was set."""

    def note(self, table: str, field: str, rows: Ints, times: Floats | float) -> None:
        old = self._latest[table, field]
        latest = self._latest[table, field] = padded(old, (max(len(old), rows.max() + 1),), 0)
        latest[rows] = times
        self.seen.update(np.unique(times).tolist())

    def of(self, table: TableName, fields: tuple[str, ...], rows: Ints) -> Floats:
        """Per row, when any of the fields was last set; 0 if it has what it was added with."""
        return np.max(
            [np.append(self._latest[table, f], 0).take(rows, mode="clip") for f in fields], axis=0
        )
