"""Exporting, as the window does it."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import SheetKind
from annotator.project import ExportOptions
from annotator.project.file_kinds import ExportResult, export_sheets
from annotator.project.workers.jobs import save_model_apart
from annotator.report.sizes import roomy_size
from annotator.ui.dialogs.files.export_form import ExportForm
from annotator.ui.dialogs.files.figure_form import FigureForm
from annotator.ui.dialogs.files.overwriting import ask_where, write_asking
from annotator.ui.state import Document, LiveEstimates, LiveQuality, Notices, Processes, Selection
from annotator.ui.widgets.basic import ask_which
from annotator.ui.widgets.waiting import run_waiting, wait_for, wait_for_estimates

MODEL_KINDS = "Model, to apply or to start from (*.model);;ONNX graph, for other programs (*.onnx)"
BESIDE = "Beside the photos"


def await_estimates(parent: QWidget, estimates: LiveEstimates, what: SheetKind) -> None:
    """Wait for a complete fit of the newest answers. Raises if the model fails."""
    wait_for_estimates(parent, lambda: estimates.up_to_date(what) or estimates.failure(what))
    if not estimates.up_to_date(what):
        raise AnnotatorError(f"Not done. {estimates.failure(what)}")


@dataclass(eq=False)
class Exporting:
    """Writes exports, saved models and plots, from the form to the file."""

    parent: QWidget
    document: Document
    estimates: LiveEstimates
    processes: Processes
    selection: Selection
    notices: Notices
    quality: LiveQuality

    def export(self) -> None:
        """Ask what to write and where, and write it."""
        form = ExportForm(
            self.parent,
            self.document,
            self.estimates,
            self.processes,
            self.selection,
            self.quality.now,
        )
        if not form.exec():
            return
        options = form.options()
        kind = form.kind
        if kind.writer.sheets == "tags" and (folder := self._pictures_folder()):
            question = f"Write a file beside each photo in {folder}?"
            if not (place := ask_which(self.parent, question, BESIDE, "Somewhere else…")):
                return
            if place == BESIDE:
                self.export_to(folder, options)
                return
        sheet = options.sheets(self.document.labels, kind.writer)[0]
        contents = "fields" if sheet.has_items and options.fields else sheet
        name = f"{self.document.project.path.stem}-{contents}-{options.values}{kind.suffix}"
        start = Path(self.document.last_folder, kind.writer.file_name or name)
        if path := ask_where(self.parent, "Export", start, f"{kind.caption} (*{kind.suffix})"):
            self.export_to(path, options)

    def _pictures_folder(self) -> Path | None:
        """The one that holds all the pictures, perhaps in sub-folders."""
        project = self.document.project
        folders = {project.image_path(row).parent for row in project.labels.images.live().tolist()}
        try:
            return Path(os.path.commonpath([own.resolve() for own in folders]))
        except ValueError:
            # There are none, or they lie on several drives.
            return None

    def export_to(self, path: Path, options: ExportOptions) -> None:
        if options.values != "answers":
            for what in export_sheets(self.document.labels, path, options):
                await_estimates(self.parent, self.estimates, what)

        def write(overwrite: bool) -> ExportResult:
            chosen = replace(options, overwrite=overwrite or options.overwrite)
            return self.document.project.export(path, chosen, self.estimates.by_sheet)

        exported = write_asking(self.parent, path, write)
        self.document.last_folder = str(path.parent)
        self.notices.announce(
            f"Exported {path.name}: {exported.summary}. {exported.proven}".strip(),
            exported.warnings,
            ("Open it", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.resolve()))),
        )

    def save_model(self) -> None:
        """Ask where to save what the project has learnt, and save it."""
        start = Path(self.document.last_folder, f"{self.document.project.path.stem}.model")
        if not (path := ask_where(self.parent, "Save model", start, MODEL_KINDS)):
            return
        wait_for(
            self.parent,
            "Waiting until every picture is analysed…",
            lambda: not self.processes.progress.stage or "analysis" in self.processes.failures,
        )
        work = partial(save_model_apart, self.document.project.path, path)
        summary, warnings = write_asking(self.parent, path, work)
        self.document.last_folder = str(path.parent)
        use = " To label new pictures, open them and choose File ▸ Use a saved model."
        said = f"Saved {path.name}: {summary}.{use if path.suffix == '.model' else ''}"
        self.notices.announce(said, warnings)

    def save_plot(self, name: str, numbers: Any) -> None:
        """Ask how and where to save a plot, given its `numbers` as `report.figures` takes them."""
        form = FigureForm(self.parent, roomy_size(numbers))
        if not form.exec():
            return
        suffix = form.kind.currentData()
        start = Path(self.document.last_folder, name.lower() + suffix)
        kind = f"{form.kind.currentText()} (*{suffix})"
        if path := ask_where(self.parent, "Save the plot", start, kind, confirm=True):
            self.save_plot_to(path, numbers, form.centimetres())

    def save_plot_to(self, path: Path, numbers: Any, centimetres: tuple[float, float]) -> None:
        def write() -> None:
            from annotator.report.figures import save_plot

            # The dialog has asked about replacing.
            with self.document.project.targets(overwrite=True) as targets:
                targets.check(path)
            save_plot(path, numbers, centimetres)

        run_waiting(self.parent, f"Writing {path.name}…", write)
        self.notices.announce(f"Wrote {path}.")
