"""Draws checks, and reads from their answers how many of a column's guesses are wrong.

A check records the guess and its chance of being drawn. Its answer is an ordinary one, and is
looked up when it is needed, so undo, corrections and merges need no care here.
"""

import base64
import secrets
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, among, batches
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import FieldCells, value_cells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.quality.doubts import Doubts, guessed_cells

# A check that would count for less than this is forgotten.
LEAST_RELEVANCE = 0.15
# Cells that came after a draw count as wrong. If that would cost more points than this, the
# draw is forgotten instead.
MOST_POINTS_UNREACHED = 1.0


class Subject(NamedTuple):
    """What has an aim and checks of its own: one field, or all the tags."""

    what: SheetKind
    key: int = NONE

    def keys(self, labels: Labels) -> Ints:
        return np.array([self.key]) if self.what.has_items else labels.tags.live()

    def options(self, labels: Labels) -> int:
        """A digest of its options or tags. It changes if one is added, merged or deleted."""
        terms = labels.fields[self.key].terms if self.what.has_items else labels.tags.live()
        return zlib.crc32(repr(sorted(terms.tolist())).encode())


THE_TAGS = Subject(TAGS)


class Check(NamedTuple):
    """A cell that is to be asked with no guess on show."""

    what: SheetKind
    row: int
    key: int


@dataclass(frozen=True, eq=False)
class CheckRound:
    """Checks of one subject that were drawn together, in the order of drawing."""

    key: int
    """Random."""
    subject: Subject
    options: int
    model: str
    """The choice of encoder and methods that made the guesses."""
    frame: str
    """The rows that could be drawn, packed."""
    guessed: int
    misses: int
    """Both as `Doubts` had them."""
    rows: Ints
    keys: Ints
    guesses: Ints
    """Yes or no, or an option's term, which outlasts a change of their order."""
    chances: Floats
    """Each cell's chance of being drawn at its turn."""
    risks: Floats
    risk_left: Floats
    """The risk of all the cells that it was drawn from."""

    @property
    def checks(self) -> list[Check]:
        cells = zip(self.rows.tolist(), self.keys.tolist(), strict=True)
        return [Check(self.subject.what, *cell) for cell in cells]

    def as_json(self) -> dict[str, object]:
        return {
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in vars(self).items()
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "CheckRound":
        what, key = saved["subject"]
        arrays: dict[str, Any] = {
            name: np.array(own) for name, own in saved.items() if isinstance(own, list)
        }
        return replace(cls(**saved | arrays), subject=Subject(SheetKind(what), key))

    def drift(self, now: Doubts, checked: int) -> tuple[float, float]:
        """By what factors the mean risk and the number of guessed cells have changed since.

        The cells that were `checked` meanwhile are a fair sample, and so count as no change.
        """
        mean_risk = now.risk / now.guessed / (self.risk_left[0] / self.guessed)
        return mean_risk, now.guessed / max(self.guessed - checked, 1)


def draw_round(
    scope: SheetSlice,
    subject: Subject,
    doubts: Doubts,
    model: str,
    count: int,
    random: np.random.Generator,
) -> CheckRound | None:
    """Draw guessed cells one after another, each in proportion to the root of its risk.

    That gives the estimate of the errors its least variance. None if there is no such cell.
    """
    labels = scope.labels
    keys = subject.keys(labels)
    total = 0.0
    drawn = np.zeros((5, 0))
    for part in batches(len(keys), len(scope.rows)):
        cells = value_cells(labels, scope.what, scope.estimates, scope.rows, keys[part])
        rows, places = np.nonzero(guessed_cells(cells, scope.estimates))
        roots = np.sqrt(cells.doubt[rows, places].astype(float) + doubts.floor)
        total += roots.sum()
        # Of exponential clocks with these rates, the first to ring is such a draw.
        times = random.exponential(1 / roots)
        guesses = cells.completed[rows, places]
        drawn = np.hstack([drawn, [times, roots, cells.rows[rows], cells.columns[places], guesses]])
        if drawn.shape[1] > count:
            drawn = drawn[:, np.argpartition(drawn[0], count)[:count]]
    if not drawn.size:
        return None
    drawn = drawn[:, np.argsort(drawn[0])]
    roots = drawn[1]
    rows, keys, guesses = drawn[2:].astype(np.int64)
    if doubts.is_choice:
        guesses = labels.fields[subject.key].terms[guesses]
    risks = roots**2
    return CheckRound(
        secrets.randbits(63),
        subject,
        subject.options(labels),
        model,
        _packed(np.setdiff1d(scope.rows, scope.estimates.featureless)),
        doubts.guessed,
        doubts.misses,
        rows,
        keys,
        guesses,
        roots / (total - np.cumsum(roots) + roots),
        risks,
        np.maximum(doubts.risk - np.cumsum(risks), 0) + risks,
    )


def _packed(rows: Ints) -> str:
    bits = np.packbits(np.bincount(rows).astype(bool))
    return base64.b64encode(zlib.compress(bits.tobytes())).decode()


def _unpacked(text: str) -> Ints:
    bits = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)
    return np.flatnonzero(np.unpackbits(bits))


