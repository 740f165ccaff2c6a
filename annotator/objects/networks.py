"""Which networks find and outline objects, and what it takes to get them."""

from dataclasses import dataclass, replace
from typing import Any

from annotator.labels.settings import EXACT_ENCODER, split_revision
from annotator.vision.installing import torch_note

DETECTOR = "facebook/detr-resnet-50"
SEGMENTER = "facebook/sam2.1-hiera-tiny"
OBJECT_SETTINGS = "objects"
"""The name under which a project remembers them."""
MEGABYTES = {DETECTOR: 167, SEGMENTER: 156, EXACT_ENCODER: 88}


@dataclass(frozen=True)
class ObjectSettings:
    """A project's choices for finding and outlining. A network is a name or a folder."""

    kinds: tuple[str, ...] = ()
    """What to find. Empty for the project's categories."""
    everything: bool = False
    """Whether every everyday kind is wanted beside the categories."""
    use_detector: bool = True
    detector: str = DETECTOR
    patch_encoder: str = EXACT_ENCODER
    segmenter: str = SEGMENTER

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ObjectSettings":
        return replace(cls(**saved), kinds=tuple(saved.get("kinds", ())))


def download_note(networks: list[str]) -> str:
    """A sentence on those that are not on this computer yet, with their sizes; or empty."""
    # Imported late, since it slows the window's start.
    from huggingface_hub import try_to_load_from_cache

    sizes = [
        f"{name} ({MEGABYTES[name]} MB)"
        for name, _ in map(split_revision, networks)
        if name in MEGABYTES
        and not isinstance(try_to_load_from_cache(name, "model.safetensors"), str)
    ]
    download = f"This downloads {' and '.join(sizes)}, once." * bool(sizes)
    return f"{download} {torch_note()}".strip()
