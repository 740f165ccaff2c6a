"""One self-contained HTML page about a project, to publish with its dataset."""

from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np

from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.merge.agreement import agreement_tables
from annotator.labels.records import OPEN, How
from annotator.labels.tables import NONE
from annotator.labels.views.categories import learnt_categories
from annotator.labels.views.field_cells import AnyCells, value_cells
from annotator.labels.views.rule_texts import rule_texts
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.confusion import confusion_map
from annotator.learn.evaluation.curves import held_out, open_line, pooled_line
from annotator.learn.evaluation.summary import summarise
from annotator.learn.quality.rates import trusted
from annotator.project import OpenProject
from annotator.project.quality import (
    METHOD,
    Quality,
    advice,
    proven_so_far,
    quality_table,
    wholly_right,
)
from annotator.project.summaries import FIGURES, HeatmapData, figure_text, rates_map, together_map
from annotator.report.figures import as_svg
from annotator.report.guidelines import guidelines_html
from annotator.report.sizes import Plot
from annotator.version import __version__


def _inline(plot: Plot) -> str:
    """A plot as SVG to put in the page. Matplotlib has escaped the names in it."""
    svg = as_svg(plot)
    return svg[svg.index("<svg") :]


def _shares(cells: AnyCells) -> list[list[str]]:
    counts = {
        "Answered by a person": (cells.hows > How.IMPORTED) & (cells.hows != How.CONFIRMED),
        "Confirmed from an estimate": cells.hows == How.CONFIRMED,
        "Imported": cells.hows == How.IMPORTED,
        "Following from a rule": cells.ruled,
        "Estimated": cells.free & (cells.completed >= 0),
        "Left empty, for want of answers or features": cells.completed == OPEN,
    }
    totals = {name: mask.sum() for name, mask in counts.items()}
    size = cells.answers.size
    rows = [[name, f"{n:,.0f}", f"{100 * n / size:.1f} %"] for name, n in totals.items()]
    return [["Values", "Count", "Share"], *rows]


def _category_counts(labels: Labels, estimates: Estimates) -> list[list[str]]:
    """A table of each category's items, the commonest first; empty without categories."""
    rows = labels.rows(ATTRIBUTES)
    terms = labels.categories.live()
    given = labels.items.category[rows]
    completed = learnt_categories(labels, estimates, rows)
    answered, in_all = (
        np.bincount(own[own != NONE], minlength=len(labels.categories))
        for own in (given, completed)
    )
    counts = [
        [labels.categories.name[term], f"{answered[term]:,}", f"{in_all[term]:,}"]
        for term in terms[np.argsort(-in_all[terms], kind="stable")]
    ]
    return [["Category", "Answered", "In the completed table"], *counts] if counts else []


def _maps(scope: SheetSlice, quality: Quality) -> list[str]:
    """The heatmaps of the attributes, and a confusion matrix for each choice."""
    maps = [rates_map(scope, quality, "probabilities"), together_map(scope, "completed")]
    maps += [confusion_map(scope, field) for field in scope.labels.fields.choices]
    return [_inline(m.arranged(*m.order("similarity"))) for m in maps if isinstance(m, HeatmapData)]


def _curves(scope: SheetSlice, quality: Quality) -> str:
    names = scope.labels.terms(scope.what).name
    every = held_out(scope)
    own = filter(None, (pooled_line(names[term], [answers]) for term, answers in every.items()))
    ranked = sorted(own, key=lambda line: -line.curve.average_precision)
    # The best, middle and worst show the range; a line for each would hide it.
    shown = np.linspace(0, len(ranked) - 1, min(len(ranked), 5)).astype(int)
    overall = pooled_line("overall", every.values())
    expected = open_line("open cells", scope, quality, scope.columns.tolist())
    lines = [overall, expected, *(ranked[place] for place in shown)]
    return _inline(list(filter(None, lines))) if overall else ""


def _threshold(labels: Labels, what: SheetKind, estimates: Estimates, key: int) -> str:
    if what.has_items and labels.fields[key].is_choice:
        return ""
    return f"{estimates.thresholds(labels.terms(what), np.array([key]))[0]:.3g}"


def _quality(project: OpenProject, quality: Quality) -> dict[str, object]:
    points = np.array(project.checking.history_up_to(quality))
    return {
        "verdict": f"{proven_so_far(quality)} {wholly_right(quality)}",
        "table": quality_table(quality),
        "advice": list(filter(None, map(advice, quality.fields))),
        "plot": _inline(points) if len(points) > 1 else "",
        "method": METHOD,
    }


def _sheet(
    labels: Labels, what: SheetKind, estimates: Estimates, quality: Quality
) -> dict[str, object]:
    keys = labels.value_keys(what)
    cells = value_cells(labels, what, estimates, labels.rows(what), keys)
    scope = SheetSlice(labels, what, estimates, cells.rows, labels.terms(what).live())
    rows = [
        [
            labels.value_name(what, key),
            *map(figure_text, FIGURES, row),
            _threshold(labels, what, estimates, key),
        ]
        for key, row in zip(keys.tolist(), summarise(cells), strict=True)
    ]
    return {
        "title": f"{what.value_noun.capitalize()}s",
        "basis": estimates.basis,
        "shares": _shares(
            value_cells(labels, what, trusted(scope, quality).estimates, cells.rows, keys)
        ),
        "maps": _maps(scope, quality) if what.has_items else [],
        "curves": _curves(scope, quality),
        "terms": [[what.value_noun, *FIGURES, "threshold"], *rows],
        "agreement": agreement_tables(labels, what),
    }


def render(project: OpenProject, estimates: dict[SheetKind, Estimates] | None = None) -> str:
    """The report as HTML. Without `estimates`, they are first brought up to date."""
    labels = project.labels
    filled = [what for what in SheetKind if len(labels.value_keys(what)) and len(labels.rows(what))]
    known = {what: (estimates or {}).get(what) or project.estimates(what) for what in filled}
    quality = project.checking.quality(known)
    plan = project.analysis_plan()
    settings = asdict(project.settings) | {"encoder": plan.encoder}
    settings["learn_from"] = ", ".join(own or "no split" for own in plan.learn_from) or "all splits"
    settings["commits"] = ", ".join(map("@".join, plan.commits.items())) or "none"
    recipe = [
        ["Setting", "Value"],
        ["annotator", __version__],
        ["project revision", project.revision],
        *([name.replace("_", " "), value or "default"] for name, value in settings.items()),
    ]
    text = files("annotator.report").joinpath("page.html").read_text("utf-8")
    page = jinja2.Template(
        text, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    return page.render(
        name=project.path.stem,
        counts={name: f"{n:,}" for name, n in project.info().items() if name not in ("yes", "no")},
        sheets=[_sheet(labels, what, known[what], quality) for what in filled],
        quality=_quality(project, quality) if quality.fields else None,
        rules=[rule.text for rule in rule_texts(labels)],
        recipe=recipe,
        categories=_category_counts(labels, known.get(ATTRIBUTES, Estimates())),
        guidelines=guidelines_html(labels, lambda _: "", level=3),
    )


def write_report(
    path: Path,
    project: OpenProject,
    estimates: dict[SheetKind, Estimates] | None = None,
    overwrite: bool = False,
) -> None:
    with project.targets(overwrite) as targets, targets.writing(path) as temporary:
        temporary.write_text(render(project, estimates), "utf-8")
