"""Explains cells, filters, compares with a reference, and writes reports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QFileDialog,
    QWidget,
)

from annotator.labels.kinds import SheetKind
from annotator.project import ImportOptions
from annotator.report.guidelines import write_guidelines
from annotator.ui.controllers.exporting import await_estimates
from annotator.ui.controllers.importing import ANNOTATIONS
from annotator.ui.dialogs.files.overwriting import save_dialog, write_asking
from annotator.ui.dialogs.filter_form import FilterForm
from annotator.ui.dialogs.outlook_dialog import OutlookDialog
from annotator.ui.dialogs.why import WhyDialog
from annotator.ui.panels.tag_panel import TagList
from annotator.ui.state import (
    Document,
    LiveEstimates,
    Notices,
    Pictures,
    Processes,
    Selection,
    Summaries,
)
from annotator.ui.widgets.basic import (
    SheetChoice,
    choice,
    inform,
)
from annotator.ui.widgets.forms import Form, FormRows
from annotator.ui.widgets.waiting import run_waiting


class Inspecting:
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        estimates: LiveEstimates,
        processes: Processes,
        summaries: Summaries,
        selection: Selection,
        pictures: Pictures,
        notices: Notices,
        tags: TagList,
    ) -> None:
        self._parent = parent
        self._document = document
        self._estimates = estimates
        self._processes = processes
        self._summaries = summaries
        self._selection = selection
        self._pictures = pictures
        self._notices = notices
        self._tags = tags
        self._project = document.project
        self._folder = str(self._project.path.parent)

    def why(self) -> None:
        """Open the dialog that explains the cell in focus."""
        what, rows, columns = self._tags.cells_in_focus()
        if len(rows) and len(columns):
            selection = self._selection
            key = selection.fields.current if what.has_items else int(columns[0])
            WhyDialog(
                self._parent,
                self._document,
                self._estimates,
                self._pictures,
                what,
                selection.current_row(what),
                key,
            ).open()

    def outlook(self, aim: float, answer_through: Callable[[int], object]) -> None:
        OutlookDialog(
            self._parent, self._document, self._estimates, self._summaries, aim, answer_through
        ).open()

    def filter(self) -> None:
        """Ask for the filter's further conditions, and apply them."""
        form = FilterForm(self._parent, self._document.labels, self._selection.filter)
        if form.exec():
            self._selection.set_filter(form.filter())

    def evaluate(self) -> None:
        """Ask for a reference file, and compare the project with it."""
        path, _ = QFileDialog.getOpenFileName(
            self._parent, "The reference", self._folder, ANNOTATIONS
        )
        if not path:
            return
        what = SheetChoice("Which matrix")
        absent = choice(
            "What its unsaid cells mean", {"open": "Unknown: leave them out", "no": "No"}
        )
        fields: FormRows = {"Matrix": what, "Cells it does not mention": absent}
        note = "The project is not changed."
        form = Form(self._parent, "Compare with a reference", "Compare", fields, note)
        if form.exec():
            self.evaluate_with(Path(path), what.chosen, absent.currentData() == "no")

    def evaluate_with(self, path: Path, what: SheetKind, absent_is_no: bool) -> None:
        """Compare the project with the reference at `path`, and show the result."""
        await_estimates(self._parent, self._estimates, self._processes, what)
        options = ImportOptions(absent_is_no=absent_is_no)
        work = partial(self._project.evaluate, path, what, options, self._estimates[what])
        inform(self._parent, "\n".join(run_waiting(self._parent, "Comparing…", work).lines()))

    def report(self) -> None:
        """Ask where to write the HTML report, and write it."""
        start = self._project.path.with_suffix(".html")
        dialog = save_dialog(self._parent, "Write a report", start, "Web page (*.html)")
        if dialog.exec():
            self.report_to(Path(dialog.selectedFiles()[0]))

    def report_to(self, path: Path) -> None:
        def write(overwrite: bool) -> None:
            from annotator.report.page import write_report

            write_report(path, self._project, self._estimates.by_sheet, overwrite)

        for what in SheetKind:
            await_estimates(self._parent, self._estimates, self._processes, what)
        write_asking(self._parent, path, write)
        self._notices.announce(f"Wrote {path}.")

    def guidelines(self) -> None:
        """Ask where to write the guidelines as a page to print, and write it."""
        start = self._project.path.with_name(f"{self._project.path.stem}-guidelines.html")
        dialog = save_dialog(self._parent, "Write the guidelines", start, "Web page (*.html)")
        if dialog.exec():
            self.guidelines_to(Path(dialog.selectedFiles()[0]))

    def guidelines_to(self, path: Path) -> None:
        write_asking(self._parent, path, partial(write_guidelines, path, self._project))
        self._notices.announce(f"Wrote {path}. Print it from a browser.")
