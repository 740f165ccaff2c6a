"""Exporting, as the window does it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import SheetKind
from annotator.project import ExportOptions, OverwritesSource
from annotator.project.jobs import save_model_apart
from annotator.ui.dialogs.files.export_form import ExportForm
from annotator.ui.state.tally import Tally
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import agree
from annotator.ui.widgets.waiting import run_waiting, wait_for

MODEL_KINDS = {
    "Model, to apply or to start from (*.model)": "model",
    "ONNX graph, for other programs (*.onnx)": "onnx",
}


def await_estimates(parent: QWidget, workspace: Workspace, what: SheetKind) -> None:
    """Wait for a complete fit of the newest answers. Raises if the model fails."""
    wait_for(
        parent,
        "Bringing the estimates up to date…",
        lambda: workspace.up_to_date(what) or what in workspace.failures,
    )
    if not workspace.up_to_date(what):
        raise AnnotatorError(f"Not done. {workspace.failures[what]}")


class Exporting(QObject):
    """Runs an export, from the form to the written file."""

    def __init__(self, parent: QWidget, workspace: Workspace, tally: Tally) -> None:
        super().__init__(parent)
        self._parent = parent
        self._workspace = workspace
        self._tally = tally

    def export(self) -> None:
        """Ask what to write and where, and write it."""
        workspace = self._workspace
        form = ExportForm(self._parent, workspace, self._tally.totals)
        if not form.exec():
            return
        options = form.options()
        kind = form.kind
        contents = "fields" if options.fields else options.what
        name = f"{workspace.project.path.stem}-{contents}-{options.values}{kind.suffix}"
        shown = f"{kind.caption} (*{kind.suffix})"
        dialog = QFileDialog(self._parent, "Export", workspace.last_folder, shown)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(kind.suffix)
        dialog.selectFile(kind.file_name or name)
        if dialog.exec():
            self.export_to(Path(dialog.selectedFiles()[0]), options)

    def export_to(self, path: Path, options: ExportOptions) -> None:
        workspace = self._workspace
        if options.values != "answers":
            await_estimates(self._parent, workspace, options.what)
        work = partial(workspace.project.export, path, options, workspace.estimates[options.what])
        try:
            exported = run_waiting(self._parent, f"Writing {path.name}…", work)
        except OverwritesSource:
            if agree(self._parent, f"The project was imported from {path.name}.", "Overwrite it"):
                self.export_to(path, replace(options, overwrite=True))
            return
        workspace.last_folder = str(path.parent)
        workspace.notices.announce(f"Exported {path.name}: {exported.summary}.", exported.warnings)

    def save_model(self) -> None:
        """Ask where to save what the project has learnt, and save it."""
        workspace = self._workspace
        dialog = QFileDialog(
            self._parent, "Save model", workspace.last_folder, ";;".join(MODEL_KINDS)
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("model")
        dialog.selectFile(f"{workspace.project.path.stem}.model")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(MODEL_KINDS[kind]))
        if dialog.exec():
            self.save_model_to(Path(dialog.selectedFiles()[0]))

    def save_model_to(self, path: Path) -> None:
        workspace = self._workspace
        wait_for(
            self._parent,
            "Waiting until every picture is analysed…",
            lambda: not workspace.progress.stage or "analysis" in workspace.failures,
        )
        work = partial(save_model_apart, workspace.project.path, path)
        summary, warnings = run_waiting(self._parent, f"Saving {path.name}…", work)
        workspace.last_folder = str(path.parent)
        use = " To label new pictures, open them and choose File ▸ Use a saved model."
        said = f"Saved {path.name}: {summary}.{use if path.suffix == '.model' else ''}"
        workspace.notices.announce(said, warnings)
