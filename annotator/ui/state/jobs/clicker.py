"""The process that outlines what a person clicks on."""

import itertools
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.tables import NONE
from annotator.project.objects import (
    ClickWork,
    Outlined,
    PictureFile,
    ProjectObjects,
    Prompt,
    ReadyPictures,
    Worker,
    clicking_worker,
)
from annotator.project.pictures import Outline
from annotator.project.workers.background import Failure, without_restart
from annotator.ui.state.selection import Selection, index_of
from annotator.ui.widgets.threads import Inbox

PICTURES_AHEAD = 4


class Clicker(QObject):
    """Between `prepare(True)` and `prepare(False)`, it encodes pictures ahead of the person."""

    readied = Signal()
    failed = Signal(str)

    def __init__(self, selection: Selection, objects: ProjectObjects) -> None:
        super().__init__(selection)
        self._selection = selection
        self.objects = objects
        self._worker: Worker | None = None
        self._is_in_use = False
        self._numbers = itertools.count()
        self._asked: dict[int, tuple[Prompt, Callable[[Outline | None], None]]] = {}
        self._ready: list[PictureFile] = []
        selection.moved.connect(self._post)

    def prepare(self, is_in_use: bool) -> None:
        self._is_in_use = is_in_use
        if is_in_use and not self._worker:
            self._worker = clicking_worker(Inbox(self, self._receive).deliver)
            self._worker.start()
        self._post()

    def is_ready(self, image: int) -> bool:
        return image != NONE and self.objects.picture_file(image) in self._ready

    def ask(self, prompt: Prompt, done: Callable[[Outline | None], None]) -> None:
        self._asked[next(self._numbers)] = prompt, done
        self._post()

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
        self._asked.clear()
        self._ready = []

    def _post(self) -> None:
        if not self._worker:
            return
        shown = self._selection.shown_images
        place = index_of(shown, self._selection.image)
        ahead = shown[place:][: 1 + PICTURES_AHEAD].tolist() if place >= 0 else []
        files = list(map(self.objects.picture_file, ahead if self._is_in_use else []))
        prompts = {number: prompt for number, (prompt, _) in self._asked.items()}
        self._worker.post(ClickWork(self.objects.segmenter, prompts, files))

    def _receive(self, message: object) -> None:
        if not self._worker:
            return
        if isinstance(message, ReadyPictures):
            self._ready = message.files
            with suppress(AnnotatorError):
                self.objects.keep_commits([self.objects.settings.segmenter])
            self.readied.emit()
        elif isinstance(message, Outlined) and message.number in self._asked:
            _, done = self._asked.pop(message.number)
            self._post()
            done(message.outline)
        elif isinstance(message, Failure):
            self.stop()
            self.failed.emit(without_restart(message))
