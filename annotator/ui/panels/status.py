"""The status bar: how far the work is, and what the background processes are doing."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QStatusBar

from annotator.common.wording import counted
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.project.workers.background import TuningProgress
from annotator.project.workers.jobs import JobProgress
from annotator.ui.state import Document, LiveEstimates, LiveQuality, Notices, Pictures, Processes
from annotator.ui.widgets.basic import ElidedLabel, button, described, label, tooltip
from annotator.ui.widgets.forms import InfoDialog

Progress = TuningProgress | JobProgress


@dataclass(eq=False)
class Status(QStatusBar):
    """The status bar: answers so far, the state of the models, and the progress of analysis."""

    document: Document
    estimates: LiveEstimates
    processes: Processes
    pictures: Pictures
    notices: Notices
    quality: LiveQuality

    def __post_init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs: list[tuple[Callable[[], Progress | None], Callable[[], None]]] = []
        self.line = ElidedLabel()
        self.stage = label(wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(110, 12)
        self._problems = button(
            "", "List the images that cannot be read, and why", self.list_problems
        )
        self.cancel = button("Cancel", "Stop this work", self._cancel)
        for small in (self._problems, self.cancel):
            small.setFlat(True)
            small.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            small.setMaximumHeight(self.fontMetrics().height() + 4)
        self.setContentsMargins(4, 0, 4, 0)
        self.notices.flashed.connect(self.showMessage)
        self.addWidget(self.line, 1)
        for widget in (self._problems, self.stage, self._bar, self.cancel):
            self.addPermanentWidget(widget)
        for signal in (self.document.edited, self.processes.progressed, self.quality.changed):
            signal.connect(self._show)

    def follow(
        self,
        changed: SignalInstance,
        progress: Callable[[], Progress | None],
        cancel: Callable[[], None],
    ) -> None:
        """Show some work that can be cancelled, while it is under way. The newest goes first."""
        self._jobs.insert(0, (progress, cancel))
        changed.connect(self._show)
        self._show()

    def _cancel(self) -> None:
        for cancel in [cancel for progress, cancel in self._jobs if progress()][:1]:
            cancel()

    def list_problems(self) -> None:
        """Open a dialog that lists the unreadable images, and why each cannot be read."""
        title = "Images that cannot be read"
        project = self.document.project
        lines = [
            f"{project.image_path(i).resolve()}: {why}"
            for i, why in sorted(self.pictures.problems.items())
        ]
        text = described(QPlainTextEdit("\n".join(lines), readOnly=True), title)
        text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        advice = (
            "Their items and answers stay usable. If the files have moved, use "
            "File ▸ Find moved images."
        )
        dialog = InfoDialog(self, title, label(advice), (text, 1))
        dialog.resize(720, 380)
        dialog.open()

    def _counts(self) -> str:
        quality = self.quality.now
        if not quality.cells:
            return ""
        share = 100 * quality.answered / quality.cells
        text = f"{counted(quality.answered, 'answer')} ({share:.1f} %) · "
        if not quality.is_early and quality.of_sheet(ATTRIBUTES):
            text += f"about {counted(round(quality.expected_wrong), 'cell')} wrong · "
        return text

    def _show(self) -> None:
        job = next(filter(None, (progress() for progress, _ in self._jobs)), None)
        # Tuning waits for analysis.
        is_waiting = isinstance(job, TuningProgress) and self.processes.progress.stage
        progress = job if job and not is_waiting else self.processes.progress
        self.cancel.setVisible(job is not None)
        if any(map(self.estimates.failure, SheetKind)):
            model = "model failed: showing the last estimates"
        elif not all(map(self.estimates.up_to_date, SheetKind)):
            model = "learning…"
        else:
            model = "model up to date"
        basis = self.estimates[ATTRIBUTES].basis
        self.line.say(self._counts() + model)
        self.line.setToolTip(tooltip(basis and f"The estimates come from {basis}."))
        count = f" {progress.done:,}/{progress.total:,}" if progress.total else "…"
        failed = "analysis" in self.processes.failures
        self.stage.setText(
            "analysis failed" if failed else progress.stage and progress.stage + count
        )
        self._bar.setVisible(bool(progress.total) and not failed)
        self._bar.setRange(0, max(progress.total, 1))
        self._bar.setValue(progress.done)
        problems = len(self.pictures.problems)
        self._problems.setVisible(problems > 0)
        self._problems.setText(f"{counted(problems, 'image')} missing or unreadable")
