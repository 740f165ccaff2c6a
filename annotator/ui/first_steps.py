"""A strip that leads a new user from no attributes to a first export."""

from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolBar, QWidget

from annotator.ui.theme import HIGHLIGHT
from annotator.ui.widgets import Line, button, label, native_keys, row

if TYPE_CHECKING:
    from annotator.ui.window import Window

QUESTIONS = 10


class Step(NamedTuple):
    text: str
    verb: str
    action: str


STEPS = NAME, ANSWER, SWEEP, EXPORT = (
    Step(
        "Type what you want to know of each picture, such as “striped, denim”, and press Enter.",
        "Add attributes",
        "add",
    ),
    Step(
        "Press Q for a question, and Y or N to answer. The blue estimates follow your answers.",
        "Ask me",
        "question",
    ),
    Step(
        "A sweep is quicker: click the wrong guesses on a page, then press Enter. Esc goes back.",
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
    """It moves on when a step has been done, in whatever way. Help ▸ First steps shows it again."""

    def __init__(self, window: "Window") -> None:
        super().__init__("First steps", movable=False)
        self.setObjectName("First steps")
        self._window = window
        self._space = window.space
        self._option = window.actions_by_name["steps"]
        self._passed = set[Step]()
        self._answers = 0
        self._number = label(wrap=False)
        self.text = Line()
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
        self._space.answered.connect(self._count)
        self._space.edited.connect(self._show)
        window.views.currentChanged.connect(self._show)
        window.transfer.exported.connect(self.dismiss)
        self._option.toggled.connect(self._start_over)
        self._show()

    @property
    def step(self) -> Step:
        if not len(self._space.selection.columns):
            return NAME
        return next(step for step in STEPS[1:] if step not in self._passed)

    def dismiss(self) -> None:
        self._option.setChecked(False)

    def _start_over(self, wanted: bool) -> None:
        self._passed = set()
        self._answers = 0
        self.setVisible(wanted)
        self._show()

    def _take(self) -> None:
        action = self._window.actions_by_name[self.step.action]
        if not action.isEnabled():
            self._window.views.leave()
        action.trigger()

    def _pass(self) -> None:
        self._passed.add(self.step)
        self._show()

    def _count(self) -> None:
        self._answers += 1
        if self._window.views.task is self._window.views.sweep:
            self._passed |= {ANSWER, SWEEP}
        elif self._answers >= QUESTIONS:
            self._passed.add(ANSWER)

    def _show(self) -> None:
        step = self.step
        so_far = (
            f" {self._answers} of {QUESTIONS} so far." if step == ANSWER and self._answers else ""
        )
        self._number.setText(f"Step {STEPS.index(step) + 1} of {len(STEPS)}")
        self.text.say(native_keys(step.text) + so_far)
        self._do.setText(step.verb)
        self._do.setEnabled(not (step == SWEEP and self._window.views.task))
        self._skip.setVisible(step in (ANSWER, SWEEP))
