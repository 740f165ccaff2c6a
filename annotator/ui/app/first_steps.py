"""A strip that leads a new user from no fields to a first export."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolBar, QWidget

from annotator.ui.controllers.views import Views
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import ElidedLabel, button, label, native_keys, row
from annotator.ui.widgets.theme import HIGHLIGHT

QUESTIONS = 10


class Step(NamedTuple):
    """One first step: its instruction, its button's text, and the action that the button runs."""

    text: str
    verb: str
    action: str


STEPS = NAME, ANSWER, SWEEP, EXPORT = (
    Step(
        "Type what you want to know, such as “colour: red, green, blue” or “striped”, and Enter. "
        "For objects on photos, click Find.",
        "Add fields",
        "add",
    ),
    Step(
        "Press Q for a question, and a digit, Y or N to answer. The blue estimates follow you.",
        "Ask me",
        "question",
    ),
    Step(
        "A sweep is quicker: correct the wrong guesses on a page, then press Enter. Esc goes back.",
        "Sweep",
        "sweep",
    ),
    Step(
        "Go on until the status bar expects few enough wrong cells. Then export (Ctrl+E).",
        "Export…",
        "export",
    ),
)


class FirstSteps(QToolBar):
    """The strip that shows a new user the next step to take.

    It moves on when a step has been done, in whatever way. Help ▸ First steps shows it again.
    """

    def __init__(self, workspace: Workspace, views: Views, trigger: Callable[[str], None]) -> None:
        """`trigger` runs a menu action, given its name."""
        super().__init__("First steps", movable=False)
        self.setObjectName("First steps")
        self._workspace = workspace
        self._views = views
        self._trigger = trigger
        self._passed = set[Step]()
        self._answers = 0
        self._number = label(wrap=False)
        self.text = ElidedLabel()
        self._number.setStyleSheet("font-weight: bold; padding-right: 6px")
        self._do = button("Do it", "Take this step", self._take)
        self._skip = button("Next step", "Skip this step", self._pass)
        close = button("Dismiss", "Help ▸ First steps brings this back", self.dismiss)
        for widget in (self._do, self._skip, close):
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        strip = QWidget()
        strip.setObjectName("strip")
        strip.setLayout(row(self._number, (self.text, 1), self._do, self._skip, close, margin=3))
        self.setStyleSheet(f"#strip {{ background: {HIGHLIGHT}; border-radius: 3px }}")
        self.addWidget(strip)
        self.toggleViewAction().setVisible(False)
        self._workspace.gave_answers.connect(self._count)
        self._workspace.edited.connect(self._show)
        views.currentChanged.connect(self._show)
        workspace.options.watch("steps", self._start_over)
        self._show()

    @property
    def step(self) -> Step:
        """The first step that has not been done or skipped."""
        if not len(self._workspace.selection.columns):
            return NAME
        return next(step for step in STEPS[1:] if step not in self._passed)

    def dismiss(self) -> None:
        self._workspace.options.set("steps", False)

    def show_if_wanted(self) -> None:
        self.setVisible(self._workspace.options["steps"])

    def _start_over(self) -> None:
        self._passed = set()
        self._answers = 0
        self.show_if_wanted()
        self._show()

    def _take(self) -> None:
        self._trigger(self.step.action)

    def _pass(self) -> None:
        self._passed.add(self.step)
        self._show()

    def _count(self) -> None:
        self._answers += 1
        if self._views.task is self._views.sweep:
            self._passed |= {ANSWER, SWEEP}
        elif self._answers >= QUESTIONS:
            self._passed.add(ANSWER)
        self._show()

    def _show(self) -> None:
        step = self.step
        so_far = (
            f" {self._answers} of {QUESTIONS} so far." if step == ANSWER and self._answers else ""
        )
        self._number.setText(f"Step {STEPS.index(step) + 1} of {len(STEPS)}")
        self.text.say(native_keys(step.text) + so_far)
        self._do.setText(step.verb)
        self._do.setEnabled(not (step == SWEEP and self._views.task))
        self._skip.setVisible(step in (ANSWER, SWEEP))
