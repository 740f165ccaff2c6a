"""Asks a vision-language model about a project's items, and stores its replies as hints."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints, batches
from annotator.common.errors import AnnotatorError
from annotator.common.hub_cache import downloaded_commit
from annotator.common.tasks import Report
from annotator.common.wording import counted
from annotator.guessing.request import (
    SMALL_MODEL,
    CropToGuess,
    GuesserAddress,
    GuessJob,
    Questionnaire,
)
from annotator.guessing.running import guess_all, kept_replies
from annotator.labels.clues.hints import Hints, add_hints, hint_sources, part_of, said_by
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.records import OPEN
from annotator.labels.settings import TEXT_ENCODER
from annotator.labels.tables import NONE, folded
from annotator.labels.views.field_cells import value_cells
from annotator.labels.views.project_schema import schema_of
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.processes.job import JobRequest
from annotator.project.open_project import OpenProject
from annotator.vision.installing import torch_note

__all__ = ["SMALL_MODEL", "GuessOutcome", "GuesserAddress", "Guessing"]

JOURNAL = "guesses.sqlite"
DOWNLOADS = {TEXT_ENCODER: "1.5 GB", SMALL_MODEL: "0.5 GB"}
# One crop in this many is an answered one, which shows how far the model can be trusted.
CROPS_AN_ANSWERED = 4


class GuessOutcome(NamedTuple):
    summary: str
    warnings: list[str]


class Guessing:
    """One run. Making it sends nothing."""

    def __init__(
        self,
        project: OpenProject,
        address: GuesserAddress,
        count: int | None,
        estimates: dict[SheetKind, Estimates] | None = None,
    ) -> None:
        """Without `estimates`, they are first brought up to date if the order matters."""
        self._project = project
        labels = project.labels
        if project.read_only:
            raise AnnotatorError(f"{project.path}: a read-only project cannot keep hints.")
        schema = schema_of(labels)
        questions = {what: Questionnaire.of(schema, what) for what in SheetKind}
        if not any(own.fields for own in questions.values()):
            raise AnnotatorError("There is nothing to guess yet. Add fields or tags first.")
        if not len(labels.images.live()):
            raise AnnotatorError("There is nothing to guess from, as the project has no pictures.")
        project.cache.folder.mkdir(parents=True, exist_ok=True)
        self._job = GuessJob(address, questions, [], project.cache.folder / JOURNAL)
        lacking = []
        for what in (what for what in SheetKind if questions[what].fields):
            own = (
                estimates[what] if estimates else project.estimates(what) if count else Estimates()
            )
            lacking += self._lacking(what, _most_useful_first(SheetSlice.whole(labels, what, own)))
        paid = kept_replies(self._job, lacking)
        self._job = self._job._replace(crops=[own for own in lacking if own not in paid][:count])
        self._unstored = [*paid, *self._job.crops]
        self._stored = 0

    def _lacking(self, what: SheetKind, rows: Ints) -> list[CropToGuess]:
        """The crops of those rows on which the model has not been asked all the questions."""
        labels = self._project.labels
        source = next((s for s in hint_sources(labels) if s.name == self._job.address.name), None)
        extras = labels.extras(what)
        meanings = source.meanings[what] if source else {}
        asked = {meanings.get(folded(own.name)) for own in self._job.questions[what].fields}
        crops = []
        for row in rows.tolist():
            image, box = labels.place(what, row)
            said = said_by(source, extras[row], part_of(what)) if source else None
            is_done = said and asked <= {meanings.get(folded(name)) for name in said}
            if image != NONE and not is_done:
                crops.append(CropToGuess(what, row, self._project.picture_file(image), box))
        return crops

    @property
    def announcement(self) -> str:
        """What is about to happen, for a person to read first."""
        model, server = self._job.address
        pictures = counted(len(self._job.crops), "picture")
        sources = [own.name for own in hint_sources(self._project.labels)]
        ends_checks = self._job.address.name not in sources and self._project.remembered("checks")
        cost = " With a new source, the checks start again." if ends_checks else ""
        if server:
            goes = f"{pictures} will go to {model} at {server}, with your fields and guidelines."
            return goes + cost
        is_new = model in DOWNLOADS and not downloaded_commit(model)
        download = f" This downloads {DOWNLOADS[model]}, once." if is_new else ""
        looks = f"{self._job.address.name} will look at {pictures}, on this computer."
        return f"{looks}{download}{cost} {torch_note()}".strip()

    @property
    def request(self) -> JobRequest:
        """For a window's process. Its result is what `outcome` takes."""
        return JobRequest("Guessing", guess_all.__module__, guess_all.__name__, (self._job,))

    def run(self, report: Report) -> GuessOutcome:
        """Guess here and now. What has come is stored even if that fails, or is interrupted."""
        try:
            skipped = guess_all(self._job, report) if self._job.crops else Counter()
        finally:
            # Another program may have edited the project in all that time.
            self._project.reload()
            self._project.edit(self.store)
        return self.outcome(skipped)

    def store(self, draft: Draft) -> None:
        """The edit that adds the replies that have come since the last."""
        replies = kept_replies(self._job, self._unstored)
        hints = Hints()
        for crop, said in replies.items():
            (hints.fields if crop.what.has_items else hints.tags)[crop.row] = said
        if replies:
            add_hints(draft, self._job.address.name, hints)
        self._unstored = [crop for crop in self._unstored if crop not in replies]
        self._stored += len(replies)

    def outcome(self, skipped: Counter[str]) -> GuessOutcome:
        causes = "; ".join(f"{count:,} {cause}" for cause, count in skipped.most_common())
        warnings = [f"Skipped: {causes}. Guessing again tries those once more."] if causes else []
        name = self._job.address.name
        return GuessOutcome(
            f"Stored hints from {name} for {counted(self._stored, 'picture')}.", warnings
        )


def _most_useful_first(scope: SheetSlice) -> Ints:
    """The rows with most doubt, and among them some that are answered."""
    doubts = np.zeros(len(scope.rows))
    answers = np.zeros(len(scope.rows))
    keys = scope.labels.value_keys(scope.what)
    for part in batches(len(scope.rows), len(scope.columns)):
        cells = value_cells(scope.labels, scope.what, scope.estimates, scope.rows[part], keys)
        doubts[part] = np.nan_to_num(cells.doubt, nan=1).sum(axis=1)
        answers[part] = (cells.answers != OPEN).sum(axis=1)
    shuffled = np.random.default_rng(0).permutation(len(scope.rows))
    turns = np.zeros(len(shuffled))
    turns[shuffled[np.argsort(-doubts[shuffled], kind="stable")]] = np.arange(len(turns))
    answered = shuffled[np.argsort(-answers[shuffled], kind="stable")][: np.count_nonzero(answers)]
    turns[answered] = np.minimum(
        turns[answered], CROPS_AN_ANSWERED * np.arange(1, len(answered) + 1)
    )
    return scope.rows[np.argsort(turns, kind="stable")]
