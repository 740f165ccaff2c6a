"""Messages between the window and its own processes, over a pair of sockets."""

import pickle
import socket
from collections.abc import Hashable
from typing import Any


def slot(message: Any) -> Hashable:
    """A message's `slot`, or else its class. Of messages in one slot, only the newest matters."""
    return message.slot if hasattr(message, "slot") else message.__class__


class MessageSocket:
    """Sends and receives pickled messages over a socket.

    Arrays go straight between memory and the socket, so that no thread stalls on a large one.
    """

    def __init__(self, end: socket.socket) -> None:
        self._in = end.makefile("rb")
        self._out = end.makefile("wb")

    def send(self, message: object) -> None:
        pickle.dump(message, self._out, protocol=5)
        self._out.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self._in)
        except pickle.UnpicklingError as error:
            raise EOFError from error

    def close(self) -> None:
        self._in.close()
        self._out.close()
