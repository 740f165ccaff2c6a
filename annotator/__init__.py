"""Label images with attributes and tags; a model completes the rest."""

import importlib
from typing import TYPE_CHECKING

from annotator.version import __version__

if TYPE_CHECKING:
    from annotator.api.model import Model
    from annotator.api.project import Project
    from annotator.common.errors import AnnotatorError
    from annotator.learn.estimator import AttributeCompleter

__all__ = ["AnnotatorError", "AttributeCompleter", "Model", "Project", "__version__"]

_HOMES = {
    "AnnotatorError": "common.errors",
    "AttributeCompleter": "learn.estimator",
    "Model": "api.model",
    "Project": "api.project",
}


def __getattr__(name: str) -> object:
    """On first use, since the window must not load scikit-learn."""
    if name not in _HOMES:
        raise AttributeError(f"module 'annotator' has no attribute {name!r}")
    return getattr(importlib.import_module(f"annotator.{_HOMES[name]}"), name)
