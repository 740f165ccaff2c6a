"""Where the window and its processes record unexpected errors."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs


def log_path() -> Path:
    return platformdirs.user_log_path("annotator") / "annotator.log"


def start_log() -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handlers.append(RotatingFileHandler(log_path(), "a", 10**6, 1, "utf-8", delay=True))
    logging.basicConfig(format="%(asctime)s %(processName)s: %(message)s", handlers=handlers)
