"""Deals a project into parts for several people, and brings projects together."""

import copy
import re
from collections.abc import Sequence
from contextlib import closing
from itertools import combinations, cycle
from pathlib import Path

import numpy as np

from annotator.common.arrays import Bools
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import no_return
from annotator.common.wording import counted
from annotator.labels.edit import PlannedEdit
from annotator.labels.edits.draft import MAX_TERMS, Draft
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import VOCABULARIES, SheetKind, TableName
from annotator.labels.labels import Labels
from annotator.labels.merge.change_times import ChangeTimes
from annotator.labels.merge.merger import Merger, OtherProject
from annotator.labels.merge.report import MergeReport
from annotator.labels.records import DISPUTED
from annotator.labels.start import start_of
from annotator.labels.tables import NONE, folded
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.store.files import place_staged, rebaser, reporting, staging
from annotator.store.opening import create_project_file
from annotator.store.project_file import ProjectFile


def _as_other(
    file: ProjectFile, labels: Labels, folder: Path, only: dict[TableName, Bools] | None = None
) -> OtherProject:
    """A project made ready for merging into one that lies in `folder`."""
    return OtherProject(
        file.path.name, labels, file.change_times(), rebaser(file.folder, folder), only
    )


def _started_from(file: ProjectFile, labels: Labels) -> dict[str, bytes]:
    start = start_of(labels)
    return {start.digest: file.kept_model(start.digest)} if start else {}


def plan_merge(
    file: ProjectFile, labels: Labels, author: str, paths: Sequence[Path]
) -> PlannedEdit:
    """The uncommitted edit that merges other projects into this one. They are only read."""
    whole = Draft(labels, author, f"merge {', '.join(path.name for path in paths)}").edit
    labels = copy.deepcopy(labels)
    change_times = file.change_times()
    notes = []
    report = MergeReport(labels)
    for path in paths:
        if path.resolve() == file.path.resolve():
            raise AnnotatorError(f"{path}: a project cannot be merged with itself.")
        with closing(ProjectFile(path, upgrade=False)) as theirs:
            other = _as_other(theirs, theirs.read(), file.folder)
            whole.models |= _started_from(theirs, other.labels)
            draft = Draft(labels, author)
        try:
            merger = Merger(draft, change_times, other)
        except AnnotatorError as error:
            raise AnnotatorError(f"{path}: its rules contradict this project's. {error}") from None
        notes += merger.warnings
        report.note_other(other.labels, merger.pairs)
        labels.apply(draft.edit)
        for vocabulary in VOCABULARIES:
            if len(labels.terms(vocabulary).live()) > MAX_TERMS:
                raise AnnotatorError(f"{path}: together they have over {MAX_TERMS:,} {vocabulary}.")
        for part in ("additions", "changes", "records", "vectors"):
            getattr(whole, part).extend(getattr(draft.edit, part))
    notes += report.warnings(labels)
    if count := disagreements(labels):
        notes.append(f"People disagree in {counted(count, 'cell')}. They are open until settled.")
    return PlannedEdit(whole, notes)


def disagreements(labels: Labels) -> int:
    """The number of fields and tags on which people disagree."""
    count = 0
    for what in SheetKind:
        scope = SheetSlice.whole(labels, what, Estimates())
        count += sum(
            scope.by_value("disputes", lambda c: (c.hows == DISPUTED).sum(axis=0)).values()
        )
    return int(count)


def deal(labels: Labels, count: int, overlap: float) -> list[dict[TableName, Bools]]:
    """Share the images and items out among `count` people, as masks for each person.

    Images are dealt whole, evened out by their items. Those in the overlap go to two people each.
    """
    items = labels.items
    size = len(labels.images)
    # An item with no image is dealt alone.
    unit_of = np.where(items.image == NONE, size + np.arange(len(items)), items.image)
    weights = np.bincount(unit_of[items.live()], minlength=size + len(items))
    units = np.random.default_rng(0).permutation(
        np.union1d(labels.images.live(), unit_of[items.live()])
    )
    if len(units) < count:
        raise AnnotatorError(f"There is too little in the project to deal to {count} people.")
    given = np.zeros((count, len(weights)), bool)
    loads = np.zeros(count)
    pairs = cycle(combinations(range(count), 2))
    shared = round(overlap * len(units))
    for place, unit in enumerate(units.tolist()):
        people = list(next(pairs)) if place < shared else [int(loads.argmin())]
        given[people, unit] = True
        loads[people] += max(weights[unit], 1)
    # Everybody needs the examples that go with the guidelines.
    given[:, unit_of[labels.examples.item[labels.examples.live()]]] = True
    return [{"images": own[:size], "items": own[unit_of] & ~items.removed} for own in given]


def split(
    file: ProjectFile, labels: Labels, folder: Path, people: Sequence[str], overlap: float
) -> dict[Path, int]:
    """Writes a project for each person, all or none. Returns each one's number of items."""
    stems = [re.sub(r"[^\w-]+", "_", person) for person in people]
    if len(set(map(folded, stems))) < max(len(people), 2):
        raise AnnotatorError("Name at least two people, each with a different name.")
    paths = [folder / f"{file.path.stem}-{stem}.annot" for stem in stems]
    for path in filter(Path.exists, paths):
        raise AnnotatorError(f"{path}: exists already, and may hold somebody's work.")
    shares = deal(labels, len(people), overlap)
    contents = file.fingerprints()
    models = _started_from(file, labels)
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with staging(paths[0]) as temporary:
        for person, path, share in zip(people, paths, shares, strict=True):
            create_project_file(temporary.with_name(path.name))
            with closing(ProjectFile(temporary.with_name(path.name))) as part:
                draft = Draft(part.read(), person, f"part of {file.path.name}")
                images = Merger(
                    draft, ChangeTimes(), _as_other(file, labels, folder.resolve(), share)
                ).pairs["images"]
                draft.edit.models = models
                part.commit(draft.edit)
                part.set_fingerprints(
                    {int(images[i]): state for i, state in contents.items() if images[i] != NONE}
                )
                part.set_setting("models", file.setting("models"))
                part.set_setting("author", {"name": person})
        no_return()
        place_staged(temporary, paths[0])
    return {path: int(share["items"].sum()) for path, share in zip(paths, shares, strict=True)}
