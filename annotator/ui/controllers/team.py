"""What the Team menu does."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QSpinBox, QWidget

from annotator.common.wording import counted
from annotator.labels.kinds import SheetKind
from annotator.labels.merge.agreement import agreement_tables
from annotator.project import SUFFIX
from annotator.ui.state import Document, Notices
from annotator.ui.widgets.basic import described, inform, line_edit, row, text_table, typed_names
from annotator.ui.widgets.docks import bring_forward
from annotator.ui.widgets.forms import Form, FormRows, InfoDialog
from annotator.ui.widgets.waiting import run_waiting


class Team:
    """Runs the Team menu's actions: signing, splitting, merging and measuring agreement."""

    def __init__(
        self, parent: QWidget, document: Document, notices: Notices, disputes: QWidget
    ) -> None:
        """`disputes` is the list to bring forward after a merge that leaves disagreements."""
        self._parent = parent
        self._document = document
        self._notices = notices
        self._disputes = disputes
        self._project = document.project
        self._folder = str(self._project.path.parent)

    def sign(self) -> None:
        """Ask for the name under which the user's answers are kept."""
        name = line_edit("Your name")
        name.setText(self._project.author)
        note = "Your answers in this project are kept under this name from now on."
        form = Form(self._parent, "Your name", "Sign", {"Name": name}, note)
        if form.exec() and name.text().strip():
            self._project.sign_as(name.text().strip())

    def split(self) -> None:
        """Ask who takes part, and write a project for each person."""
        people = line_edit("ann, bob", "Their names, with commas between")
        overlap = described(
            QSpinBox(maximum=100, value=10, suffix=" % of the images"),
            "These go to two people each",
        )
        fields: FormRows = {"People": people, "Overlap": overlap}
        note = "Each gets a project beside this one. The overlap measures agreement."
        form = Form(self._parent, "Split among people", "Split", fields, note)
        if form.exec():
            work = partial(
                self._project.split,
                self._project.path.parent,
                typed_names(people.text()),
                overlap.value() / 100,
            )
            parts = run_waiting(self._parent, "Splitting…", work)
            written = (f"{path.name} ({counted(n, 'item')})" for path, n in parts.items())
            self._notices.announce(f"Wrote {', '.join(written)}.")

    def merge(self) -> None:
        """Ask for other projects, and merge them into this one."""
        if paths := QFileDialog.getOpenFileNames(
            self._parent, "Merge projects", self._folder, f"Projects (*{SUFFIX})"
        )[0]:
            self.merge_in(list(map(Path, paths)))

    def merge_in(self, paths: list[Path]) -> None:
        edit, notes = run_waiting(
            self._parent, "Merging…", partial(self._project.plan_merge, paths)
        )
        if edit.empty or self._document.commit(edit):
            done = "Nothing new to merge." if edit.empty else "Merged. Undo takes it back."
            self._notices.announce(done, notes)
            if any("disagree" in note for note in notes):
                bring_forward(self._disputes)

    def agreement(self) -> None:
        """Show how well people agree on the cells that more than one has answered."""
        labels = self._document.labels
        tables = run_waiting(
            self._parent,
            "Counting…",
            lambda: [t for what in SheetKind for t in agreement_tables(labels, what)],
        )
        if not tables:
            inform(
                self._parent,
                "No cell has been answered by two people. Split with an overlap, and merge.",
            )
            return
        pairs = (
            row(*map(text_table, tables[start : start + 2])) for start in range(0, len(tables), 2)
        )
        dialog = InfoDialog(self._parent, "Agreement", *pairs)
        dialog.resize(900, 460)
        dialog.open()
