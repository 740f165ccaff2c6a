"""Each field's score with its interval, whether its aim is met, and what to do next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from annotator.common.arrays import Floats
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.merge.agreement import agreeing_pairs
from annotator.labels.suggestions import not_looked_over
from annotator.labels.views.aims import aim_of
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.quality.checks import THE_TAGS, CheckRound, Findings, Judge, Subject
from annotator.learn.quality.doubts import Doubts, column_doubts
from annotator.learn.quality.forecast import Forecast, Work
from annotator.learn.quality.sequence import error_bounds

State: TypeAlias = Literal["met", "unproven", "short", "out of reach"]
Next: TypeAlias = Literal["answer", "check", "export"]

# An aim is met when the estimate reaches it, and the interval ends at most this far below it.
# Above the usual aim the margins shrink, to nothing at 100.
FIELD_MARGIN = 3.0
TABLE_MARGIN = 1.0
# With fewer answers, and no earlier model, a field's doubts say little.
EARLY_ANSWERS = 10
# From this many answers on, a forecast is worth acting on.
ENOUGH_ANSWERS = 60
# An aim is out of the model's reach if it takes more than this share of the open cells.
MOST_TO_ANSWER = 0.5
# The lower aim that is offered then takes about this share.
FAIR_TO_ANSWER = 0.15
# The model's own opinion of its errors counts as much as checks that should have met this many.
TRUST_IN_MODEL = 15.0
# An interval that reaches further down than this, in points, rests on too few checks for its
# width to be taken as a standard error.
MOST_NOISE = 6.0
# Checks measure a field's errors as a whole, so those of any one group stay this uncertain.
LEAST_SPREAD = 0.4
MOST_SPREAD = 0.7


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Correction(NamedTuple):
    """What the checks say of a field's doubts. It is rounded, so that it seldom changes."""

    error_ratio: float = 1.0
    """How many errors there are for each that the model expects."""
    spread: float = MOST_SPREAD
    """By what share some of those errors may be misjudged: a coefficient of variation."""
    is_exported: bool = False


def _margin(points: float, aim: float) -> float:
    return points * min((100 - aim) / 5, 1)


