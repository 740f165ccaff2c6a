"""Import and export, as the window does them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QFileDialog, QWidget

from annotator.formats.folder import folder_categories
from annotator.labels import operations
from annotator.labels.answers import How, What
from annotator.labels.edit import Edit
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.matrix import Values
from annotator.labels.tables import NONE
from annotator.project import HoldsEstimates, ImportOptions, Project
from annotator.ui.forms import ExportForm, ImportForm
from annotator.ui.threads import run_waiting, wait_until
from annotator.ui.widgets import agree

if TYPE_CHECKING:
    from annotator.ui.window import Window

TABLES = "Tables (*.csv *.tsv *.txt);;All files (*)"


def read_source(
    parent: QWidget | None, project: Project, path: Path, ask: bool
) -> tuple[Edit, list[str]] | None:
    """None if the person cancels."""
    options = ImportOptions(folder_categories=False)
    if not path.is_dir():
        form = ImportForm(parent, path)
        if ask and not form.exec():
            return None
        options = form.options()
    title = f"Reading {path.name}…"
    try:
        return run_waiting(parent, title, partial(project.read_source, path, options))
    except HoldsEstimates as error:
        if not agree(parent, str(error), "Import anyway"):
            return None
    options = replace(options, accept_estimates=True)
    return run_waiting(parent, title, partial(project.read_source, path, options))


class Transfer:
    def __init__(self, window: "Window") -> None:
        self._window, self._space = window, window.space
        self._folder = str(window.space.project.path.parent)

    def import_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self._window, "Import a folder of images", self._folder
        ):
            self.import_path(Path(folder))

    def import_table(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self._window, "Import a table", self._folder, TABLES
        )[0]:
            self.import_path(Path(path))

    def import_path(self, path: Path) -> None:
        if read := read_source(self._window, self._space.project, path, ask=True):
            if read[0].empty:
                self._window.notify(f"Nothing new in {path.name}.")
            self._space.commit(read[0])
            self.report(*read, from_folder=path.is_dir())

    def report(self, edit: Edit, warnings: list[str], from_folder: bool) -> None:
        """Show an import's warnings, and offer a folder's sub-folders as categories."""
        if warnings:
            self._window.notify("\n".join(warnings))
        labels = self._space.labels
        added = [a.rows for a in edit.additions if a.table == "items" and from_folder]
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
                edit, _ = project.read_source(folder, ImportOptions(folder_categories=False))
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
                self._window.notify(text, ("Add", partial(self.import_path, folder)))

        self._space.summaries.submit("new images", count, offer)

    def import_vectors(self) -> None:
        title = "Import your own vectors (arrays “ids” and “vectors”)"
        if path := QFileDialog.getOpenFileName(
            self._window, title, self._folder, "NumPy archives (*.npz)"
        )[0]:
            project = self._space.project
            edit, warnings = run_waiting(
                self._window, "Reading vectors…", partial(project.read_vectors, Path(path))
            )
            if self._space.commit(edit):
                self._space.set_settings(replace(project.settings, encoder=""))
                self.report(edit, warnings, from_folder=False)

    def export(self) -> None:
        form = ExportForm(self._window)
        if not form.exec():
            return
        what, values, name = (box.currentData() for box in (form.what, form.values, form.format))
        confirmed, values = values != "unconfirmed", values.replace("unconfirmed", "answers")
        suffix = "npz" if name == "npz" else "csv"
        project = self._space.project.path
        dialog = QFileDialog(self._window, "Export", self._folder, f"{suffix.upper()} (*.{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(f"{project.stem}-{what}-{values}.{suffix}")
        if dialog.exec():
            self.export_to(Path(dialog.selectedFiles()[0]), what, values, name, confirmed)

    def export_to(
        self, path: Path, what: What, values: Values, name: str, confirmed: bool = True
    ) -> None:
        space = self._space

        def ready() -> bool:
            return values == "answers" or space.up_to_date(what) or what in space.failures

        if not wait_until(self._window, "Bringing the estimates up to date…", ready, cancel=True):
            return
        if values != "answers" and not space.up_to_date(what):
            raise AnnotatorError(f"Nothing was exported. {space.failures[what]}")
        work = partial(
            space.project.export, path, what, values, name, space.estimates[what], confirmed
        )
        matrix = run_waiting(self._window, f"Writing {path.name}…", work)
        self._folder = str(path.parent)
        self._window.notify(f"Exported {path.name}: {matrix.summary}.")
