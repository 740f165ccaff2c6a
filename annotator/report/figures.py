"""The window's plots as figures with every name on them, and as tables of their numbers."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import no_return
from annotator.formats.files.delimited import TableColumns, write_delimited
from annotator.project.summaries import FEW_ANSWERS, HeatmapData, NamedCurve
from annotator.store.files import replacing

Plot: TypeAlias = HeatmapData | list[NamedCurve] | np.ndarray
"""A heatmap, curves, or rows of (answers, expected wrong cells)."""
INCHES_EACH = 0.13
LONGEST_NAME = 40
MOST_INCHES = 60
MOST_NUMBERED = 50
# Names stay text and are never read as formulas, and the same plot gives the same bytes.
STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "annotator",
    "font.size": 8,
}


@contextmanager
def _figure(plot: Plot) -> Iterator[Figure]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # In SVG, the reader's own fonts draw what ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure((6, 3.6))
        axes = figure.subplots()
        if isinstance(plot, HeatmapData):
            _draw_map(figure, axes, plot)
        elif isinstance(plot, list):
            handles = [axes.plot(*line.steps())[0] for line in plot]
            axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
            axes.legend(
                handles,
                [line.caption for line in plot],
                loc="upper left",
                bbox_to_anchor=(1, 1),
                frameon=False,
            )
        else:
            axes.plot(*plot.T)
            axes.set(xlabel="answers", ylabel="expected wrong cells", ylim=(0, None))
        yield figure


def _draw_map(figure: Figure, axes: Any, plot: HeatmapData) -> None:
    down, across = plot.values.shape
    each = INCHES_EACH * (1 if plot.tallies is None else 1.8)
    width, height = (
        min(max(each * count, 1.5 + 0.2 * min(count, 8)), MOST_INCHES) for count in (across, down)
    )
    figure.set_size_inches(width, height)
    axes.set_position((0, 0, 1, 1))
    scale = matplotlib.cm.ScalarMappable(
        matplotlib.colors.Normalize(-int(plot.signed), 1), "RdBu_r" if plot.signed else "viridis"
    )
    pixels = scale.to_rgba(plot.values)
    pixels[plot.counts < FEW_ANSWERS, 3] *= 0.4
    axes.imshow(pixels, aspect="auto", interpolation="none")
    for axis, names, inches in (
        (axes.xaxis, plot.column_names, width),
        (axes.yaxis, plot.row_names, height),
    ):
        step = int(np.ceil(INCHES_EACH * len(names) / inches - 1e-9))
        axis.set_ticks(range(0, len(names), step), [name[:LONGEST_NAME] for name in names[::step]])
    for before in np.flatnonzero(plot.column_fields[1:] != plot.column_fields[:-1]):
        axes.axvline(before + 0.5, color="white")
    if plot.tallies is not None and down <= MOST_NUMBERED:
        for y, x in zip(*np.nonzero(plot.tallies), strict=True):
            ink = "black" if plot.values[y, x] > 0.6 or plot.sizes[y] < FEW_ANSWERS else "white"
            axes.text(x, y, plot.tallies[y, x], color=ink, ha="center", va="center", size=6)
    axes.tick_params(axis="x", rotation=90)
    axes.set_title(f"{plot.title}\nFaded: under {FEW_ANSWERS} answers", loc="left")
    bar = axes.inset_axes((1 + 0.1 / width, 1 - 1.5 / height, 0.12 / width, 1.5 / height))
    figure.colorbar(scale, cax=bar)


def as_svg(plot: Plot) -> str:
    with _figure(plot) as figure:
        figure.savefig(
            text := io.StringIO(),
            format="svg",
            bbox_inches="tight",
            metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")),
        )
    return text.getvalue()


def _numbers(plot: Plot) -> TableColumns:
    if isinstance(plot, HeatmapData):
        down, across = np.indices(plot.values.shape).reshape(2, -1)
        columns = (
            plot.row_names[down],
            plot.column_names[across],
            plot.values.astype(np.float32).ravel(),
            (plot.counts if plot.tallies is None else plot.tallies).ravel(),
        )
        return list(zip(("row", "column", "value", "answers"), columns, strict=True))
    if isinstance(plot, list):
        names = np.repeat(
            np.array([line.name for line in plot], object),
            [len(line.curve.recall) for line in plot],
        )
        points = np.hstack([line.curve for line in plot]).astype(np.float32)
        return [("curve", names), *zip(("recall", "precision", "threshold"), points, strict=True)]
    return list(zip(("answers", "expected wrong"), plot.T, strict=True))


def save_plot(path: Path, plot: Plot) -> None:
    """Save a plot as its ending says: a PNG or SVG picture, or the numbers as CSV."""
    suffix = path.suffix.lower()
    if suffix not in (".png", ".svg", ".csv"):
        raise AnnotatorError(f"{path}: a plot is saved as .png, .svg or .csv.")
    with replacing(path) as temporary:
        if suffix == ".csv":
            write_delimited(temporary, _numbers(plot))
        elif suffix == ".svg":
            temporary.write_text(as_svg(plot), "utf-8")
        else:
            with _figure(plot) as figure:
                figure.savefig(temporary, dpi=150, bbox_inches="tight")
        no_return()
