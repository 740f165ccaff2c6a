"""A project's choices of encoder and models."""

from dataclasses import dataclass

DEFAULT_ENCODER = "facebook/dinov2-small"
CLASSIC = "classic"
OWN_VECTORS = "own vectors"

METHODS = ("auto", "transductive", "concat", "br")
TAGGERS = ("auto", "ssplsa", "plsa-words")
VOCABULARIES = ("embeddings", "classic")


@dataclass(frozen=True)
class Settings:
    encoder: str = ""
    """A model's name or folder, or `classic`. Empty: the user's vectors, else the default."""
    method: str = "auto"
    tagger: str = "auto"
    vocabulary: str = "embeddings"
