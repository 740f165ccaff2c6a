"""The bar along the top: the workspaces, the filter, and the button that continues the work."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolBar, QWidget

from annotator.project.quality import headline, proven_so_far
from annotator.ui.app.menus import WORKSPACES
from annotator.ui.app.parts import Parts
from annotator.ui.widgets.basic import button, native_keys, row, tool, tooltip
from annotator.ui.widgets.theme import PROMINENT

STYLE = f"""
    #continue {{ background: {PROMINENT}; color: white; font-weight: bold;
                 border: none; border-radius: 4px; padding: 5px 10px; min-width: 90px }}
    #continue:hover, #continue:focus {{ text-decoration: underline }}
"""


class WorkBar(QToolBar):
    def __init__(self, parts: Parts, actions: dict[str, QAction]) -> None:
        super().__init__("Work", movable=False)
        self.setObjectName("Work")
        self.toggleViewAction().setVisible(False)
        self._next_step = parts.next_step
        self._quality = parts.workspace.quality
        self.score = button("Quality", "", actions["quality"].trigger)
        self.score.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.score.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Quality 99.9, aim of 97.5 met") + 20
        )
        self.go_on = button("Continue", "", actions["continue"].trigger)
        self.go_on.setObjectName("continue")
        self.go_on.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.go_on.setStyleSheet(STYLE)
        switches = [tool(actions[name]) for name in WORKSPACES]
        for switch in switches:
            switch.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        parts.filter_bar.add_button(tool(actions["conditions"]))
        tools = [tool(actions[name]) for name in ("commands", "sweep")]
        line = row(
            *switches,
            12,
            (parts.filter_bar, 3),
            (None, 1),
            *tools,
            8,
            self.score,
            self.go_on,
            margin=1,
        )
        strip = QWidget()
        strip.setLayout(line)
        self.addWidget(strip)
        self._next_step.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        step = self._next_step.step
        quality = self._quality.now
        self.go_on.setText(step.verb)
        self.go_on.setMinimumWidth(self.go_on.sizeHint().width())
        self.go_on.setToolTip(tooltip(native_keys(f"{step.tip} (Ctrl+Enter)")))
        self.score.setText(headline(quality))
        self.score.setToolTip(
            tooltip(f"{proven_so_far(quality)}\nSee each field (Shift+H)".strip())
        )
