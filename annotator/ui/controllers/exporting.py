"""Exporting, as the window does it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import SheetKind
from annotator.project import ExportOptions
from annotator.project.file_kinds import ExportResult, export_sheets
from annotator.project.jobs import save_model_apart
from annotator.ui.dialogs.files.export_form import ExportForm
from annotator.ui.dialogs.files.overwriting import save_dialog, write_asking
from annotator.ui.state import Document, LiveEstimates, Notices, Processes, Selection
from annotator.ui.state.tally import Tally
from annotator.ui.widgets.waiting import wait_for

MODEL_KINDS = {
    "Model, to apply or to start from (*.model)": "model",
    "ONNX graph, for other programs (*.onnx)": "onnx",
}


def await_estimates(
    parent: QWidget, estimates: LiveEstimates, processes: Processes, what: SheetKind
) -> None:
    """Wait for a complete fit of the newest answers. Raises if the model fails."""
    wait_for(
        parent,
        "Bringing the estimates up to date…",
        lambda: estimates.up_to_date(what) or what in processes.failures,
    )
    if not estimates.up_to_date(what):
        raise AnnotatorError(f"Not done. {processes.failures[what]}")


class Exporting(QObject):
    """Runs an export, from the form to the written file."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        estimates: LiveEstimates,
        processes: Processes,
        selection: Selection,
        notices: Notices,
        tally: Tally,
    ) -> None:
        super().__init__(parent)
        self._parent = parent
        self._document = document
        self._estimates = estimates
        self._processes = processes
        self._selection = selection
        self._notices = notices
        self._tally = tally

    def export(self) -> None:
        """Ask what to write and where, and write it."""
        form = ExportForm(
            self._parent,
            self._document,
            self._estimates,
            self._processes,
            self._selection,
            self._tally.totals,
        )
        if not form.exec():
            return
        options = form.options()
        kind = form.kind
        sheet = options.sheets(self._document.labels, kind.writer)[0]
        contents = "fields" if sheet.has_items and options.fields else sheet
        name = f"{self._document.project.path.stem}-{contents}-{options.values}{kind.suffix}"
        start = Path(self._document.last_folder, kind.writer.file_name or name)
        dialog = save_dialog(self._parent, "Export", start, f"{kind.caption} (*{kind.suffix})")
        dialog.setDefaultSuffix(kind.suffix)
        if dialog.exec():
            self.export_to(Path(dialog.selectedFiles()[0]), options)

    def export_to(self, path: Path, options: ExportOptions) -> None:
        for what in (
            export_sheets(self._document.labels, path, options)
            if options.values != "answers"
            else ()
        ):
            await_estimates(self._parent, self._estimates, self._processes, what)

        def write(overwrite: bool) -> ExportResult:
            chosen = replace(options, overwrite=overwrite or options.overwrite)
            return self._document.project.export(path, chosen, self._estimates.by_sheet)

        exported = write_asking(self._parent, path, write)
        self._document.last_folder = str(path.parent)
        self._notices.announce(f"Exported {path.name}: {exported.summary}.", exported.warnings)

    def save_model(self) -> None:
        """Ask where to save what the project has learnt, and save it."""
        start = Path(self._document.last_folder, f"{self._document.project.path.stem}.model")
        dialog = save_dialog(self._parent, "Save model", start, ";;".join(MODEL_KINDS))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(MODEL_KINDS[kind]))
        if dialog.exec():
            self.save_model_to(Path(dialog.selectedFiles()[0]))

    def save_model_to(self, path: Path) -> None:
        wait_for(
            self._parent,
            "Waiting until every picture is analysed…",
            lambda: not self._processes.progress.stage or "analysis" in self._processes.failures,
        )
        work = partial(save_model_apart, self._document.project.path, path)
        summary, warnings = write_asking(self._parent, path, work)
        self._document.last_folder = str(path.parent)
        use = " To label new pictures, open them and choose File ▸ Use a saved model."
        said = f"Saved {path.name}: {summary}.{use if path.suffix == '.model' else ''}"
        self._notices.announce(said, warnings)
