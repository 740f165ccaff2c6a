"""How a pretrained network is asked for, at a given commit if need be."""

from collections.abc import Callable
from typing import Any

from annotator.labels.settings import split_revision


def pretrained(load: Callable[..., Any], source: str, **options: Any) -> Any:
    """Call one of transformers' loaders on a folder, a name, or `NAME@COMMIT`."""
    name, revision = split_revision(source)
    return load(name, revision=revision or "main", **options)
