"""Import and export, as the window does them."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from annotator.formats.folder import IMAGE_SUFFIXES, folder_categories
from annotator.formats.npz import holds_vectors
from annotator.formats.reading import AmbiguousMinusOne
from annotator.formats.registry import TABLES
from annotator.labels import operations
from annotator.labels.edit import Edit
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.records import How, What
from annotator.labels.source import Source
from annotator.labels.tables import NONE
from annotator.project import (
    ExportOptions,
    HoldsEstimates,
    ImportOptions,
    OverwritesSource,
    Project,
    is_project,
)
from annotator.ui.dialogs.export_form import ExportForm
from annotator.ui.dialogs.import_form import ImportForm
from annotator.ui.dialogs.relink_form import RelinkForm
from annotator.ui.waiting import run_waiting, wait_for_estimates
from annotator.ui.widgets import agree

if TYPE_CHECKING:
    from annotator.ui.window import Window

ENDINGS = "*.csv *.tsv *.txt *.xlsx *.parquet *.json *.xml *.arff *.npz"
ANNOTATIONS = f"Annotation files ({ENDINGS});;All files (*)"
PICTURES = ImportOptions("folder", folder_categories=False)


def read_source(
    parent: QWidget | None, project: Project, path: Path
) -> tuple[Edit, list[str]] | None:
    """Asks what the file leaves unsaid. None if the person cancels."""
    title = f"Reading {path.name}…"
    options = ImportOptions(folder_categories=False)
    if holds_vectors(path):
        return run_waiting(parent, title, partial(project.read_vectors, path))
    # Tables often stand beside a folder of their images.
    if path.suffix.lower() in TABLES and (beside := path.parent / "images").is_dir():
        options = replace(options, images=beside)
    found: Source | AmbiguousMinusOne | None = None
    while found is None:
        try:
            found = run_waiting(parent, title, partial(project.read, path, options))
        except AmbiguousMinusOne as error:
            found = error
        except HoldsEstimates as error:
            if not agree(parent, str(error), "Import anyway"):
                return None
            options = replace(options, accept_estimates=True)
    if not isinstance(found, Source) or found.format != "folder":
        form = ImportForm(parent, project, path, options, found)
        if not form.exec() or not form.source:
            return None
        found = form.source
        options = form.options()
    return run_waiting(parent, title, partial(project.plan, path, found, options))


class Transfer(QObject):
    exported = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._space = window.space
        self._folder = str(window.space.project.path.parent)

    def import_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self._window, "Import a folder of images or annotations", self._folder
        ):
            self.import_path(Path(folder))

    def import_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Import", self._folder, ANNOTATIONS)[
            0
        ]:
            self.import_path(Path(path))

    def import_path(self, path: Path, pictures_only: bool = False) -> None:
        project = self._space.project
        if pictures_only:
            work = partial(project.read_source, path, PICTURES)
            read: tuple[Edit, list[str]] | None = run_waiting(self._window, "Reading…", work)
        else:
            read = read_source(self._window, project, path)
        if read:
            if read[0].empty:
                self._window.announce(f"Nothing new in {path.name}.")
            if self._space.commit(read[0]) and read[0].vectors:
                self._space.set_settings(replace(project.settings, encoder=""))
                count = sum(len(block.rows) for block in read[0].vectors)
                self._window.announce(f"Stored {counted(count, 'vector')}.", read[1])
                return
            self.report(*read, from_folder=path.is_dir())
            self.check_images()

    def take_dropped(self, paths: list[Path]) -> None:
        """A dropped picture stands for its folder."""
        self._window.views.leave()
        for path in dict.fromkeys(
            p.parent if p.suffix.lower() in IMAGE_SUFFIXES else p for p in paths
        ):
            if is_project(path):
                self._window.application.open(path)
                return
            self.import_path(path)

    def check_images(self) -> None:
        """In the background: remembers new images' content, and offers to find lost ones."""
        project = self._space.project

        def check() -> list[str]:
            start = time.thread_time()

            def stop() -> bool:
                """After the first moment it rests most of the time, to leave the window alone."""
                if time.thread_time() - start > 0.2:
                    time.sleep(0.15)
                return self._space.closed

            with suppress(AnnotatorError):
                found = project.check_images(stop)
                names = project.labels.images.name
                fates = {"moved or renamed": found.lost, "changed on disk": found.changed}
                return [
                    f"{counted(len(images), 'image')} {fate}: {some(names[images].tolist(), 2)}."
                    for fate, images in fates.items()
                    if images
                ]
            return []

        def offer(news: list[str]) -> None:
            if news:
                text = " ".join([*news, "The answers stay."])
                self._window.notify(text, ("Find…", self.find_images))

        self._space.surveys.submit("check images", check, offer)

    def find_images(self) -> None:
        form = RelinkForm(self._window, self._space.project)
        if form.exec():
            self._space.attempt(
                partial(self._space.project.relink, form.found, form.different.isChecked())
            )

    def report(self, edit: Edit, warnings: list[str], from_folder: bool) -> None:
        """Show an import's warnings, and offer a folder's sub-folders as categories."""
        labels = self._space.labels
        if warnings:
            self._window.notify("\n".join(warnings))
        added = [
            a.rows
            for a in edit.additions
            if a.table == "items"
            and from_folder
            and not any(a.columns["category"] != NONE)
            and np.isnan(a.columns["x"]).all()
        ]
        if not added:
            return
        items = added[0][added[0] < len(labels.items)]
        names = np.array(folder_categories(labels.image_names(items).tolist()), object)

        def accept() -> None:
            free = (labels.items.category[items] == NONE) & (names != "")
            self._space.do(
                operations.set_categories, items[free], names[free].tolist(), How.IMPORTED
            )

        if distinct := sorted(set(names) - {""}):
            text = f"Use the sub-folder names as categories? {some(distinct, 4)}."
            self._window.notify(text, ("Use them", accept))

    def offer_new_images(self, folder: Path) -> None:
        """When a folder is opened again. Images that were removed on purpose are not offered."""
        project = self._space.project
        known = set(project.labels.images.path)

        def count() -> int:
            with suppress(AnnotatorError):
                edit, _ = project.read_source(folder, PICTURES)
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
                self._window.notify(text, ("Add", partial(self.import_path, folder, True)))

        self._space.chores.submit("new images", count, offer)

    def export(self) -> None:
        project = self._space.project
        formats = (
            name
            for name in ("coco", "cvat", "labelme", "arff")
            if any(f'"{name}":' in e[:12] for e in project.labels.items.extra[:1])
        )
        form = ExportForm(self._window, self._space, next(formats, ""), self._window.tally.totals)
        if not form.exec():
            return
        options = form.options()
        suffix = form.suffix
        name = f"{project.path.stem}-{options.what}-{options.values}{suffix}"
        dialog = QFileDialog(
            self._window, "Export", self._folder, f"{form.format.currentText()} (*{suffix})"
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile("metadata.jsonl" if suffix == ".jsonl" else name)
        if dialog.exec():
            self.export_to(Path(dialog.selectedFiles()[0]), options)

    def await_estimates(self, what: What) -> None:
        space = self._space
        wait_for_estimates(self._window, lambda: space.up_to_date(what) or what in space.failures)
        if not space.up_to_date(what):
            raise AnnotatorError(f"Not done. {space.failures[what]}")

    def export_to(self, path: Path, options: ExportOptions) -> None:
        space = self._space
        what = options.what
        if options.values != "answers":
            self.await_estimates(what)
        work = partial(space.project.export, path, options, space.estimates[what])
        try:
            exported = run_waiting(self._window, f"Writing {path.name}…", work)
        except OverwritesSource:
            if agree(self._window, f"The project was imported from {path.name}.", "Overwrite it"):
                self.export_to(path, replace(options, overwrite=True))
            return
        self._folder = str(path.parent)
        self.exported.emit()
        self._window.announce(f"Exported {path.name}: {exported.summary}.", exported.warnings)
