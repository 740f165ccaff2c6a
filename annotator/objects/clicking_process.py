"""The loop of the process that outlines what a person clicks on.

Pictures are encoded on another thread, so that clicks are answered meanwhile.
"""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from cachetools import LRUCache

from annotator.formats.shared.shapes import Outline
from annotator.objects.prompts import ClickWork, Outlined, Prompt, ReadyPictures
from annotator.processes.channel import Channel
from annotator.processes.failure import failure
from annotator.vision.decode import UnreadableImage
from annotator.vision.picture_file import PictureFile

# Each takes 16 MB.
MOST_ENCODED = 12
POLL_SECONDS = 0.003


def serve(channel: Channel) -> None:
    work = channel.take_all(wait=True)[ClickWork]
    try:
        with ThreadPoolExecutor(1) as executor:
            _ClickLoop(channel, executor, work).run()
    except Exception as error:
        logging.exception("Outlining failed")
        channel.send(failure(f"{work.segmenter} could not be used", error))
    while True:
        channel.take_all(wait=True)


def _load(name: str) -> Any:
    # Imported here, since the import alone takes seconds.
    from annotator.objects.outliner import Outliner

    return Outliner(name)


class _ClickLoop:
    def __init__(self, channel: Channel, executor: ThreadPoolExecutor, work: ClickWork) -> None:
        self._channel = channel
        self._executor = executor
        self._work = work
        self._outliner: Any = None
        self._encoded: LRUCache[PictureFile, Any] = LRUCache(MOST_ENCODED)
        self._answered = set[int]()
        # A click is asked for when the button goes down, and again when it comes up.
        self._outlines: LRUCache[Prompt, Outline | None] = LRUCache(1)

    def run(self) -> None:
        self._outliner = self._in_background(_load, self._work.segmenter)
        while True:
            self._answer()
            wanted = [*(prompt.file for prompt in self._work.prompts.values()), *self._work.ahead]
            # Asking for each one also keeps it from being forgotten.
            lacking = [file for file in wanted[:MOST_ENCODED] if self._encoded.get(file, 0) == 0]
            if lacking:
                self._encode(lacking[0])
            else:
                self._listen(idle=True)

    def _encode(self, file: PictureFile) -> None:
        try:
            self._encoded[file] = self._in_background(self._outliner.encode, file)
        except UnreadableImage:
            self._encoded[file] = None
        # The very first outline is slow, and a waiting click must not seem ignored meanwhile.
        self._answer()
        self._channel.send(ReadyPictures(list(self._encoded)))

    def _in_background(self, work: Callable[[Any], Any], argument: object) -> Any:
        """Do some work on the other thread, and answer clicks until it is done."""
        future = self._executor.submit(work, argument)
        while wait([future], POLL_SECONDS).not_done:
            self._listen(idle=False)
            self._answer()
        return future.result()

    def _listen(self, idle: bool) -> None:
        self._work = self._channel.take_all(wait=idle).get(ClickWork, self._work)

    def _answer(self) -> None:
        for number, prompt in self._work.prompts.items():
            if number not in self._answered and prompt.file in self._encoded:
                self._answered.add(number)
                if prompt not in self._outlines:
                    picture = self._encoded[prompt.file]
                    self._outlines[prompt] = picture and self._outliner.outline(picture, prompt)
                self._channel.send(Outlined(number, self._outlines[prompt]))
