"""Columns of values as a DataFrame."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from annotator.common.arrays import Array

if TYPE_CHECKING:
    import pandas


def data_frame(
    columns: Iterable[tuple[str, Array]], ids: Sequence[object] | Array | None = None
) -> "pandas.DataFrame":
    """A column of texts gets None where it is empty, as pandas expects."""
    import pandas

    named = {
        header: np.where(values == "", np.array(None), values) if values.dtype == object else values
        for header, values in columns
    }
    return pandas.DataFrame(named, None if ids is None else pandas.Index(ids, name="id"))
