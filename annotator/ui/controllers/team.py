"""What the Team menu does."""

from dataclasses import dataclass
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


@dataclass(eq=False)
class Team:
    """Runs the Team menu's actions: signing, splitting, merging and measuring agreement."""

    parent: QWidget
    document: Document
    notices: Notices
    disputes: QWidget
    """`disputes` is the list to bring forward after a merge that leaves disagreements."""

    def sign(self) -> None:
        """Ask for the name under which the user's answers are kept."""
        name = line_edit("Your name")
        name.setText(self.document.project.author)
        note = "Your answers in this project are kept under this name from now on."
        form = Form(self.parent, "Your name", "Sign", {"Name": name}, note)
        if form.exec() and name.text().strip():
            self.document.project.sign_as(name.text().strip())

    def split(self) -> None:
        """Ask who takes part, and write a project for each person."""
        people = line_edit("ann, bob", "Their names, with commas between")
        overlap = described(
            QSpinBox(maximum=100, value=10, suffix=" % of the images"),
            "These go to two people each",
        )
        fields: FormRows = {"People": people, "Overlap": overlap}
        note = "Each gets a project beside this one. The overlap measures agreement."
        form = Form(self.parent, "Split among people", "Split", fields, note)
        if form.exec():
            work = partial(
                self.document.project.split,
                self.document.project.path.parent,
                typed_names(people.text()),
                overlap.value() / 100,
            )
            parts = run_waiting(self.parent, "Splitting…", work)
            written = (f"{path.name} ({counted(n, 'item')})" for path, n in parts.items())
            self.notices.announce(f"Wrote {', '.join(written)}.")

    def merge(self) -> None:
        """Ask for other projects, and merge them into this one."""
        folder = str(self.document.project.path.parent)
        kind = f"Projects (*{SUFFIX})"
        if paths := QFileDialog.getOpenFileNames(self.parent, "Merge projects", folder, kind)[0]:
            self.merge_in(list(map(Path, paths)))

    def merge_in(self, paths: list[Path]) -> None:
        edit, notes = run_waiting(
            self.parent, "Merging…", partial(self.document.project.plan_merge, paths)
        )
        if edit.empty or self.document.commit(edit):
            done = "Nothing new to merge." if edit.empty else "Merged. Undo takes it back."
            if notes:
                # A notice has room for a few lines only.
                text = "\n".join([done, *notes])
                self.notices.warn(
                    text, ("Read all", partial(inform, self.parent, text.replace("\n", "\n\n")))
                )
            else:
                self.notices.announce(done)
            if any("disagree" in note for note in notes):
                bring_forward(self.disputes)

    def agreement(self) -> None:
        """Show how well people agree on the cells that more than one has answered."""
        labels = self.document.labels
        tables = run_waiting(
            self.parent,
            "Counting…",
            lambda: [t for what in SheetKind for t in agreement_tables(labels, what)],
        )
        if not tables:
            inform(
                self.parent,
                "No cell has been answered by two people. Split with an overlap, and merge.",
            )
            return
        pairs = (
            row(*map(text_table, tables[start : start + 2])) for start in range(0, len(tables), 2)
        )
        dialog = InfoDialog(self.parent, "Agreement", *pairs)
        dialog.resize(900, 460)
        dialog.open()
