"""The window's end of a background process: never blocks, and restarts the process if it dies."""

import contextlib
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from threadpoolctl import threadpool_limits

from annotator.jobs.channel import Channel
from annotator.jobs.messages import Failure

LONGEST_DELAY = 30.0


def _run(module: str, connection: Connection, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    channel = Channel(connection)
    serve = importlib.import_module(module).serve
    # One core is left for the window. The limit reaches the libraries that are loaded by now.
    threadpool_limits(max(1, (os.cpu_count() or 2) - 1))
    serve(channel)


class Worker:
    """Runs `serve(channel)` of a module, which is named so that this process never imports it.

    `deliver` is called on a background thread with each message that comes back.
    """

    def __init__(
        self, name: str, module: str, niceness: int, deliver: Callable[[object], None]
    ) -> None:
        self._name, self._arguments, self._deliver = name, (module, niceness), deliver
        self._latest: dict[type, object] = {}
        self._unsent: dict[type, object] = {}
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self.process: BaseProcess | None = None
        self._thread = threading.Thread(target=self._supervise, name=name, daemon=True)
        self._thread.start()

    def post(self, *messages: object) -> None:
        """Each replaces any message of its type that is still waiting."""
        with self._changed:
            for message in messages:
                self._latest[type(message)] = self._unsent[type(message)] = message
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._stopping.set()
            if self.process:
                self.process.kill()
        self._thread.join()

    def _supervise(self) -> None:
        context, delay = multiprocessing.get_context("spawn"), 0.25
        module, niceness = self._arguments
        while True:
            ours, theirs = context.Pipe()
            process = context.Process(target=_run, args=(module, theirs, niceness), daemon=True)
            with theirs:
                process.start()
            with self._changed:
                self.process, self._unsent = process, dict(self._latest)
                if self._stopping.is_set():
                    process.kill()
            started = time.monotonic()
            with ours:
                self._exchange(ours, process)
            if self._stopping.is_set():
                return
            self._deliver(Failure(f"The {self._name} stopped unexpectedly and is being restarted."))
            # A process that dies at once, again and again, must not eat the machine.
            delay = (
                0.5 if time.monotonic() - started > LONGEST_DELAY else min(2 * delay, LONGEST_DELAY)
            )
            if self._stopping.wait(delay):
                return

    def _exchange(self, connection: Connection, process: BaseProcess) -> None:
        ended = threading.Event()
        sender = threading.Thread(target=self._send, args=(connection, ended), daemon=True)
        sender.start()
        with contextlib.suppress(EOFError, OSError):
            while True:
                self._deliver(connection.recv())
        with self._changed:
            ended.set()
            self._changed.notify_all()
        process.kill()
        process.join()
        sender.join()

    def _send(self, connection: Connection, ended: threading.Event) -> None:
        with contextlib.suppress(OSError):
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._unsent or ended.is_set())
                    if ended.is_set():
                        return
                    messages, self._unsent = self._unsent, {}
                connection.send(messages)
