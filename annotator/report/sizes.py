"""How large figures are, in centimetres. The window can ask without loading matplotlib."""

from typing import TypeAlias

import numpy as np

from annotator.project.summaries import HeatmapData, NamedCurve

Plot: TypeAlias = HeatmapData | list[NamedCurve] | np.ndarray
"""A heatmap, curves, or rows of answers and the table's score, low and high."""
PAGE_WIDTHS = {8.5: "One column of a paper", 17.5: "Both columns"}
MOST_CENTIMETRES = 150
LONGEST_NAME = 40
# A cell with its value written in it, one with only a name beside it, and a letter of that name.
NUMBERED_CELL = 0.75
NAMED_CELL = 0.33
LETTER = 0.16
MOST_NUMBERED = 40
# For the titles and the colour bar.
MARGINS = (3.2, 2.0)


def roomy_size(plot: Plot) -> tuple[float, float]:
    """The width and height at which every name fits."""
    if not isinstance(plot, HeatmapData):
        return 12, 8 + (0.4 * len(plot) / 2 if isinstance(plot, list) else 0)
    each = NUMBERED_CELL if max(plot.values.shape) <= MOST_NUMBERED else NAMED_CELL

    def side(cells: int, names: np.ndarray, margin: float) -> float:
        letters = min(max(map(len, names)), LONGEST_NAME)
        return round(min(max(each * cells, 4) + LETTER * letters + margin, MOST_CENTIMETRES), 1)

    down, across = plot.values.shape
    return side(across, plot.row_names, MARGINS[0]), side(down, plot.column_names, MARGINS[1])
