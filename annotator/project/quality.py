"""A project's checks, and its quality now and as the work went on."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.questions import Agenda
from annotator.labels.clues.hints import hint_sources
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.views.batches import unfamiliar_rows
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.asking.agenda import (
    QUESTIONS_A_CHECK,
    check_quotas,
    keys_to_ask,
    keys_worth_pages,
)
from annotator.learn.quality.assessment import FieldQuality, Quality, assess
from annotator.learn.quality.checks import Check, CheckRound, Subject, draw_round
from annotator.learn.quality.texts import (
    HEADINGS,
    METHOD,
    STATES,
    advice,
    headline,
    lowest_shown,
    percent,
    proven_so_far,
    quality_table,
    roughly,
    span,
    wholly_right,
)
from annotator.project.stored_project import StoredProject
from annotator.store.failures import Damaged

__all__ = [
    "HEADINGS",
    "METHOD",
    "QUESTIONS_A_CHECK",
    "STATES",
    "Check",
    "Checking",
    "FieldQuality",
    "Quality",
    "Subject",
    "advice",
    "headline",
    "keys_to_ask",
    "keys_worth_pages",
    "lowest_shown",
    "percent",
    "proven_so_far",
    "quality_json",
    "quality_table",
    "roughly",
    "span",
    "wholly_right",
]

MOST_POINTS = 400
# Room for rounds that an undo would bring back into force.
MOST_IDLE_ROUNDS = 200


class Checking:
    """Keeps the checks in the project file. They belong to one file, and no merge carries them."""

    def __init__(self, project: StoredProject) -> None:
        self._project = project
        self.random = np.random.default_rng()
        self._rounds: tuple[Labels, list[CheckRound]] | None = None
        self.history: list[list[float]] = project.remembered("quality").get("points", [])
        """Rows of a number of answers, ascending, and the table's value, low and high then."""

    @property
    def _model(self) -> str:
        """Checks say nothing of the guesses of another encoder or method, or of other clues."""
        labels = self._project.labels
        sources = [own.ids for own in hint_sources(labels)]
        return repr((self._project.settings, len(labels.vectors), [*labels.details()], sources))

    def _saved_rounds(self) -> list[CheckRound]:
        try:
            saved = self._project.remembered("checks").get("rounds", [])
            return list(map(CheckRound.from_json, saved))
        except (LookupError, TypeError, ValueError) as error:
            raise Damaged(self._project.path, "its checks cannot be read") from error

    def assess(self, scopes: Sequence[SheetSlice]) -> Quality:
        """The quality of some whole sheets. It writes nothing."""
        labels = self._project.labels
        # New labels mean that another program has been at work, and may have drawn checks.
        if not self._rounds or self._rounds[0] is not labels:
            self._rounds = labels, self._saved_rounds()
        return assess(scopes, self._rounds[1], self._model)

    def quality(self, estimates: Mapping[SheetKind, Estimates]) -> Quality:
        labels = self._project.labels
        return self.assess([SheetSlice.whole(labels, *pair) for pair in estimates.items()])

    def agenda(self, quality: Quality, scope: SheetSlice, count: int) -> Agenda:
        """What to ask next, with the checks that belong among `count` questions."""
        labels = scope.labels
        fields = quality.of_sheet(scope.what)
        unfamiliar = int(unfamiliar_rows(labels, scope.what, scope.estimates, scope.rows).sum())
        return Agenda(
            scope.what,
            scope.estimates,
            keys_to_ask(labels, quality, scope.what),
            self.next_checks(quality, scope, max(count - unfamiliar, 0)),
            max(sum(own.work.answers for own in fields), unfamiliar),
            sum(own.findings.skipped for own in fields),
        )

    def next_checks(self, quality: Quality, scope: SheetSlice, count: int) -> list[Check]:
        """The checks that belong among the next `count` questions, in a random order.

        Those that wait for an answer come first. New ones are on the disk before they are asked.
        """
        if self._project.read_only:
            return []
        quotas = check_quotas(quality, scope.what, count, self.random)
        drawn = []
        lists = []
        for field in quality.of_sheet(scope.what):
            quota = max(quotas.get(field.subject, 0), min(field.findings.skipped, count))
            checks = list(field.findings.waiting[:quota])
            lacking = quota - len(checks)
            if lacking and (
                new := draw_round(
                    scope, field.subject, field.doubts, self._model, lacking, self.random
                )
            ):
                drawn.append(new)
                checks += new.checks
            lists.append(checks)
        if drawn:
            self._save(drawn, quality)
        # Each subject's checks keep their order, so that stopping early skips none.
        turns = np.concatenate([[], *(np.sort(self.random.random(len(own))) for own in lists)])
        every = [check for own in lists for check in own]
        return list(dict.fromkeys(every[place] for place in np.argsort(turns)))[:count]

    def _save(self, drawn: list[CheckRound], quality: Quality) -> None:
        in_force = {own.key for field in quality.fields for own in field.findings.rounds}
        rounds = self._saved_rounds()
        idle = [own.key for own in rounds if own.key not in in_force]
        dropped = set(idle[:-MOST_IDLE_ROUNDS])
        rounds = [own for own in rounds if own.key not in dropped] + drawn
        self._project.remember("checks", {"rounds": [own.as_json() for own in rounds]})
        self._rounds = self._project.labels, rounds

    def note(self, quality: Quality) -> None:
        self.history = self.history_up_to(quality)

    def history_up_to(self, quality: Quality) -> list[list[float]]:
        """The history with a point for now, and without those of answers that were undone."""
        points = [point for point in self.history if point[0] < quality.answered]
        if len(points) >= MOST_POINTS:
            del points[1 + int(np.argmin(np.diff([point[0] for point in points])))]
        if not quality.is_early:
            points.append([quality.answered, *(round(own, 2) for own in quality.score)])
        return points

    def save_history(self) -> None:
        # It holds nobody's work, so a read-only project need not complain.
        with suppress(AnnotatorError):
            self._project.remember("quality", {"points": self.history})


def quality_json(quality: Quality) -> dict[str, object]:
    """As `info --json` and `Project.quality` give it. Scores and aims are percentages."""

    def scored(own: Quality | FieldQuality) -> dict[str, object]:
        scores = {name: round(score, 3) for name, score in own.score._asdict().items()}
        return scores | {"aim": round(own.aim, 3), "state": own.state}

    fields = {}
    for own in quality.fields:
        # A field may be called “tags” too.
        name = own.name if own.name not in fields else f"{own.name} (of images)"
        fields[name] = scored(own) | {
            "measure": "right" if own.doubts.is_choice else "f1",
            "learnt": own.is_learnt,
            "answers": own.doubts.answered,
            "checks": own.findings.checks,
            "open": own.doubts.askable,
            "answers_needed": own.work.answers,
            "checks_needed": own.work.checks,
            "lower_aim": own.lower_aim if own.state == "out of reach" else None,
            "agreement": own.agreement,
        }
    rows_right = None if math.isnan(quality.rows_right) else round(quality.rows_right, 3)
    return {
        "next": quality.next,
        "table": scored(quality) | {"rows_right": rows_right},
        "fields": fields,
    }
