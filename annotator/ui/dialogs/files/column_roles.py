"""A table's columns in the import preview, each with a list of what it can be."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QWidget

from annotator.project.file_kinds import ROLES
from annotator.ui.widgets.basic import choice, described, label

# Fields are by far the commonest, and thousands of lists would be slow to build.
MOST_FIELDS_SHOWN = 60


class ColumnRolesList(QScrollArea):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        described(self, "What each column is")
        self.boxes: dict[str, QComboBox] = {}
        self.chosen: dict[str, str] = {}
        """By header, the roles that the person has picked."""
        self.setWidget(page := QWidget())
        self._form = QFormLayout(page)
        self._form.setVerticalSpacing(2)
        self.setMinimumHeight(150)

    def show_roles(self, roles: dict[str, str]) -> None:
        """An empty role is yet to be chosen."""
        hidden = set([header for header in roles if roles[header] == "field"][MOST_FIELDS_SHOWN:])
        for header, role in roles.items():
            if header not in self.boxes and header not in hidden:
                own = {} if role in ROLES else {role: f"The box's {role}" if role else "Choose…"}
                box = self.boxes[header] = choice(f"What the column {header} is", own | ROLES)
                box.activated.connect(lambda _, header=header: self._pick(header))
                self._form.addRow(label(header[:40], wrap=False), box)
            if box_of_header := self.boxes.get(header):
                box_of_header.setCurrentIndex(box_of_header.findData(role))

    def _pick(self, header: str) -> None:
        self.chosen.pop(header, None)
        if (role := self.boxes[header].currentData()) in ROLES:
            self.chosen[header] = role
        self.changed.emit()
