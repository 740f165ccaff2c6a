"""Importing, as the window does it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFileDialog, QWidget

from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.labels.edit import Edit, PlannedEdit
from annotator.labels.edits import operations
from annotator.labels.records import How
from annotator.labels.start import start_in
from annotator.labels.tables import NONE
from annotator.project import (
    HoldsEstimates,
    HoldsUnknownEstimates,
    ImportOptions,
    OpenProject,
    UnknownNames,
    is_project,
)
from annotator.project.file_kinds import (
    PICTURES_ONLY,
    NeedsChoice,
    Source,
    added_text,
    first_import_options,
    folder_categories,
    holds_vectors,
    is_model,
    is_plain_folder,
    openable,
)
from annotator.ui.controllers.image_files import ImageFiles
from annotator.ui.controllers.opener import Opener
from annotator.ui.dialogs.files.import_form import ImportForm
from annotator.ui.state import Document, Notices, Processes
from annotator.ui.widgets.basic import agree, ask_which
from annotator.ui.widgets.waiting import run_waiting

MOST_LINES = 20
ENDINGS = (
    "*.csv *.tsv *.txt *.xlsx *.parquet *.json *.jsonl *.xml *.arff *.npz *.yaml *.yml *.model"
)
ANNOTATIONS = f"Annotation files ({ENDINGS});;All files (*)"


def ask_about_import(
    parent: QWidget | None, project: OpenProject, path: Path, hints: bool = False
) -> PlannedEdit | None:
    """Read a file or folder, and ask how to interpret it. None if the person cancels."""
    title = f"Reading {path.name}…"
    options = replace(first_import_options(path), hints=hints)
    if is_model(path) or holds_vectors(path):
        return run_waiting(parent, title, partial(project.read_source, path, options))

    try:
        found: Source | NeedsChoice = run_waiting(
            parent, title, partial(project.read, path, options)
        )
    except NeedsChoice as error:
        found = error
    if not isinstance(found, Source) or not is_plain_folder(found):
        form = ImportForm(parent, project, path, options, found)
        if not form.exec() or not form.source:
            return None
        found = form.source
        options = form.options()
    plan: Callable[[], PlannedEdit] = partial(project.plan, path, found, options)
    while True:
        try:
            return run_waiting(parent, title, plan)
        except (UnknownNames, HoldsEstimates) as error:
            if not (answer := _options_after_refusal(parent, error, options)):
                return None
            options = answer
            plan = partial(project.read_source, path, options)


def _options_after_refusal(
    parent: QWidget | None, error: AnnotatorError, options: ImportOptions
) -> ImportOptions | None:
    """Ask about a refusal. Returns the options to try next, or None to give up."""
    if isinstance(error, UnknownNames):
        lines = str(error).splitlines()
        more = [f"and {len(lines) - MOST_LINES:,} more."] * (len(lines) > MOST_LINES)
        text = "\n".join([*lines[:MOST_LINES], *more, "", "Correct the file, or add these names."])
        return replace(options, extend=True) if agree(parent, text, "Add them") else None
    ways = {"Take every value": replace(options, accept_estimates=True)}
    if not (options.only_changes or isinstance(error, HoldsUnknownEstimates)):
        ways = {"Take only my changes": replace(options, only_changes=True)} | ways
    return ways.get(ask_which(parent, str(error), *ways))


@dataclass(eq=False)
class Importing:
    """Imports files and folders into the open project."""

    parent: QWidget
    document: Document
    processes: Processes
    notices: Notices
    opener: Opener
    images: ImageFiles

    def import_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self.parent, "Import a folder of images or annotations", self.document.last_folder
        ):
            self.import_path(Path(folder))

    def import_file(self) -> None:
        self._choose_file("Import", ANNOTATIONS)

    def import_hints(self) -> None:
        self._choose_file("Import another model's output as hints", ANNOTATIONS, hints=True)

    def import_model(self) -> None:
        self._choose_file("Use a saved model", "Models (*.model)")

    def _choose_file(self, title: str, kinds: str, hints: bool = False) -> None:
        path, _ = QFileDialog.getOpenFileName(self.parent, title, self.document.last_folder, kinds)
        if path:
            self.import_path(Path(path), hints)

    def import_path(self, path: Path, hints: bool = False) -> None:
        if planned := ask_about_import(self.parent, self.document.project, path, hints):
            self._commit(path, planned)

    def _import_pictures(self, folder: Path) -> None:
        read = partial(self.document.project.read_source, folder, PICTURES_ONLY)
        self._commit(folder, run_waiting(self.parent, "Reading…", read))

    def _commit(self, path: Path, planned: PlannedEdit) -> None:
        edit, warnings = planned
        notices = self.notices
        if edit.empty:
            notices.announce(f"Nothing new in {path.name}.", warnings)
        if not self.document.commit(edit):
            return
        if self.document.project.follow_import(edit):
            self.processes.start_over()
        if start_in(edit):
            notices.announce(
                f"Started from {path.name}. Your answers refine its estimates.", warnings
            )
        elif edit.vectors:
            count = sum(len(block.rows) for block in edit.vectors)
            notices.announce(f"Stored {counted(count, 'vector')}.", warnings)
        else:
            self.report(edit, warnings, from_folder=path.is_dir())
            self.images.check()

    def take_dropped(self, paths: list[Path]) -> None:
        """Open a dropped project, and import anything else. A picture stands for its folder."""
        for path in dict.fromkeys(map(openable, paths)):
            if is_project(path):
                self.opener.open(path)
                return
            self.import_path(path)

    def report(self, edit: Edit, warnings: list[str], from_folder: bool) -> None:
        """Say what an import added, and offer a folder's sub-folders as categories."""
        labels = self.document.labels
        done = f"{added_text(edit, labels)}."
        self.notices.announce(done, warnings)
        added = [
            a.rows
            for a in edit.additions
            if a.table == "items"
            and from_folder
            and all(record.what != "categories" for record in edit.records)
            and np.isnan(a.columns["x"]).all()
        ]
        if not added:
            return
        items = added[0][added[0] < len(labels.items)]
        names = np.array(folder_categories(labels.image_names(items).tolist()), object)

        def accept() -> None:
            free = (labels.items.category[items] == NONE) & (names != "")
            self.document.do(
                operations.set_categories, items[free], names[free].tolist(), How.IMPORTED
            )

        if distinct := sorted(set(names) - {""}):
            text = f"{done} Use the sub-folder names as categories? {first_few(distinct, 4)}."
            self.notices.warn(text, ("Use them", accept))

    def offer_new_images(self, folder: Path) -> None:
        """Offer to add a reopened folder's new images, except those removed on purpose."""
        project = self.document.project
        known = set(project.labels.images.path)

        def count() -> int:
            with suppress(AnnotatorError):
                edit, _ = project.read_source(folder, PICTURES_ONLY)
                return sum(
                    p not in known
                    for a in edit.additions
                    if a.table == "images"
                    for p in a.columns["path"]
                )
            return 0

        def offer(new: int) -> None:
            if new:
                text = f"The folder has {counted(new, 'new image')}."
                self.notices.warn(text, ("Add", partial(self._import_pictures, folder)))

        self.document.file_work.submit("new images", count, offer)