class Findings(NamedTuple):
    """What the checks of one subject say of the guesses as they are now."""

    checks: int = 0
    """How many have been answered."""
    estimate: float = 0.0
    """Of the number of wrong guesses."""
    fewest: float = 0.0
    most: float = 0.0
    """The estimate with all that is unknown taken for the best, and for the worst."""
    exposure: float = 0.0
    """How many errors the checks should have met for each one that is left."""
    false_shares: tuple[float, float] = (0.0, 1.0)
    """The least and the greatest share of the errors that may be false yeses."""
    unreached: int = 0
    """Guessed cells that came after a draw."""
    waiting: tuple[Check, ...] = ()
    """Drawn, and still to be answered. The first `skipped` of them were passed over."""
    skipped: int = 0
    most_unless_skipped: float = 0.0
    """What `most` should be once those are answered."""
    have_lapsed: bool = False
    """Whether checks were drawn, and none counts any longer."""
    rounds: tuple[CheckRound, ...] = ()
    """Those that still count."""


class _Verdicts(NamedTuple):
    """What has become of some checks."""

    wrong: Bools
    unknown: Bools
    """Skipped, "can't tell", or confirmed with the guess on show."""
    waiting: Bools


class Judge:
    """Judges the checks of one sheet."""

    def __init__(self, scope: SheetSlice, model: str) -> None:
        self._scope = scope
        self._model = model
        self._is_included = np.zeros(len(scope.labels.sheets[scope.what].values), bool)
        self._is_included[scope.rows] = True
        self._rows_outside: dict[str, Ints] = {}

    def findings(self, subject: Subject, now: Doubts, rounds: Sequence[CheckRound]) -> Findings:
        """`rounds` are the subject's, the oldest first."""
        lapsed = Findings(have_lapsed=bool(rounds))
        options = subject.options(self._scope.labels) if rounds else 0
        rounds = [own for own in rounds if (own.options, own.model) == (options, self._model)]
        unreached = {frame: self._unreached(subject, frame) for frame in {r.frame for r in rounds}}
        most_unreached = now.errors_allowed(100 - MOST_POINTS_UNREACHED, now.yeses)
        rounds = [own for own in rounds if unreached[own.frame] <= most_unreached]
        if not rounds or not now.guessed:
            return lapsed

        def joined(name: str) -> Floats:
            return np.concatenate([getattr(own, name) for own in rounds])

        which = np.repeat(np.arange(len(rounds)), [len(own.rows) for own in rounds])
        rows = joined("rows")
        keys = joined("keys")
        wrong, unknown, waiting = self._verdicts(subject, rows, keys, joined("guesses"))
        is_included = self._is_included[rows]
        answered = is_included & ~waiting
        # By round, what it and the later ones have answered, and how much of that was wrong.
        checked, caught = (
            np.cumsum(np.bincount(which, own, len(rounds))[::-1])[::-1] for own in (answered, wrong)
        )
        drifts = np.array([own.drift(now, n) for own, n in zip(rounds, checked, strict=True)])
        relevance = np.minimum(drifts, 1 / drifts).prod(axis=1)
        counts = relevance >= LEAST_RELEVANCE
        is_relevant = counts[which] & is_included
        steps = np.split(
            answered.astype(int) - (waiting & is_included), np.flatnonzero(np.diff(which)) + 1
        )
        used = is_relevant & np.concatenate([_reached(own) for own in steps])
        to_ask = np.flatnonzero(waiting & is_relevant)
        found = Findings(
            unreached=max((unreached[rounds[i].frame] for i in np.flatnonzero(counts)), default=0),
            waiting=tuple(
                Check(subject.what, int(rows[place]), int(keys[place]))
                for place in to_ask[np.argsort(~used[to_ask], kind="stable")]
            ),
            skipped=int(used[to_ask].sum()),
            rounds=tuple(rounds[place] for place in np.flatnonzero(counts)),
            have_lapsed=not counts.any(),
        )
        if not used.any():
            return found
        uncovered = now.misses - np.array([own.misses for own in rounds]) - caught
        sample = _Sample(
            joined("chances")[used],
            joined("risks")[used],
            joined("risk_left")[used],
            relevance[which[used]],
            drifts.prod(axis=1)[which[used]],
            uncovered[which[used]],
            wrong[used],
            joined("guesses")[used] == YES,
            unknown[used],
            waiting[used],
        )
        return _estimated(found._replace(checks=int((used & answered).sum())), sample, now)

    def _verdicts(self, subject: Subject, rows: Ints, keys: Ints, guesses: Ints) -> _Verdicts:
        labels = self._scope.labels
        if subject.what.has_items:
            field = labels.fields[subject.key]
            cells = FieldCells(labels, Estimates(), rows, keys[:1])
            values = cells.known[:, 0]
            hows = cells.hows[:, 0]
            guesses = field.values_of(guesses) if field.is_choice else guesses
        else:
            values = labels.sheets[TAGS].values[rows, keys]
            hows = labels.sheets[TAGS].hows[rows, keys]
        is_open = values == OPEN
        wrong = ~is_open & (values != guesses)
        unknown = is_open | ((hows == How.CONFIRMED) & ~wrong)
        return _Verdicts(wrong, unknown, is_open & (hows >= 0))

    def _unreached(self, subject: Subject, frame: str) -> int:
        scope = self._scope
        if frame not in self._rows_outside:
            is_inside = among(scope.rows, _unpacked(frame), len(self._is_included))
            self._rows_outside[frame] = scope.rows[~is_inside]
        rows = self._rows_outside[frame]
        keys = subject.keys(scope.labels)
        parts = (
            value_cells(scope.labels, scope.what, scope.estimates, rows[part], keys)
            for part in batches(len(rows), len(keys))
        )
        return sum(int(guessed_cells(cells, scope.estimates).sum()) for cells in parts)


