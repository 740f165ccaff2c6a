"""On a first `./run`, the window opens while PyTorch is still being installed."""

import importlib
import os
import time


def is_installing() -> bool:
    """The installer names a folder that it removes when it has finished, or failed."""
    return os.path.isdir(os.environ.get("ANNOTATOR_INSTALLING", ""))


def await_torch() -> None:
    """Call this before the first import of torch, or of a library that looks for it."""
    while is_installing():
        time.sleep(0.2)
    importlib.invalidate_caches()