@dataclass(frozen=True)
class FieldQuality:
    """One field, or all the tags. Scores are percentages: right for a choice, and else F1."""

    subject: Subject
    name: str
    aim: float
    doubts: Doubts
    findings: Findings
    is_learnt: bool
    is_early: bool
    agreement: float | None = None
    """How one person's answers score against another's, if any cell was answered twice."""
    margin: float = FIELD_MARGIN
    """Less than usual while the table needs more of this field."""

    @cached_property
    def error_bounds(self) -> tuple[float, float]:
        """The fewest and the most wrong guesses that the checks allow."""
        findings = self.findings
        guessed = self.doubts.guessed
        if not findings.exposure:
            return 0, guessed
        fewest = error_bounds(findings.fewest, 1 / findings.exposure, guessed)[0]
        most = error_bounds(findings.most, 1 / findings.exposure, guessed)[1]
        return fewest, min(most + findings.unreached, guessed)

    @cached_property
    def errors(self) -> float:
        """The best estimate of the wrong guesses: the model's own, corrected by the checks."""
        expected = self.doubts.expected
        if not self.is_learnt and self.doubts.is_choice and self.doubts.answered < ENOUGH_ANSWERS:
            # Laplace's rule of succession: a few alike answers allow no more certainty than this.
            expected = max(expected, self.doubts.guessed / (self.doubts.answered + 2))
        seen = self.findings.exposure * max(expected, self.findings.estimate)
        errors = expected + (self.findings.estimate - expected) * seen / (seen + TRUST_IN_MODEL)
        return float(np.clip(errors, *self.error_bounds))

    @property
    def expected_wrong(self) -> float:
        return self.errors + self.doubts.unguessed_doubt

    @property
    def error_ratio(self) -> float:
        """How many errors there are for each that the model expects."""
        return (self.errors + 1e-9) / (self.doubts.expected + 1e-9)

    @cached_property
    def correction(self) -> Correction:
        fewest, most = self.error_bounds
        spread = np.clip((most - fewest) / (4 * self.errors + 1e-9), LEAST_SPREAD, MOST_SPREAD)
        return Correction(round(self.error_ratio, 2), round(float(spread), 1), self.is_exported)

    def _score_at_worst(self, errors: float) -> float:
        """A false yes costs F1 more than a missed one does."""
        doubts = self.doubts
        errors += doubts.untold + doubts.blank
        return float(doubts.score(errors, false_share=self.findings.false_shares[1]))

    @cached_property
    def score(self) -> Interval:
        fewest, most = self.error_bounds
        value = float(self.doubts.score(self.expected_wrong))
        best = float(self.doubts.score(fewest, false_share=self.findings.false_shares[0]))
        return Interval(value, self._score_at_worst(most), best)

    @cached_property
    def noise(self) -> float:
        """How much of the way down to the interval's lower end is due to the luck of the draw."""
        findings = self.findings
        if not findings.exposure:
            return 0
        worst = self._score_at_worst(min(findings.most + findings.unreached, self.doubts.guessed))
        return float(np.clip(worst - self.score.low, 0, MOST_NOISE))

    def _meets(self, margin: float) -> bool:
        value, low, _ = self.score
        return value >= self.aim - 1e-6 and low >= self.aim - _margin(margin, self.aim) - 1e-6

    @property
    def is_met(self) -> bool:
        return self._meets(FIELD_MARGIN)

    @property
    def is_proven(self) -> bool:
        """Whether checks have borne out an aim."""
        return bool(self.is_met and self.aim and self.findings.checks)

    @property
    def is_exported(self) -> bool:
        """Whether an export has its estimates."""
        return self.is_learnt or self.is_proven

    @cached_property
    def _forecast(self) -> Forecast:
        learns = self.is_learnt or self.doubts.answered < ENOUGH_ANSWERS
        return Forecast(self.doubts, self.findings, self.errors, learns)

    @cached_property
    def work(self) -> Work:
        """What is left to do. If nothing can prove the aim, that is to answer the rest."""
        doubts = self.doubts
        if self._meets(self.margin):
            return Work(0, 0, self.score.value)
        lowest = self.aim - _margin(self.margin, self.aim)
        work = self._forecast.work_to_prove(self.aim, lowest)
        if not work or not work.total:
            return Work(doubts.askable, 0, float(self._forecast.scores[-1]))
        # A few answers that happen to be alike make the model sure, and teach it nothing.
        if not self.is_learnt:
            fewest_answers = ENOUGH_ANSWERS
        elif self.is_early:
            fewest_answers = EARLY_ANSWERS
        else:
            return work
        first = min(fewest_answers - doubts.answered, doubts.askable)
        return work._replace(answers=max(work.answers, first))

    @property
    def planned_end(self) -> tuple[float, float]:
        """The score that the checks should show after `work`, and how far below it they reach."""
        work = self.work
        if not work.total:
            return self.score.low + self.noise, self.noise
        lowest = self.aim - _margin(self.margin, self.aim)
        return work.score, (work.score - lowest) * bool(work.checks)

    @cached_property
    def state(self) -> State:
        doubts = self.doubts
        if self.is_met:
            return "met"
        is_hopeless = doubts.score(doubts.untold) < self.aim - _margin(FIELD_MARGIN, self.aim)
        if self.score.value >= self.aim and doubts.askable and not (self.is_early or is_hopeless):
            return "unproven"
        needed = self._forecast.answers_to_reach(self.aim)
        is_costly = needed > max(MOST_TO_ANSWER * doubts.askable, ENOUGH_ANSWERS)
        if is_costly and doubts.answered >= ENOUGH_ANSWERS:
            return "out of reach"
        return "out of reach" if is_hopeless or not doubts.askable else "short"

    @property
    def lower_aim(self) -> float:
        """A round aim that little more work would prove."""
        forecast = self._forecast
        score = np.interp(FAIR_TO_ANSWER * self.doubts.guessed, forecast.answers, forecast.scores)
        return float(max(5 * ((min(score, self.aim) - 1) // 5), 0))


def _table_score(fields: Sequence[FieldQuality]) -> Interval:
    """The mean of the fields' scores.

    Their draws are independent, so the luck in them adds as squares do (Zou and Donner, 2008).
    Only the lower end, which proves the aim, makes use of that.
    """
    value, low, high = np.mean([own.score for own in fields], axis=0).tolist()
    noise = np.array([own.noise for own in fields])
    low += float(noise.sum() - np.hypot.reduce(noise)) / len(fields)
    return Interval(value, min(low, value), high)


@dataclass(frozen=True)
class Quality:
    """The whole table, with the tags as one more field."""

    fields: tuple[FieldQuality, ...] = ()
    rows_right: float = float("nan")
    """The percentage of the items whose fields should all be right, or else of the images."""
    unsearched_pictures: int | None = None
    """Where items are boxes, how many pictures nobody has looked over for missed ones."""

    @cached_property
    def _aiming(self) -> list[FieldQuality]:
        """The fields that make up the table's score. One with an aim of 0 does not."""
        fields = [own for own in self.fields if own.doubts.cells]
        return [own for own in fields if own.aim] or fields

    @cached_property
    def score(self) -> Interval:
        return _table_score(self._aiming) if self._aiming else Interval(0, 0, 100)

    @property
    def aim(self) -> float:
        return float(np.mean([own.aim for own in self._aiming] or [0]))

    @property
    def lowest(self) -> float:
        """Where the table's interval must end."""
        return self.aim - _margin(TABLE_MARGIN, self.aim) - 1e-6

    @property
    def answered(self) -> int:
        return sum(own.doubts.answered for own in self.fields)

    @property
    def cells(self) -> int:
        return sum(own.doubts.cells for own in self.fields)

    @property
    def expected_wrong(self) -> float:
        """How many of the items' open fields should be wrong."""
        return sum(own.expected_wrong for own in self.fields if own.subject.what.has_items)

    @property
    def is_early(self) -> bool:
        """Whether most fields have too few answers for their estimates to mean much."""
        return 2 * sum(own.is_early for own in self._aiming) >= len(self._aiming)

    def of_sheet(self, what: SheetKind) -> list[FieldQuality]:
        return [own for own in self.fields if own.subject.what is what]

    def correction(self, what: SheetKind, key: int) -> Correction:
        """That of a field or a tag."""
        subject = Subject(what, key) if what.has_items else THE_TAGS
        return next((own.correction for own in self.fields if own.subject == subject), Correction())

    def with_proven(self, labels: Labels, what: SheetKind, estimates: Estimates) -> Estimates:
        """A sheet's estimates, in which a field whose aim checks have proven counts as learnt."""
        proven = [own for own in self.of_sheet(what) if own.is_proven]
        keys = [own.subject.keys(labels) for own in proven]
        fields = (labels.fields.get(own.subject.key) for own in proven if what.has_items)
        keys += [field.terms for field in fields if field and not field.is_category]
        return replace(estimates, learnt=np.unique(np.concatenate([estimates.learnt, *keys])))

    @property
    def next_sheet(self) -> SheetKind:
        """The fields until they need nothing more, and then the tags."""
        unfinished = [own for own in self.fields if own.work.total]
        return next((own.subject.what for own in unfinished or self.fields), ATTRIBUTES)

    @property
    def next(self) -> Next:
        """Answers come before checks, which go out of date as the model learns."""
        fields = self.of_sheet(self.next_sheet)
        if not fields or any(own.work.answers for own in fields):
            return "answer"
        return "check" if any(own.work.checks for own in fields) else "export"

    @property
    def state(self) -> State:
        states = {own.state for own in self.fields}
        if self._aiming and states == {"met"} and self.score.low >= self.lowest:
            return "met"
        if "out of reach" in states or self.next == "export":
            return "out of reach"
        return "short" if "short" in states or not states else "unproven"

    @property
    def is_planned_enough(self) -> bool:
        """Whether the work that each field plans would also meet the table's aim."""
        ends = [own.planned_end for own in self._aiming]
        scores, noise = np.reshape(ends, (-1, 2)).T
        return bool(scores.sum() - np.hypot.reduce(noise, initial=0) >= len(ends) * self.lowest)


def assess(scopes: Sequence[SheetSlice], rounds: Sequence[CheckRound], model: str) -> Quality:
    """The quality of some whole sheets. `model` names the choice of encoder and methods."""
    by_subject = defaultdict(list)
    for own in rounds:
        by_subject[own.subject].append(own)
    fields: list[FieldQuality] = []
    rows_right = float("nan")
    for scope in scopes:
        if not len(scope.rows) or not (columns := column_doubts(scope)):
            continue
        judge = Judge(scope, model)
        summed = {Subject(ATTRIBUTES, key): doubts for key, (doubts, _) in columns.items()}
        if not scope.what.has_items:
            summed = {THE_TAGS: sum(summed.values(), Doubts())}
        agreement = _agreement(scope)
        found = [
            _field_quality(
                scope, own, doubts, judge.findings(own, doubts, by_subject[own]), agreement.get(own)
            )
            for own, doubts in summed.items()
        ]
        if not fields:
            rows_right = _rows_right(found, np.array([sample for _, sample in columns.values()]))
        fields += found
    has_objects = any(
        own.what.has_items and np.isfinite(own.labels.items.x[own.rows]).any() for own in scopes
    )
    unsearched = len(not_looked_over(scopes[0].labels)) if has_objects else None
    # With its margin no more than the table's, a field cannot leave the table short.
    for margin in np.linspace(FIELD_MARGIN, TABLE_MARGIN, 5).tolist():
        own_margins = tuple(replace(own, margin=margin) for own in fields)
        quality = Quality(own_margins, rows_right, unsearched)
        if quality.is_planned_enough:
            break
    return quality


def _agreement(scope: SheetSlice) -> dict[Subject, float]:
    """`FieldQuality.agreement`, for the subjects that have one."""
    labels = scope.labels
    if len(labels.authors()) < 2:
        return {}
    keys = labels.value_keys(scope.what).tolist()
    count_pairs = partial(agreeing_pairs, labels, scope.what, scope.rows)
    counts = scope.remembered("agreement", keys, lambda stale: map(count_pairs, stale.tolist()))
    pairs = {Subject(ATTRIBUTES, key): own for key, own in zip(keys, counts, strict=True)}
    if not scope.what.has_items:
        pairs = {THE_TAGS: np.sum(counts, axis=0).tolist()}
    return {own: 100 * agreeing / every for own, (agreeing, every) in pairs.items() if every}


def _field_quality(
    scope: SheetSlice, subject: Subject, doubts: Doubts, findings: Findings, agreement: float | None
) -> FieldQuality:
    labels = scope.labels
    field = labels.fields[subject.key] if subject.what.has_items else None
    keys = subject.keys(labels)
    is_inherited = np.isin(keys, scope.estimates.inherited).any()
    return FieldQuality(
        subject,
        field.name if field else "tags",
        aim_of(labels, field or TAGS),
        doubts,
        findings,
        bool(np.isin(keys, scope.estimates.learnt).any()),
        doubts.answered < EARLY_ANSWERS and doubts.askable > 0 and not is_inherited,
        agreement,
    )


def _rows_right(fields: list[FieldQuality], doubts: Floats) -> float:
    """`doubts` is columns × some rows. A row's errors are taken to be independent."""
    ratios = np.array([own.error_ratio for own in fields])[:, None]
    return 100 * float(np.prod(1 - (ratios * doubts).clip(0, 1), axis=0).mean())