def _reached(steps: Ints) -> Bools:
    """The checks of a round that a person has come to. `steps` are 1 if answered, -1 if waiting.

    One that waits among these was skipped. A lone answer further on came from another question.
    """
    leads = np.append(0, np.cumsum(steps))
    return np.arange(len(steps)) < len(steps) - leads[::-1].argmax()


class _Sample(NamedTuple):
    chances: Floats
    risks: Floats
    risk_left: Floats
    relevance: Floats
    """How much each still counts, from 0 to 1."""
    shrinkage: Floats
    """By what factor the risk has changed since, other than through checks."""
    uncovered: Floats
    """How many wrong guesses other answers have uncovered since."""
    wrong: Bools
    said_yes: Bools
    unknown: Bools
    skipped: Bools


def _estimated(found: Findings, sample: _Sample, now: Doubts) -> Findings:
    """Hájek's ratio estimate: errors for each unit of risk, both weighted by inverse chances."""
    chances, risks, risk_left, relevance, shrinkage, uncovered = sample[:6]
    wrong, said_yes, unknown, skipped = sample[6:]
    # Each check counts by its precision, had errors followed the risks.
    exposures = relevance * (chances * risk_left) ** 2 / (risks * now.risk)
    weights = exposures / (chances * risk_left)
    weights *= now.risk / (weights @ risks)
    estimate = float(weights @ wrong)
    doubted = wrong | unknown
    at_most = float(weights @ doubted)
    exposure = float(exposures.sum())
    if at_most:
        # Errors that were found where the model was sure stand for more, and are less certain.
        exposure = min(exposure, at_most / float(weights**2 @ doubted))

    # The estimate supposes that errors have fallen since as the risk has. But a person may have
    # picked the wrong cells to answer, or the right ones. Then only those uncovered are gone.
    before = np.average(1 / shrinkage, weights=exposures)
    mended = max(np.average(uncovered, weights=exposures), 0)
    most = max(at_most, float(at_most * before - mended))
    # The model may also have learnt more meanwhile than its risk shows.
    fewest = min(estimate, estimate * before - mended, estimate / before)
    spared = float(weights @ (skipped * (1 - risks).clip(0)))
    return found._replace(
        estimate=(estimate + float(weights @ (unknown * (risks - now.floor)).clip(0))),
        fewest=max(float(fewest), 0),
        most=most,
        most_unless_skipped=most * (1 - spared / max(at_most, 1e-9)),
        exposure=exposure,
        false_shares=_share_bounds(weights[wrong], said_yes[wrong]),
    )


def _share_bounds(weights: Floats, is_of_kind: Bools) -> tuple[float, float]:
    """Wilson's interval of one standard error, since the errors' number is at its extreme too."""
    if not len(weights):
        return 0.0, 1.0
    share = float(np.average(is_of_kind, weights=weights))
    count = float(weights.sum() ** 2 / (weights @ weights))
    middle = (count * share + 0.5) / (count + 1)
    reach = (count * share * (1 - share) + 0.25) ** 0.5 / (count + 1)
    return middle - reach, middle + reach
