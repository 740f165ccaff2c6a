"""A project's choices of encoder and models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

DEFAULT_ENCODER = "facebook/dinov2-small"
CLASSIC = "classic"
OWN_VECTORS = "own vectors"

Method: TypeAlias = Literal["auto", "transductive", "concat", "br"]
Tagger: TypeAlias = Literal["auto", "ssplsa", "plsa-words"]
VisualVocabulary: TypeAlias = Literal["embeddings", "classic"]


@dataclass(frozen=True)
class Settings:
    encoder: str = ""
    """A model's name or folder, or `classic`. Empty: the user's vectors, else the default."""
    method: Method = "auto"
    tagger: Tagger = "auto"
    vocabulary: VisualVocabulary = "embeddings"


def encoder_name(typed: str) -> str:
    """A model folder is remembered by its full path, so that it is found from anywhere."""
    folder = Path(typed).expanduser()
    return str(folder.resolve()) if typed not in ("", CLASSIC) and folder.is_dir() else typed
