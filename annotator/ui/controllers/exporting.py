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
from annotator.ui.state.tally import Tally
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.waiting import wait_for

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
        sheet = options.sheets(workspace.labels, kind.writer)[0]
        contents = "fields" if sheet.has_items and options.fields else sheet
        name = f"{workspace.project.path.stem}-{contents}-{options.values}{kind.suffix}"
        start = Path(workspace.last_folder, kind.writer.file_name or name)
        dialog = save_dialog(self._parent, "Export", start, f"{kind.caption} (*{kind.suffix})")
        dialog.setDefaultSuffix(kind.suffix)
        if dialog.exec():
            self.export_to(Path(dialog.selectedFiles()[0]), options)

    def export_to(self, path: Path, options: ExportOptions) -> None:
        workspace = self._workspace
        for what in (
            export_sheets(workspace.labels, path, options) if options.values != "answers" else ()
        ):
            await_estimates(self._parent, workspace, what)

        def write(overwrite: bool) -> ExportResult:
            chosen = replace(options, overwrite=overwrite or options.overwrite)
            return workspace.project.export(path, chosen, workspace.estimates)

        exported = write_asking(self._parent, path, write)
        workspace.last_folder = str(path.parent)
        workspace.notices.announce(f"Exported {path.name}: {exported.summary}.", exported.warnings)

    def save_model(self) -> None:
        """Ask where to save what the project has learnt, and save it."""
        workspace = self._workspace
        start = Path(workspace.last_folder, f"{workspace.project.path.stem}.model")
        dialog = save_dialog(self._parent, "Save model", start, ";;".join(MODEL_KINDS))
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
        summary, warnings = write_asking(self._parent, path, work)
        workspace.last_folder = str(path.parent)
        use = " To label new pictures, open them and choose File ▸ Use a saved model."
        said = f"Saved {path.name}: {summary}.{use if path.suffix == '.model' else ''}"
        workspace.notices.announce(said, warnings)
