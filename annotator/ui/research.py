"""What the Inspect and Team menus do."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLayout,
    QSpinBox,
    QWidget,
)

from annotator.labels.agreement import agreement_tables
from annotator.labels.answers import WHATS, What
from annotator.labels.errors import counted
from annotator.project import SUFFIX, ImportOptions
from annotator.ui.filter_form import FilterForm
from annotator.ui.forms import Form
from annotator.ui.threads import run_waiting
from annotator.ui.transfer import ENDINGS
from annotator.ui.why import Why
from annotator.ui.widgets import (
    choice,
    column,
    described,
    inform,
    line_edit,
    row,
    text_table,
    typed_names,
)

if TYPE_CHECKING:
    from annotator.ui.window import Window


class Research:
    def __init__(self, window: "Window") -> None:
        self._window, self._space, self._project = window, window.space, window.space.project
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
        kinds = f"Annotation files ({ENDINGS});;All files (*)"
        if not (
            path := QFileDialog.getOpenFileName(self._window, "The reference", self._folder, kinds)[
                0
            ]
        ):
            return
        what = choice("Which matrix", {"attributes": "Attributes", "tags": "Tags"})
        absent = choice(
            "What its unsaid cells mean", {"open": "Unknown: leave them out", "no": "No"}
        )
        fields: dict[str, QWidget | QLayout] = {"Matrix": what, "Cells it does not mention": absent}
        if Form(
            self._window,
            "Compare with a reference",
            "Compare",
            fields,
            "The project is not changed.",
        ).exec():
            self.evaluate_with(Path(path), what.currentData(), absent.currentData() == "no")

    def evaluate_with(self, path: Path, what: What, absent_is_no: bool) -> None:
        if self._window.transfer.wait_for_estimates(what):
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

        if all(map(self._window.transfer.wait_for_estimates, WHATS)):
            run_waiting(self._window, f"Writing {path.name}…", write)
            self._window.notify(f"Wrote {path}.")

    def sign(self) -> None:
        name, given = QInputDialog.getText(
            self._window, "Your name", "Sign answers in this project as", text=self._project.author
        )
        if given and name.strip():
            self._project.sign_as(name.strip())

    def split(self) -> None:
        people = line_edit("ann, bob", "Their names, with commas between")
        overlap = described(
            QSpinBox(maximum=100, value=10, suffix=" % of the images"),
            "These go to two people each",
        )
        fields: dict[str, QWidget | QLayout] = {"People": people, "Overlap": overlap}
        note = "Each gets a project beside this one. The overlap measures agreement."
        if Form(self._window, "Split among people", "Split", fields, note).exec():
            work = partial(
                self._project.split,
                self._project.path.parent,
                typed_names(people.text()),
                overlap.value() / 100,
            )
            parts = run_waiting(self._window, "Splitting…", work)
            self._window.notify(
                "Wrote "
                + ", ".join(f"{p.name} ({counted(n, 'item')})" for p, n in parts.items())
                + "."
            )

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
            self._window.notify(
                "\n".join(
                    [
                        "Nothing new to merge." if edit.empty else "Merged. Undo takes it back.",
                        *notes,
                    ]
                )
            )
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
        dialog, close = (
            QDialog(self._window),
            QDialogButtonBox(QDialogButtonBox.StandardButton.Close),
        )
        dialog.setWindowTitle("Agreement")
        close.rejected.connect(dialog.reject)
        pairs = (
            row(*map(text_table, tables[start : start + 2])) for start in range(0, len(tables), 2)
        )
        dialog.setLayout(column(*pairs, close, margin=12))
        dialog.resize(900, 460)
        dialog.open()
