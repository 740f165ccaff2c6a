"""Explains cells, filters, compares with a reference, and writes reports."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from annotator.labels.kinds import SheetKind
from annotator.project import ImportOptions
from annotator.report.guidelines import write_guidelines
from annotator.ui.controllers.exporting import await_estimates
from annotator.ui.controllers.importing import ANNOTATIONS
from annotator.ui.dialogs.files.overwriting import ask_where, write_asking
from annotator.ui.dialogs.filter_form import FilterForm
from annotator.ui.dialogs.why import WhyDialog
from annotator.ui.panels.tag_panel import TagList
from annotator.ui.state import Document, LiveEstimates, Notices, Pictures, Selection
from annotator.ui.widgets.basic import SheetChoice, choice, inform
from annotator.ui.widgets.forms import Form, FormRows
from annotator.ui.widgets.waiting import run_waiting

WEB_PAGE = "Web page (*.html)"


@dataclass(eq=False)
class Inspecting:
    parent: QWidget
    document: Document
    estimates: LiveEstimates
    selection: Selection
    pictures: Pictures
    notices: Notices
    tags: TagList

    def why(self) -> None:
        """Open the dialog that explains the cell in focus."""
        what, rows, columns = self.tags.cells_in_focus()
        if len(rows) and len(columns):
            row = self.selection.current_row(what)
            key = self.selection.fields.current if what.has_items else int(columns[0])
            WhyDialog(
                self.parent, self.document, self.estimates, self.pictures, what, row, key
            ).open()

    def filter(self) -> None:
        """Ask for the filter's further conditions, and apply them."""
        form = FilterForm(self.parent, self.document.labels, self.selection.filter)
        if form.exec():
            self.selection.set_filter(form.filter())

    def evaluate(self) -> None:
        """Ask for a reference file, and compare the project with it."""
        folder = str(self.document.project.path.parent)
        path, _ = QFileDialog.getOpenFileName(self.parent, "The reference", folder, ANNOTATIONS)
        if not path:
            return
        sheet = SheetChoice("Which matrix")
        absent = choice(
            "What its unsaid cells mean", {"open": "Unknown: leave them out", "no": "No"}
        )
        fields: FormRows = {"Matrix": sheet, "Cells it does not mention": absent}
        note = "The project is not changed."
        form = Form(self.parent, "Compare with a reference", "Compare", fields, note)
        if not form.exec():
            return
        what = sheet.chosen
        await_estimates(self.parent, self.estimates, what)
        options = ImportOptions(absent_is_no=absent.currentData() == "no")
        project = self.document.project
        work = partial(project.evaluate, Path(path), what, options, self.estimates[what])
        inform(self.parent, "\n".join(run_waiting(self.parent, "Comparing…", work).lines()))

    def report(self) -> None:
        """Ask where to write the HTML report, and write it."""
        start = self.document.project.path.with_suffix(".html")
        if not (path := ask_where(self.parent, "Write a report", start, WEB_PAGE)):
            return

        def write(overwrite: bool) -> None:
            from annotator.report.page import write_report

            write_report(path, self.document.project, self.estimates.by_sheet, overwrite)

        for what in SheetKind:
            await_estimates(self.parent, self.estimates, what)
        write_asking(self.parent, path, write)
        self.notices.announce(f"Wrote {path}.")

    def guidelines(self) -> None:
        """Ask where to write the guidelines as a page to print, and write it."""
        project = self.document.project.path
        start = project.with_name(f"{project.stem}-guidelines.html")
        if path := ask_where(self.parent, "Write the guidelines", start, WEB_PAGE):
            self.guidelines_to(path)

    def guidelines_to(self, path: Path) -> None:
        write_asking(self.parent, path, partial(write_guidelines, path, self.document.project))
        self.notices.announce(f"Wrote {path}. Print it from a browser.")
