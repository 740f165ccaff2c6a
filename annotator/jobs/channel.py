"""A background process's end of the pipe: of each type of message, only the newest waits."""

import os
import threading
from multiprocessing.connection import Connection
from typing import Any


class Channel:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._waiting: dict[type, Any] = {}
        self._arrived = threading.Condition()
        threading.Thread(target=self._receive, daemon=True).start()

    def _receive(self) -> None:
        try:
            while True:
                messages = self._connection.recv()
                with self._arrived:
                    self._waiting.update(messages)
                    self._arrived.notify()
        except (EOFError, OSError):
            # The window has gone, perhaps killed. Nothing here needs saving.
            os._exit(0)

    def take_all(self, wait: bool = False) -> dict[type, Any]:
        """Messages that were posted together are taken together."""
        with self._arrived:
            if wait:
                self._arrived.wait_for(lambda: self._waiting)
            taken, self._waiting = self._waiting, {}
        return taken

    def send(self, message: object) -> None:
        self._connection.send(message)
