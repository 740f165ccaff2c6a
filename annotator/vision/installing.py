"""PyTorch is most of an installation, and the usual job does without it."""

import importlib
import importlib.util
import os
import subprocess
import sys
from functools import cache

from annotator.common.errors import AnnotatorError

INSTALLER = "ANNOTATOR_INSTALLER"
"""The variable in which `./run` names the script that can add it."""
PACKAGES = ("torch", "torchvision", "transformers", "timm", "onnxscript")


def extra_advice(extra: str) -> str:
    """It names this Python, whose pip reads the extra from the annotator that is installed."""
    return f'Run: "{sys.executable}" -m pip install "annotator[{extra}]"'


def has_torch() -> bool:
    """Whether PyTorch and the libraries that go with it are there. None is imported."""
    return all(map(importlib.util.find_spec, PACKAGES))


def torch_note() -> str:
    """A sentence for a person who is about to need PyTorch; empty if it is there."""
    if has_torch():
        return ""
    if INSTALLER in os.environ:
        return "PyTorch is installed first, which takes up to 5 GB."
    return f"This needs PyTorch. {extra_advice('torch')}"


@cache
def need_torch() -> None:
    """Call this before the first import of torch, or of a library that looks for it."""
    # Also if it seems to be there, since another process may be halfway through installing it.
    if installer := os.environ.get(INSTALLER):
        subprocess.call([sys.executable, installer, "torch"])
        importlib.invalidate_caches()
    if not has_torch():
        raise AnnotatorError(f"This needs PyTorch, which is not installed. {extra_advice('torch')}")
