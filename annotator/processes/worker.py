"""The window's end of a background process: never blocks, and restarts it if it dies or hangs."""

import ctypes
import importlib
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Final

from annotator.common.memory import collector_paused
from annotator.processes.channel import Channel
from annotator.processes.failure import RESTARTED, Failure
from annotator.processes.log_file import start_log
from annotator.processes.message_socket import MessageSocket, slot

# A fork of the window would inherit its threads' locks.
START_METHOD: Final = "spawn"
LONGEST_DELAY = 30.0
PATIENCE = 90.0
"""Seconds without a sign of life, after which a process counts as hung."""
PR_SET_PDEATHSIG = 1


def _run(module: str, end: socket.socket, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    if sys.platform == "linux":
        # Even a hung process dies with the window, and is the first to go when memory runs out.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
    start_log()
    channel = Channel(end)
    with collector_paused():
        serve = importlib.import_module(module).serve
    serve(channel)


class Worker:
    """Runs `serve(channel)` of a module, which is named so that this process never imports it.

    `deliver` is called on a background thread with each message that comes back.
    """

    def __init__(
        self, name: str, module: str, niceness: int, deliver: Callable[[object], None]
    ) -> None:
        self._name = name
        self._module = module
        self._niceness = niceness
        self._deliver = deliver
        self._latest: dict[Hashable, object] = {}
        self._unsent: dict[Hashable, object] = {}
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self.process: BaseProcess | None = None
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        """Start the process, unless it has been started. It gets what was posted before."""
        if not self._thread:
            self._thread = threading.Thread(target=self._supervise, name=self._name, daemon=True)
            self._thread.start()

    def post(self, *messages: object) -> None:
        """Queue messages for the process. Each replaces any that is still waiting in its slot."""
        with self._changed:
            for message in messages:
                self._latest[slot(message)] = self._unsent[slot(message)] = message
            self._changed.notify_all()

    def kill(self) -> None:
        """Kill the process for good, without waiting for it to end."""
        with self._changed:
            self._stopping.set()
            if self.process:
                self.process.kill()

    def stop(self) -> None:
        """Kill the process for good, and wait until it has ended."""
        self.kill()
        if self._thread:
            self._thread.join()

    def _supervise(self) -> None:
        context = multiprocessing.get_context(START_METHOD)
        delay = 0.25
        patience = PATIENCE
        while not self._stopping.is_set():
            ours, theirs = socket.socketpair()
            arguments = self._module, theirs, self._niceness
            process = context.Process(target=_run, name=self._name, args=arguments, daemon=True)
            with theirs:
                process.start()
            with self._changed:
                self.process = process
                self._unsent = dict(self._latest)
                if self._stopping.is_set():
                    process.kill()
            started = time.monotonic()
            with ours:
                ours.settimeout(patience)
                hung = self._exchange(MessageSocket(ours), process)
            if self._stopping.is_set():
                return
            crashed = "stopped unexpectedly, perhaps for lack of memory,"
            how = "stopped answering" if hung else crashed
            self._deliver(Failure(f"The {self._name} {how}{RESTARTED}."))
            # It may only have been slow.
            patience *= 2 if hung else 1
            # A process that dies at once, again and again, must not eat the machine.
            brief = time.monotonic() - started < LONGEST_DELAY
            delay = min(2 * delay, LONGEST_DELAY) if brief else 0.5
            self._stopping.wait(delay)

    def _exchange(self, connection: MessageSocket, process: BaseProcess) -> bool:
        """Pass messages both ways until the process ends. Returns whether it had hung."""
        ended = threading.Event()
        sender = threading.Thread(target=self._send, args=(connection, ended), daemon=True)
        sender.start()
        try:
            while True:
                if (message := connection.receive()) is not None:
                    self._deliver(message)
                del message
        except (EOFError, OSError) as error:
            hung = isinstance(error, TimeoutError)
        with self._changed:
            ended.set()
            self._changed.notify_all()
        process.kill()
        process.join()
        sender.join()
        with suppress(OSError):
            connection.close()
        return hung

    def _send(self, connection: MessageSocket, ended: threading.Event) -> None:
        with suppress(OSError):
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._unsent or ended.is_set())
                    if ended.is_set():
                        return
                    messages = self._unsent
                    self._unsent = {}
                connection.send(messages)
