"""Shows what an annotation file holds, and asks how to interpret it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Cancelled
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.project import ImportOptions, OpenProject
from annotator.project.file_kinds import (
    AmbiguousColumn,
    AmbiguousMinusOne,
    Defaults,
    NeedsChoice,
    NoHeader,
    Source,
    Undecodable,
    preview,
)
from annotator.ui.dialogs.files.column_roles import ColumnRolesList
from annotator.ui.widgets.basic import button, choice, described, line_edit, row
from annotator.ui.widgets.forms import Form, FormRows
from annotator.ui.widgets.waiting import run_waiting

ENCODINGS = {
    "": "Choose the one that reads right…",
    "cp1252": "Western European (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1257": "Baltic (1257)",
    "cp932": "Japanese (932)",
    "cp936": "Simplified Chinese (936)",
    "cp949": "Korean (949)",
    "cp950": "Traditional Chinese (950)",
}


PREVIEW_LETTERS = 40


class ImportForm(Form):
    """Previews a file and asks how to import it.

    It reads the file again whenever a choice changes what is found in it.
    """

    def __init__(
        self,
        parent: QWidget | None,
        project: OpenProject,
        path: Path,
        options: ImportOptions,
        found: Source | NeedsChoice,
    ) -> None:
        self._project = project
        self._path = path
        self._options = options
        self.source: Source | None = None
        self.found = described(QPlainTextEdit(readOnly=True), "What was found")
        self.found.setTabChangesFocus(True)
        self.images = line_edit("Beside the file", "The folder that holds the images")
        self.images.setText(str(options.images or ""))
        absent = {"open": "Nobody has looked: leave them open", "no": "They are no"}
        self.absent = choice("What the cells mean that the file says nothing about", absent)
        self.defaults = choice(
            "Tools write a default for all that was left alone",
            dict.fromkeys(get_args(Defaults), ""),
        )
        self.overrule = described(
            QCheckBox("Let this file win"),
            "Otherwise such a cell is open, and listed as a disagreement",
        )
        kinds = {
            "": "Fields or tags, as suits the file",
            ATTRIBUTES: "Fields",
            TAGS: "Tags",
        }
        self.what = choice("What a table's columns, or flags on whole images, are", kinds)
        self.more_fields = described(
            QListWidget(), "Columns that would be kept as text. Tick those that are fields."
        )
        self.more_fields.setFlow(QListWidget.Flow.LeftToRight)
        self.more_fields.setWrapping(True)
        self.more_fields.setMaximumHeight(54)
        meanings = {
            "": "Choose…",
            "no": "-1 is no, and 0 is unknown",
            "open": "-1 is unknown, and 0 is no",
        }
        self.minus_one = choice("What -1 means", meanings)
        self.encoding = choice("The file's encoding", ENCODINGS)
        origins = {"": "People's answers", "hints": "Another model's output: hints, and no answers"}
        self.origin = choice("Who made the labels", origins, "hints" * options.hints)
        self.columns = ColumnRolesList()
        fields: FormRows = {
            "Its labels are": self.origin,
            "Columns": self.columns,
            "Images are in": row(
                (self.images, 1), button("Browse…", "Choose the folder", self._browse)
            ),
            "Cells it does not mention": self.absent,
            "Default values": self.defaults,
            "Where files disagree": self.overrule,
            "Import labels as": self.what,
            "Also fields": self.more_fields,
            "Negative values": self.minus_one,
            "Text": self.encoding,
        }
        super().__init__(
            parent, f"Import {path.name}", "Import", fields, "Undo takes a whole import back."
        )
        self.page.insertWidget(0, self.found, 10)
        self.resize(760, 660)
        for hidden in (self.minus_one, self.encoding, self.more_fields, self.columns):
            self.form.setRowVisible(hidden, False)
        self.form.setRowVisible(self.overrule, len(project.labels.items) > 0)
        for box in (self.origin, self.what, self.minus_one, self.encoding):
            box.activated.connect(self.read)
        self.images.editingFinished.connect(self.read)
        self.more_fields.itemChanged.connect(self.read, Qt.ConnectionType.QueuedConnection)
        self.columns.changed.connect(self.read, Qt.ConnectionType.QueuedConnection)
        self._show(found)
        self.absent.setFocus()

    def options(self) -> ImportOptions:
        return replace(
            self._reading(),
            absent_is_no=self.absent.currentData() == "no",
            defaults=self.defaults.currentData(),
            replace=self.overrule.isChecked(),
        )

    def _reading(self) -> ImportOptions:
        return replace(
            self._options,
            images=Path(self.images.text()).expanduser() if self.images.text() else None,
            what=SheetKind(kind) if (kind := self.what.currentData()) else None,
            minus_one=self.minus_one.currentData() or None,
            hints=bool(self.origin.currentData()),
            encoding=self.encoding.currentData() or None,
            columns=tuple(self.columns.chosen.items()),
            fields=tuple(
                line.text()
                for line in self._listed_columns()
                if line.checkState() == Qt.CheckState.Checked
            ),
        )

    def read(self) -> None:
        """Read the file again, if a choice that affects the reading has changed."""
        if self._reading() == self._options or not self.isVisible():
            return
        self._options = self._reading()
        try:
            self._show(
                run_waiting(
                    self, "Reading…", partial(self._project.read, self._path, self._options)
                )
            )
        except Cancelled:
            self.source = None
            self.reject()
        except AnnotatorError as error:
            self._show(error)

    def accept(self) -> None:
        self.read()
        if self.source:
            super().accept()

    def _show(self, found: Source | AnnotatorError) -> None:
        self.source = found if isinstance(found, Source) else None
        self.verb.setEnabled(bool(self.source))
        if isinstance(found, AmbiguousMinusOne):
            self.form.setRowVisible(self.minus_one, True)
        if isinstance(found, Undecodable):
            self._show_encodings(found.sample)
        if isinstance(found, AmbiguousColumn):
            self._show_columns({found.column: ""})
        if isinstance(found, NoHeader):
            self._show_columns(dict.fromkeys(found.headers, ""))
            self.found.setPlainText(f"{found} Choose the column that names the picture.")
        elif isinstance(found, Undecodable):
            self.found.setPlainText(f"{found} Choose its encoding under Text.")
        elif isinstance(found, AnnotatorError):
            self.found.setPlainText(str(found))
        if isinstance(found, AnnotatorError):
            self.form.setRowVisible(self.defaults, False)
            return
        self._list_columns(found.possible_fields)
        self._show_columns(found.roles)
        seen = preview(found)
        self.found.setPlainText("\n".join([*seen.lines, "", *found.warnings]))
        self.absent.setEnabled(seen.absent > 0)
        unseen = f"Nobody has looked: leave the {seen.absent:,} open"
        self.absent.setItemText(0, unseen if seen.absent else "There are none")
        texts = (
            f"Leave open the {seen.untouched:,} that show no sign of a choice",
            f"Take all {seen.defaults:,} as answers",
            f"Leave all {seen.defaults:,} open",
        )
        for place, text in enumerate(texts):
            self.defaults.setItemText(place, text)
        self.form.setRowVisible(self.defaults, seen.defaults > 0)

    def _show_encodings(self, sample: bytes) -> None:
        """List the encodings, each with what it makes of a line of the file."""
        for place, (encoding, title) in enumerate(ENCODINGS.items()):
            if encoding:
                line = sample.decode(encoding, "replace")[:PREVIEW_LETTERS]
                self.encoding.setItemText(place, f"{title}:  {line}")
        self.encoding.setMaxVisibleItems(len(ENCODINGS))
        self.form.setRowVisible(self.encoding, True)

    def _show_columns(self, roles: dict[str, str]) -> None:
        self.columns.show_roles(roles)
        self.form.setRowVisible(self.columns, bool(self.columns.boxes))

    def _listed_columns(self) -> list[QListWidgetItem]:
        return [self.more_fields.item(place) for place in range(self.more_fields.count())]

    def _list_columns(self, names: list[str]) -> None:
        """Offer these columns as fields. One that was ticked stays listed, to be unticked."""
        listed = {line.text() for line in self._listed_columns()}
        for name in names:
            if name not in listed:
                line = QListWidgetItem(name)
                line.setCheckState(Qt.CheckState.Unchecked)
                self.more_fields.addItem(line)
        self.form.setRowVisible(self.more_fields, self.more_fields.count() > 0)

    def _browse(self) -> None:
        start = self.images.text() or str(self._path.parent)
        if folder := QFileDialog.getExistingDirectory(self, "Folder of the images", start):
            self.images.setText(folder)
            self.read()
