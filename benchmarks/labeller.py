"""The simulated annotator, who labels a project through its own questions, pages and edits."""

import zlib
from functools import cached_property

import numpy as np
from people import Faultless

from annotator.common.arrays import Bools, Floats, Ints
from annotator.features.feature_set import FeatureSet
from annotator.labels.edits import field_answers
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import OPEN, YES, How
from annotator.labels.views.field_cells import AnyCells, value_cells
from annotator.labels.views.option_offer import DIGITS, OptionOffer
from annotator.learn.asking.mistakes import slip_chances
from annotator.learn.asking.pages import choose_page
from annotator.learn.asking.sweep_page import PageRequest
from annotator.learn.memo import Memo
from annotator.project import AskOptions, OpenProject
from annotator.project.quality import Quality
from annotator.training.learner import train

FEWEST_BETWEEN_FITS = 50
GROWTH = 1 / 12
# E, two letters and Enter, for an option that has no digit.
KEYS_TO_TYPE = 4


class Labeller:
    """`truth` is items × fields, or images × tags. A second look counts as an answer."""

    def __init__(
        self,
        project: OpenProject,
        truth: Ints,
        what: SheetKind = ATTRIBUTES,
        gives_categories: bool = False,
    ) -> None:
        self.project = project
        project.checking.random = np.random.default_rng(zlib.crc32(truth.tobytes()))
        self.truth = truth
        self.what = what
        self.person = Faultless()
        self.looks_again = True
        """Whether questions may return to an answer, as the window's do."""
        self.growth = GROWTH
        """By what share the answers grow between two fits."""
        self.answers = 0
        self.looks = 0
        self.keys = 0
        """Both count for questions and pages only."""
        self.pages = 0
        self._warm: tuple[FeatureSet, Memo] | None = None
        self.given = np.zeros(truth.shape, bool)
        """The cells that are answered from the start. They count towards no share."""
        if gives_categories:
            self.given[:, 0] = True
            self.give(*np.nonzero(self.given), truth[self.given])

    @cached_property
    def estimates(self) -> Estimates:
        """As of the last `learn`."""
        return self.project.estimates(self.what)

    def learn(self) -> None:
        self.estimates = self.project.estimates(self.what)
        self._warm = None

    def learn_from_new_answers(self) -> None:
        """The same when only answers have changed. As the window does, it reuses the last fit."""
        features, memo = self._warm = self._warm or (self.project.feature_set(), Memo())
        self.estimates = train(features, self.project.snapshot(self.what), memo)[1]

    def cells(self, estimates: Estimates | None = None) -> AnyCells:
        labels = self.project.labels
        rows = labels.rows(self.what)
        keys = labels.value_keys(self.what)
        return value_cells(labels, self.what, estimates or self.estimates, rows, keys)

    def answered(self) -> Bools:
        return self.cells(Estimates()).answers != OPEN

    def option_counts(self) -> Ints:
        if not self.what.has_items:
            return np.full(self.truth.shape[1], 2)
        return np.array([len(field.options) for field in self.project.labels.fields])

    def share(self, percent: float) -> int:
        return int(np.count_nonzero(~self.given) * percent // 100)

    def give(self, rows: Ints, places: Ints, values: Ints, how: How = How.TICKED) -> None:
        keys = self.project.labels.value_keys(self.what).tolist()
        for place in np.unique(places):
            own = places == place
            self.project.edit(
                field_answers.give, self.what, keys[place], rows[own], values[own], how
            )

    def answer(self, rows: Ints, places: Ints) -> None:
        values = self.person.answers(rows, places, self.truth[rows, places])
        again = self.answered()[rows, places]
        for chosen, how in ((~again, How.TICKED), (again, How.CHECKED)):
            self.give(rows[chosen], places[chosen], values[chosen], how)
        self.answers += len(rows)
        self.learn_from_new_answers()

    def answer_only(self, chosen: Bools, tags_typed: bool = False) -> None:
        """Start again, with the true answers in these cells. Typed tags come with no noes."""
        if tags_typed:
            chosen = chosen & (self.truth == YES)
        chosen = chosen & ~self.given
        # Cleared first, so that the same answers are fitted again, and not read from the cache.
        old = self.answered() & ~self.given
        self.give(*np.nonzero(old), np.full(old.sum(), OPEN))
        self.give(*np.nonzero(chosen), self.truth[chosen])
        self.answers = int(chosen.sum())
        self.learn()

    def answer_questions(self, total: int, at_once: bool = False) -> None:
        """Until there are `total` answers. With `at_once`, there is no fit on the way."""
        while self.answers < total:
            count = total if at_once else max(FEWEST_BETWEEN_FITS, int(self.answers * self.growth))
            self.answer_next(min(count, total - self.answers))

    def answer_next(self, count: int) -> None:
        """Answer one table of questions, as `ask` writes it."""
        options = AskOptions(self.what, count, self.looks_again)
        table = self.project.questions(options, {self.what: self.estimates})
        rows = table.rows
        keys = table.keys
        every = self.project.labels.value_keys(self.what)
        places = np.argsort(every)[np.searchsorted(np.sort(every), keys)]
        self.looks += len(set(rows.tolist()))
        self.keys += len(rows) + (KEYS_TO_TYPE - 1) * self._typed(rows, places)
        self.answer(rows, places)

    def _typed(self, rows: Ints, places: Ints) -> int:
        """For how many of some questions the true option is neither the guess nor under a digit."""
        labels = self.project.labels
        typed = 0
        for index in np.flatnonzero(self.option_counts()[places] > DIGITS):
            field = labels.fields[int(labels.fields.keys[places[index]])]
            offer = OptionOffer.for_items(labels, self.estimates, field, rows[[index]])
            truth = self.truth[rows[index], places[index]]
            typed += truth != offer.likeliest and not offer.key_of(truth)
        return typed

    def answer_at_random(self, total: int) -> None:
        free = np.argwhere(~self.answered())
        chosen = np.random.default_rng(0).choice(free, total - self.answers, replace=False)
        self.answer(*chosen.T)

    def sweep(self, total: int) -> None:
        """Correct pages until there are `total` answers. `keys` counts the crops that need one."""
        labels = self.project.labels
        recent: list[int] = []
        learnt_from = self.answers
        while self.answers < total:
            request = PageRequest(self.what, labels.rows(self.what), rather_not=recent)
            page = choose_page(labels, self.estimates, request)
            assert page
            places = np.full(len(page.rows), labels.value_keys(self.what).tolist().index(page.key))
            truth = self.truth[page.rows, places]
            guesses = page.guesses
            if page.alike:
                blocks = np.split(truth, np.cumsum(page.blocks)[:-1])
                guesses = np.repeat([np.bincount(block).argmax() for block in blocks], page.blocks)
                self.keys += len(blocks)
            marks = self.person.corrects(page.rows, places, truth, guesses)
            touched = marks != guesses
            for chosen, how in ((touched, How.TICKED), (~touched, How.CONFIRMED)):
                self.give(page.rows[chosen], places[chosen], marks[chosen], how)
            self.answers += len(marks)
            self.looks += len(marks)
            self.pages += 1
            self.keys += int(touched.sum())
            recent = [*recent, page.key]
            if self.answers >= min(total, learnt_from * (1 + self.growth / 2)):
                self.learn_from_new_answers()
                learnt_from = self.answers
                recent = [page.key]

    def right(self) -> float:
        return 100 * float(np.mean(self.cells().completed == self.truth))

    def f1(self) -> tuple[float, float]:
        """Over the yes/no cells of the completed table: pooled (micro), and by column (macro)."""
        plain = self.option_counts() == 2
        said = self.cells().completed[:, plain] == YES
        true = self.truth[:, plain] == YES
        hits = 200 * (said & true).sum(axis=0)
        sizes = said.sum(axis=0) + true.sum(axis=0)
        return float(hits.sum() / sizes.sum()), float(np.mean(hits / np.maximum(sizes, 1)))

    def scores(self) -> Floats:
        """The true score of each field, or of the tags together, as aims are judged."""
        if not self.what.has_items:
            return np.array([self.f1()[0]])
        said = self.cells().completed
        hits = ((said == YES) & (self.truth == YES)).sum(axis=0)
        sizes = (said == YES).sum(axis=0) + (self.truth == YES).sum(axis=0)
        f1 = (2 * hits + 1e-9) / (sizes + 1e-9)
        is_choice = [field.is_choice for field in self.project.labels.fields]
        return 100 * np.where(is_choice, (said == self.truth).mean(axis=0), f1)

    def quality(self) -> Quality:
        return self.project.checking.quality({self.what: self.estimates})

    def expected_over_wrong(self) -> float:
        cells = self.cells()
        expected = sum(own.expected_wrong for own in self.quality().fields)
        wrong = np.count_nonzero(cells.completed != self.truth)
        # Quality takes answers as true, so their expected slips count only where there are any.
        slips = slip_chances(cells).sum() * (type(self.person) is not Faultless)
        return float(expected + slips) / max(wrong, 1)
