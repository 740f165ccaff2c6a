"""Finds an encoder by its name, and loads it once in each process."""

import threading
from functools import cache
from pathlib import Path

from annotator.common.memory import collector_paused
from annotator.labels.settings import CLASSIC, CLASSIFIER_PREFIX, TUNED_PREFIX, is_quick
from annotator.vision.encoders.classic import ClassicEncoder
from annotator.vision.encoders.protocol import Encoder
from annotator.vision.installing import has_torch, need_torch

_lock = threading.Lock()
_loaded: dict[str, Encoder] = {}


def load_encoder(name: str) -> Encoder:
    """The encoder with this name, loaded on first use.

    `name` is `classic`, a `classifier_key`, a vision transformer's name or folder, or a tuned
    encoder's folder after `TUNED_PREFIX`.
    """
    name = resolved(name)
    with _lock:
        if name not in _loaded:
            with collector_paused():
                _loaded[name] = _build(name)
        return _loaded[name]


@cache
def resolved(name: str) -> str:
    """The same name, with the commit of its network if that is on the hub."""
    # timm has short names of its own, which it looks up itself.
    is_short = name.startswith(CLASSIFIER_PREFIX) and "/" not in name
    if name == CLASSIC or name.startswith(TUNED_PREFIX) or is_short:
        return name
    # Imported late, since the classic features need no hub.
    from annotator.vision.hub import at_commit

    network = name.removeprefix(CLASSIFIER_PREFIX)
    return name.removesuffix(network) + at_commit(network)


def _build(name: str) -> Encoder:
    if name == CLASSIC:
        return ClassicEncoder()
    # Imported late, since each needs large libraries that the others do not.
    if not name.startswith((CLASSIFIER_PREFIX, TUNED_PREFIX)):
        from annotator.vision.encoders.dinov2 import Dinov2Encoder, runs_without_torch

        if is_quick(name) or (not has_torch() and runs_without_torch(name)):
            return Dinov2Encoder(name)
    need_torch()
    from annotator.vision.encoders.neural import ImageNetClassifier, TransformerEncoder

    if name.startswith(CLASSIFIER_PREFIX):
        return ImageNetClassifier(name.removeprefix(CLASSIFIER_PREFIX))
    if name.startswith(TUNED_PREFIX):
        from annotator.vision.tuning.network import FieldNetwork

        return FieldNetwork.load(Path(name.removeprefix(TUNED_PREFIX)))
    return TransformerEncoder(name)


def is_accelerated(name: str) -> bool:
    """Whether an encoder runs on a graphics processor, which leaves the cores free to decode."""
    return getattr(load_encoder(name), "is_accelerated", False)
