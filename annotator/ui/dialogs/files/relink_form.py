"""Finds images that were moved or renamed."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from annotator.common.errors import AnnotatorError
from annotator.project import OpenProject
from annotator.project.file_kinds import FoundImages
from annotator.ui.widgets.basic import button, described, line_edit, row
from annotator.ui.widgets.forms import Form, FormRows
from annotator.ui.widgets.waiting import run_waiting


class RelinkForm(Form):
    """Searches a folder for the project's moved images, and shows what it found."""

    def __init__(self, parent: QWidget, project: OpenProject) -> None:
        self._project = project
        self.found = FoundImages()
        self.folder = line_edit("Folder to search, with its sub-folders")
        self.folder.setText(str(project.path.parent))
        self.different = described(
            QCheckBox("Also take files of the same name whose content differs"),
            "Only if you know that they are the same pictures, edited or saved again",
        )
        browse = button("Browse…", "Choose the folder", self._browse)
        fields: FormRows = {
            "Look in": row(
                (self.folder, 1), browse, button("Search", "Search the folder", self.search)
            ),
            "": self.different,
        }
        super().__init__(parent, "Find moved images", "Use these files", fields, "")
        self.note.setMinimumHeight(7 * self.fontMetrics().lineSpacing())
        self.setMinimumWidth(640)
        self.folder.textEdited.connect(lambda: self._show(FoundImages(), ""))
        self._show(FoundImages(), "Files are recognised by their content, so new names do no harm.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The first Enter searches, and the second takes what was found."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.verb.isEnabled():
            self.search()
        else:
            super().keyPressEvent(event)

    def search(self) -> None:
        work = partial(self._project.find_images, Path(self.folder.text()).expanduser())
        try:
            found = run_waiting(self, "Looking for images…", work)
            self._show(found, "\n".join(found.lines(self._project.labels)))
        except AnnotatorError as error:
            self._show(FoundImages(), str(error))

    def _show(self, found: FoundImages, text: str) -> None:
        self.found = found
        self.note.setText(text)
        self.different.setEnabled(bool(found.different))
        self.verb.setEnabled(bool(found.by_content or found.by_name or found.different))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "Where the images are", self.folder.text()
        ):
            self.folder.setText(folder)
            self.search()
