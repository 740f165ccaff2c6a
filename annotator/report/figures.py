"""The window's plots as figures with every name on them, and as tables of their numbers."""

import io
import math
import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from annotator.common.arrays import Floats
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import no_return
from annotator.formats.files.delimited import TableColumns, write_delimited
from annotator.project.quality import lowest_shown
from annotator.project.summaries import HeatmapData, NamedCurve, is_light
from annotator.report.sizes import LONGEST_NAME, Plot, roomy_size
from annotator.store.files import replacing

CENTIMETRES_AN_INCH = 2.54
DOTS_AN_INCH = 300
MOST_DOTS = 8000
# In points.
FONT = 8
SMALLEST_FONT = 4.5
SYMBOLS = "os^Dv*P"
# Names stay text and are never read as formulas, and the same plot gives the same bytes.
STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "annotator",
    # Publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
    "font.size": FONT,
    "axes.titlesize": FONT,
}
UNDATED = {
    ".svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    ".pdf": {"CreationDate": None},
    ".png": {},
}


def _write(plot: Plot, out: Any, suffix: str, centimetres: tuple[float, float] | None) -> None:
    width, height = np.divide(centimetres or roomy_size(plot), CENTIMETRES_AN_INCH)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # In SVG, the reader's own fonts draw what ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        figure = Figure((width, height), layout="constrained")
        axes = figure.subplots()
        if isinstance(plot, HeatmapData):
            _draw_map(figure, axes, plot)
        elif isinstance(plot, list):
            _draw_curves(figure, axes, plot)
        else:
            _draw_quality(axes, plot)
        dots = min(DOTS_AN_INCH, MOST_DOTS / max(width, height))
        figure.savefig(out, format=suffix[1:], dpi=dots, metadata=UNDATED[suffix])


def _draw_quality(axes: Any, points: Floats) -> None:
    answers, values, low, high = points.T
    axes.fill_between(answers, low, high, alpha=0.2, linewidth=0)
    axes.plot(answers, values)
    limits = lowest_shown(values.min()), 100
    axes.set(xlabel="answers", ylabel="score, with its 95 % interval", ylim=limits)


def _draw_curves(figure: Figure, axes: Any, lines: list[NamedCurve]) -> None:
    handles: list[Any] = []
    for place, line in enumerate(lines):
        (stroke,) = axes.plot(
            *line.steps(), linewidth=1, linestyle="--" if line.is_expected else "-"
        )
        symbol = SYMBOLS[place % len(SYMBOLS)]
        (marks,) = axes.plot(
            *line.marks(place, len(lines)), symbol, color=stroke.get_color(), markersize=4, zorder=3
        )
        handles.append((stroke, marks))
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.01), ylim=(0, 1.04))
    captions = [line._replace(name=line.name[:LONGEST_NAME]).caption for line in lines]
    inches_each = 0.6 + 0.065 * max(map(len, captions))
    across = max(int(figure.get_figwidth() / inches_each), 1)
    figure.legend(handles, captions, loc="outside lower center", ncols=across, frameon=False)


def _draw_map(figure: Figure, axes: Any, plot: HeatmapData) -> None:
    top = 1 if plot.signed else 100
    scale = matplotlib.cm.ScalarMappable(
        matplotlib.colors.Normalize(-top * plot.signed, top), "RdBu_r" if plot.signed else "viridis"
    )
    pixels = scale.to_rgba(top * plot.values)
    is_faded = plot.is_faded
    pixels[is_faded, :3] = 0.6 + 0.4 * pixels[is_faded, :3]
    axes.imshow(pixels, aspect="auto", interpolation="none")
    for before in np.flatnonzero(plot.column_fields[1:] != plot.column_fields[:-1]):
        axes.axvline(before + 0.5, color="white")
    figure.suptitle(f"{plot.title}\n{plot.key}".strip(), size=FONT)
    axes.set(xlabel=plot.titles.columns, ylabel=plot.titles.rows)
    axes.tick_params(axis="x", rotation=90)
    figure.colorbar(scale, ax=axes, label=plot.titles.colours, fraction=0.05, pad=0.02, aspect=30)
    # The names decide how much room the cells have, and that decides how large the names can be.
    for _ in range(2):
        _name_axes(axes, plot)
        figure.draw_without_rendering()
    width, height = _cell_points(axes, plot)
    letters = 5 if plot.signed else len(str(100 if plot.tallies is None else plot.tallies.max()))
    size = min(FONT - 1, 0.85 * height, 1.4 * width / letters)
    inks = np.where(is_light(pixels), "black", "white")
    if plot.intervals is not None:
        rows, columns = np.nonzero(~np.isnan(plot.values))
        left, right = columns - 0.46 + 0.92 * plot.intervals[rows, columns].T
        axes.hlines(rows + 0.38, left, right, inks[rows, columns], linewidth=height / 10)
    for down, across in np.ndindex(plot.values.shape) if size >= SMALLEST_FONT else ():
        text = plot.cell_label(down, across)
        style = {"color": inks[down, across], "size": size, "in_layout": False}
        axes.text(across, down, text, ha="center", va="center", **style)


def _cell_points(axes: Any, plot: HeatmapData) -> Floats:
    """A cell's width and height in points."""
    return 72 * axes.get_position().size * axes.figure.get_size_inches() / plot.values.shape[::-1]


def _name_axes(axes: Any, plot: HeatmapData) -> None:
    """Write every name, smaller if need be. Only below the smallest font are some left out."""
    sides = (axes.xaxis, plot.column_names), (axes.yaxis, plot.row_names)
    for (axis, names), room in zip(sides, _cell_points(axes, plot), strict=True):
        step = math.ceil(SMALLEST_FONT / room)
        shown = [name[:LONGEST_NAME] for name in names[::step]]
        axis.set_ticks(range(0, len(names), step), shown, size=min(FONT, room * step))


def as_svg(plot: Plot) -> str:
    _write(plot, text := io.StringIO(), ".svg", None)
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
        table = list(zip(("row", "column", "value", "answers"), columns, strict=True))
        if plot.intervals is not None:
            ends = plot.intervals.astype(np.float32).reshape(-1, 2).T
            table += zip(("low", "high"), ends, strict=True)
        return table
    if isinstance(plot, list):
        names = np.array([line.name for line in plot for _ in line.curve.recall], object)
        points = np.hstack([line.curve for line in plot]).astype(np.float32)
        return [("curve", names), *zip(("recall", "precision", "threshold"), points, strict=True)]
    return list(zip(("answers", "score", "low", "high"), plot.T, strict=True))


def save_plot(path: Path, plot: Plot, centimetres: tuple[float, float] | None = None) -> None:
    """Save a plot as its ending says: a figure of this width and height, or the numbers."""
    suffix = path.suffix.lower()
    if suffix not in (*UNDATED, ".csv"):
        raise AnnotatorError(f"{path}: a plot is saved as .pdf, .svg, .png or .csv.")
    with replacing(path) as temporary:
        if suffix == ".csv":
            write_delimited(temporary, _numbers(plot))
        else:
            _write(plot, temporary, suffix, centimetres)
        no_return()
