"""How good each source of hints is on each field."""

import math
from collections.abc import Sequence

import numpy as np

from annotator.formats.files.delimited import TableColumns
from annotator.labels.clues.hints import hint_sources
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.quality.assessment import Quality
from annotator.learn.quality.sources import SourceAccuracy, accuracies
from annotator.learn.quality.texts import percent, span
from annotator.project.open_project import OpenProject

__all__ = [
    "ACCURACY_HEADINGS",
    "ACCURACY_NOTE",
    "SourceAccuracy",
    "accuracies_in",
    "accuracy_columns",
    "accuracy_table",
    "source_accuracies",
]

ACCURACY_HEADINGS = ("Source", "Field", "Score", "95 % interval", "Hints", "Of them answered")
ACCURACY_NOTE = (
    "A score is over all of a source's hints: against your answers, and against the estimates "
    "where there is none. Its interval narrows as checks prove those estimates."
)


def accuracies_in(scopes: Sequence[SheetSlice], quality: Quality) -> list[SourceAccuracy]:
    """A source that speaks of no field or tag has one row, with no score."""
    found = []
    for source in hint_sources(scopes[0].labels):
        own = [row for scope in scopes for row in accuracies(scope, quality, source)]
        found += own or [SourceAccuracy(source.name, "")]
    return found


def source_accuracies(project: OpenProject) -> list[SourceAccuracy]:
    labels = project.labels
    estimates = project.all_estimates() if hint_sources(labels) else {}
    scopes = [
        SheetSlice.whole(labels, what, estimates.get(what, Estimates())) for what in SheetKind
    ]
    return accuracies_in(scopes, project.checking.quality(estimates))


def accuracy_table(found: Sequence[SourceAccuracy]) -> list[list[str]]:
    def texts(own: SourceAccuracy) -> list[str]:
        if not own.hints:
            return [own.source, "", "", "", "", ""]
        unit = "% right" if own.measure == "right" else "F1"
        score = (
            "too early to tell"
            if math.isnan(own.score.value)
            else f"{percent(own.score.value)} {unit}"
        )
        return [own.source, own.field, score, span(own.score), f"{own.hints:,}", f"{own.answers:,}"]

    return [list(ACCURACY_HEADINGS), *map(texts, found)]


def accuracy_columns(found: Sequence[SourceAccuracy]) -> TableColumns:
    rows = [(*own[:3], *own.score, own.hints, own.answers) for own in found]
    kinds = dict.fromkeys(("source", "field", "measure"), object)
    kinds |= dict.fromkeys(("value", "low", "high"), float) | dict.fromkeys(
        ("hints", "answers"), int
    )
    return [
        (name, np.array([row[place] for row in rows], kinds[name]))
        for place, name in enumerate(kinds)
    ]
