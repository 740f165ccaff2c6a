"""A background process's end of the connection: in each slot, only the newest message waits."""

import os
import socket
import threading
import time
from collections.abc import Hashable
from typing import Any

from annotator.processes.message_socket import MessageSocket

HEARTBEAT_SECONDS = 1.0


class Channel:
    """A background process's connection to the window. It ends the process if the window goes."""

    def __init__(self, end: socket.socket) -> None:
        self._connection = MessageSocket(end)
        self._last_heartbeat = 0.0
        self._waiting: dict[Hashable, Any] = {}
        self._arrived = threading.Condition()
        threading.Thread(target=self._receive, daemon=True).start()

    def _receive(self) -> None:
        try:
            while True:
                messages = self._connection.receive()
                with self._arrived:
                    self._waiting.update(messages)
                    self._arrived.notify()
        finally:
            # The window has gone, perhaps killed. Nothing here needs saving.
            os._exit(0)

    def take_all(self, wait: bool = False) -> dict[Hashable, Any]:
        """Take the waiting messages, by slot. Those posted together are taken together.

        Asking is also the sign of life, so the work must ask every so often.
        """
        while True:
            if time.monotonic() - self._last_heartbeat >= HEARTBEAT_SECONDS:
                self._last_heartbeat = time.monotonic()
                self.send(None)
            with self._arrived:
                if self._arrived.wait_for(lambda: self._waiting or not wait, HEARTBEAT_SECONDS):
                    taken = self._waiting
                    self._waiting = {}
                    return taken

    def send(self, message: object) -> None:
        self._connection.send(message)
