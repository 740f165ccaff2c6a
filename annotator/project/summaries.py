"""The numbers behind the plots and the summary table."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.wording import counted, first_few
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import NO, YES
from annotator.labels.tables import NONE
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.batch_needs import BATCH_HEADINGS, BatchNeeds, batch_needs
from annotator.learn.evaluation.confusion import Guesses, confusion_map
from annotator.learn.evaluation.curves import HeldOut, NamedCurve, held_out, open_line, pooled_line
from annotator.learn.evaluation.heatmaps import (
    HeatmapData,
    is_light,
    rates_map,
    together_map,
)
from annotator.learn.evaluation.metrics import FEWEST
from annotator.learn.evaluation.summary import FIGURES, figure_text, summarise
from annotator.learn.quality.assessment import Quality

__all__ = [
    "BATCH_HEADINGS",
    "FEWEST",
    "FIGURES",
    "METHOD_NAMES",
    "BatchNeeds",
    "CurveSet",
    "Guesses",
    "HeatmapData",
    "NamedCurve",
    "batch_needs",
    "confusion_map",
    "curve_set",
    "figure_text",
    "is_light",
    "rates_map",
    "summary_figures",
    "together_map",
    "tuning_verdict",
]


METHOD_NAMES = {
    "auto": "Automatic",
    "transductive": "Completion (Liang et al.)",
    "concat": "Pictures and categories",
    "br": "Pictures alone",
    "ssplsa": "Topics, all pictures (SSPLSA)",
    "plsa-words": "Topics, tagged pictures (PLSA-WORDS)",
}


class CurveSet(NamedTuple):
    """Precision-recall curves to draw together, the overall one first."""

    what: SheetKind
    lines: list[NamedCurve]
    term: int
    own: NamedCurve | None
    """The curve of the current attribute or tag."""
    wrong: dict[int, Ints]
    """For yes and for no, the rows with that answer where the threshold gives the opposite."""
    threshold: float


def curve_set(
    scope: SheetSlice,
    quality: Quality,
    chosen: list[int],
    confirmed: bool,
    methods: dict[str, Estimates],
) -> CurveSet | None:
    """The precision-recall curves of the chosen terms; None with too few answers.

    The first chosen term is the current one. If other `methods` are given, their curves take the
    place of the further terms' and of the open cells'.
    """
    terms = scope.labels.terms(scope.what)
    every = held_out(scope, confirmed)
    overall = pooled_line("overall", every.values())
    if not overall:
        return None
    overall = overall._replace(answers=_count_answers(scope, every))
    own = [pooled_line(terms.name[term], [every[term]]) for term in chosen if term in every]
    term = chosen[0] if own and own[0] else NONE
    lines = [overall, *own]
    if methods:
        del lines[2:]
    else:
        lines.append(open_line("open cells", scope, quality, scope.columns.tolist()))
        if term != NONE:
            lines.append(open_line(f"{terms.name[term]}, open", scope, quality, [term]))
    for name, estimates in methods.items():
        columns = scope.columns if term == NONE else np.array([term])
        other = SheetSlice(scope.labels, scope.what, estimates, scope.rows, columns)
        lines.append(pooled_line(METHOD_NAMES.get(name, name), held_out(other, confirmed).values()))
    rows, truth, chances = every.get(term, next(iter(every.values())))
    threshold = scope.estimates.thresholds(terms, np.array([term]))[0]
    above = chances >= threshold
    wrong = {NO: rows[above & ~truth], YES: rows[truth & ~above]}
    drawn = list(filter(None, lines))
    return CurveSet(scope.what, drawn, term, own[0] if own else None, wrong, float(threshold))


def _count_answers(scope: SheetSlice, columns: dict[int, HeldOut]) -> int:
    """The answers behind some columns. A choice is one, though it decides all of its options."""
    count = 0
    for term, column in columns.items():
        field = scope.labels.fields.get(term) if scope.what.has_items else None
        count += int(column.truth.sum()) if field and field.is_choice else len(column.rows)
    return count


def summary_figures(scope: SheetSlice) -> dict[int, Floats]:
    """The numbers of the summary table: by field or tag, its `FIGURES`."""
    return scope.by_value("summary", summarise)


def tuning_verdict(labels: Labels, estimates: Estimates) -> str:
    """A sentence on which fields use the tuned encoder."""
    names = [field.name for field in labels.fields if field.key in estimates.tuned_fields]
    if not names:
        return "Held-out answers show no gain from tuning, so no field uses it for now."
    return (
        f"Held-out answers favour the tuned encoder for {len(names):,} of "
        f"{counted(len(labels.fields), 'field')}: {first_few(names, 12)}."
    )
