"""The bar along the top: the workspaces, the filter, and the button that continues the work."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDoubleSpinBox, QProgressBar, QToolBar, QWidget

from annotator.ui.app.menus import WORKSPACES
from annotator.ui.app.parts import Parts
from annotator.ui.widgets.basic import button, described, native_keys, row, tool, tooltip
from annotator.ui.widgets.theme import HIGHLIGHT, PROMINENT

PROGRESS_TIP = (
    "How much of the completed table the model expects to be right, and how far that has come "
    "towards your aim. An audit checks the model's opinion."
)
STYLE = f"""
    #continue {{ background: {PROMINENT}; color: white; font-weight: bold;
                 border: none; border-radius: 4px; padding: 5px 10px; min-width: 90px }}
    #continue:hover, #continue:focus {{ text-decoration: underline }}
    QProgressBar {{ border: 1px solid palette(mid); border-radius: 3px; text-align: center;
                    background: palette(base); color: palette(text) }}
    QProgressBar::chunk {{ background: {HIGHLIGHT} }}
"""


class WorkBar(QToolBar):
    def __init__(self, parts: Parts, actions: dict[str, QAction]) -> None:
        super().__init__("Work", movable=False)
        self.setObjectName("Work")
        self.toggleViewAction().setVisible(False)
        self._next_step = next_step = parts.next_step
        self.progress = described(QProgressBar(), "Progress towards your aim", PROGRESS_TIP)
        self.progress.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("About 99.9 % right") + 12
        )
        self.aim = described(
            QDoubleSpinBox(prefix="Aim ", suffix=" %", decimals=1, minimum=50, maximum=100),
            "How much of the table should be right",
        )
        self.aim.setValue(next_step.aim)
        self.aim.setKeyboardTracking(False)
        self.aim.valueChanged.connect(next_step.set_aim)
        self.aim.editingFinished.connect(
            lambda: parts.navigation.go_home() if self.aim.hasFocus() else None
        )
        self.go_on = button("Continue", "", actions["continue"].trigger)
        self.go_on.setObjectName("continue")
        self.go_on.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        switches = [tool(actions[name]) for name in WORKSPACES]
        for switch in switches:
            switch.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        parts.filter_bar.add_button(tool(actions["conditions"]))
        tools = [tool(actions[name]) for name in ("commands", "sweep", "audit")]
        aiming = row((self.progress, 1), self.aim, self.go_on)
        line = row(
            *switches, 12, (parts.filter_bar, 3), (None, 1), *tools, 8, (aiming, 2), margin=1
        )
        strip = QWidget()
        strip.setLayout(line)
        self.addWidget(strip)
        for widget in (self.progress, self.go_on):
            widget.setStyleSheet(STYLE)
        next_step.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        step = self._next_step.step
        accuracy = self._next_step.accuracy
        self.go_on.setText(step.verb)
        self.go_on.setMinimumWidth(self.go_on.sizeHint().width())
        self.go_on.setToolTip(tooltip(native_keys(f"{step.tip} (Ctrl+Enter)")))
        self.progress.setValue(int(100 * self._next_step.progress))
        # Rounded down, or the aim would seem reached while the button still asks for more.
        self.progress.setFormat(
            "Too early to tell"
            if math.isnan(accuracy)
            else f"About {math.floor(10 * accuracy) / 10:g} % right"
        )
