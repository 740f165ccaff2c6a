"""What the Inspect and Team menus do."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import (
    QFileDialog,
    QSpinBox,
)

from annotator.labels.agreement import agreement_tables
from annotator.labels.answers import WHATS
from annotator.labels.errors import counted
from annotator.labels.records import What
from annotator.project import SUFFIX, ImportOptions
from annotator.ui.dialogs.filter_form import FilterForm
from annotator.ui.dialogs.forms import Display, Fields, Form
from annotator.ui.dialogs.why import Why
from annotator.ui.transfer import ANNOTATIONS
from annotator.ui.waiting import run_waiting
from annotator.ui.widgets import (
    choice,
    described,
    inform,
    line_edit,
    row,
    sheet_choice,
    text_table,
    typed_names,
)

if TYPE_CHECKING:
    from annotator.ui.window import Window


class Research:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._space = window.space
        self._project = window.space.project
        self._folder = str(self._project.path.parent)

    def why(self) -> None:
        what, rows, columns = self._window.commands.target()
        if len(rows) and len(columns):
            selection = self._space.selection
            cell = (
                (rows[0], columns[0])
                if what == "tags"
                else (selection.items.current, selection.attributes.current)
            )
            Why(self._window, self._space, what, *map(int, cell)).open()

    def filter(self) -> None:
        form = FilterForm(self._window, self._space.labels, self._space.selection.filter)
        if form.exec():
            self._space.selection.set_filter(form.filter())

    def evaluate(self) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self._window, "The reference", self._folder, ANNOTATIONS
        )
        if not path:
            return
        what = sheet_choice("Which matrix")
        absent = choice(
            "What its unsaid cells mean", {"open": "Unknown: leave them out", "no": "No"}
        )
        fields: Fields = {"Matrix": what, "Cells it does not mention": absent}
        note = "The project is not changed."
        form = Form(self._window, "Compare with a reference", "Compare", fields, note)
        if form.exec():
            self.evaluate_with(Path(path), what.currentData(), absent.currentData() == "no")

    def evaluate_with(self, path: Path, what: What, absent_is_no: bool) -> None:
        self._window.transfer.await_estimates(what)
        options = ImportOptions(absent_is_no=absent_is_no)
        work = partial(self._project.evaluate, path, what, options, self._space.estimates[what])
        inform(self._window, "\n".join(run_waiting(self._window, "Comparing…", work).lines()))

    def report(self) -> None:
        start = str(self._project.path.with_suffix(".html"))
        if path := QFileDialog.getSaveFileName(
            self._window, "Write a report", start, "Web page (*.html)"
        )[0]:
            self.report_to(Path(path))

    def report_to(self, path: Path) -> None:
        def write() -> None:
            from annotator.report.page import write_report

            write_report(path, self._project, self._space.estimates)

        for what in WHATS:
            self._window.transfer.await_estimates(what)
        run_waiting(self._window, f"Writing {path.name}…", write)
        self._window.announce(f"Wrote {path}.")

    def sign(self) -> None:
        name = line_edit("Your name")
        name.setText(self._project.author)
        note = "Your answers in this project are kept under this name from now on."
        form = Form(self._window, "Your name", "Sign", {"Name": name}, note)
        if form.exec() and name.text().strip():
            self._project.sign_as(name.text().strip())

    def split(self) -> None:
        people = line_edit("ann, bob", "Their names, with commas between")
        overlap = described(
            QSpinBox(maximum=100, value=10, suffix=" % of the images"),
            "These go to two people each",
        )
        fields: Fields = {"People": people, "Overlap": overlap}
        note = "Each gets a project beside this one. The overlap measures agreement."
        form = Form(self._window, "Split among people", "Split", fields, note)
        if form.exec():
            work = partial(
                self._project.split,
                self._project.path.parent,
                typed_names(people.text()),
                overlap.value() / 100,
            )
            parts = run_waiting(self._window, "Splitting…", work)
            written = (f"{path.name} ({counted(n, 'item')})" for path, n in parts.items())
            self._window.announce(f"Wrote {', '.join(written)}.")

    def merge(self) -> None:
        if paths := QFileDialog.getOpenFileNames(
            self._window, "Merge projects", self._folder, f"Projects (*{SUFFIX})"
        )[0]:
            self.merge_in(list(map(Path, paths)))

    def merge_in(self, paths: list[Path]) -> None:
        edit, notes = run_waiting(
            self._window, "Merging…", partial(self._project.plan_merge, paths)
        )
        if edit.empty or self._space.commit(edit):
            done = "Nothing new to merge." if edit.empty else "Merged. Undo takes it back."
            self._window.announce(done, notes)
            if any("disagree" in note for note in notes):
                self._window.commands.focus(self._window.disputes.tiles)

    def agreement(self) -> None:
        labels = self._space.labels
        tables = run_waiting(
            self._window,
            "Counting…",
            lambda: [t for what in WHATS for t in agreement_tables(labels, what)],
        )
        if not tables:
            inform(
                self._window,
                "No cell has been answered by two people. Split with an overlap, and merge.",
            )
            return
        pairs = (
            row(*map(text_table, tables[start : start + 2])) for start in range(0, len(tables), 2)
        )
        dialog = Display(self._window, "Agreement", *pairs)
        dialog.resize(900, 460)
        dialog.open()
