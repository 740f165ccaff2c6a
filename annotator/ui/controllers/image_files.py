"""Notices images that were moved or changed, and finds them again."""

import time
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Task
from annotator.common.wording import counted, first_few
from annotator.ui.dialogs.files.relink_form import RelinkForm
from annotator.ui.state import Document, Notices
from annotator.ui.widgets.threads import WorkQueue

FIRST_BURST = 0.2
LATER_BURST = 0.02
REST = 0.15
"""Seconds that a check may work at first and at a time, and that it rests in between."""


class _Pacer:
    """Makes a long check rest most of the time, so that the window stays responsive."""

    def __init__(self) -> None:
        self._rest_at: float | None = None

    def __call__(self) -> None:
        if self._rest_at is None:
            self._rest_at = time.thread_time() + FIRST_BURST
        elif time.thread_time() > self._rest_at:
            time.sleep(REST)
            self._rest_at = time.thread_time() + LATER_BURST


@dataclass(eq=False)
class ImageFiles:
    """Checks the project's image files, and relinks those that have moved."""

    parent: QWidget
    document: Document
    notices: Notices
    image_checks: WorkQueue

    def check(self) -> None:
        """In the background: remember new images' content, and offer to find lost ones."""
        self.image_checks.submit("check images", self._news, self._offer, Task(_Pacer()))

    def find(self) -> None:
        """Ask where the moved images are, and relink those that are found."""
        project = self.document.project
        form = RelinkForm(self.parent, project)
        if form.exec():
            store = partial(project.store_relinking, form.found, form.different.isChecked())
            self.document.attempt(store)

    def _news(self) -> list[str]:
        try:
            found = self.document.project.check_images()
        except AnnotatorError:
            return []
        news = []
        for fate, images in (("moved or renamed", found.lost), ("changed on disk", found.changed)):
            if names := self.document.labels.images.name[images].tolist():
                news.append(f"{counted(len(names), 'image')} {fate}: {first_few(names, 2)}.")
        return news

    def _offer(self, news: list[str]) -> None:
        if news:
            text = " ".join([*news, "The answers stay."])
            self.notices.warn(text, ("Find…", self.find))
