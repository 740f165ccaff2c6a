"""A project's choices of encoder and models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from annotator.common.levels import AUTOMATIC, Levels

EXACT_ENCODER = "facebook/dinov2-small"
QUICK_ENCODER = f"{EXACT_ENCODER}+quick"
"""The same network in whole numbers. Its vectors differ, as its name does."""
CLASSIC = "classic"
OWN_VECTORS = "own vectors"
TEXT_ENCODER = "google/siglip2-base-patch16-224"
"""The larger encoder on offer. It also reads names, and searches by text."""
DEFAULT_CLASSIFIER = "timm/resnet18.a1_in1k"
CLASSIFIER_PREFIX = "posteriors:"
TUNED_PREFIX = "tuned:"

Method: TypeAlias = Literal["auto", "transductive", "concat", "br"]
Auxiliary: TypeAlias = Literal["auto", "categories", "pooling", "propagation"]
Tagger: TypeAlias = Literal["auto", "ssplsa", "plsa-words"]
VisualVocabulary: TypeAlias = Literal["embeddings", "classic"]


@dataclass(frozen=True)
class Settings:
    """A project's choices of encoder and models, and of the splits that they learn from."""

    encoder: str = ""
    """A model's name or folder, or `classic`. Empty: the user's vectors, else `usual_encoder`."""
    usual_encoder: str = QUICK_ENCODER
    """It is chosen when the project is made, so that what has been analysed stays in use."""
    classifier: str = ""
    """An ImageNet model, always run. Empty: the default one, and only when it is needed."""
    method: Method = "auto"
    auxiliary: Auxiliary = "auto"
    tagger: Tagger = "auto"
    vocabulary: VisualVocabulary = "embeddings"
    learn_from: tuple[str, ...] = ()
    """The splits whose answers the models see. Empty for all but test and validation splits."""
    tuning: str = ""
    """The name of a tuned encoder in the cache, if there is one."""
    use_tuning: bool = True
    ignored_details: tuple[str, ...] = ()
    """The names of the details that the models do not see."""
    levels: Levels = AUTOMATIC
    commits: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """By name, the commit of each network that the project has used. It never changes."""


def is_quick(source: str) -> bool:
    return split_revision(source)[0] == QUICK_ENCODER


def network_of(name: str) -> str:
    """The name that an encoder's weights have on the hub."""
    return EXACT_ENCODER if name == QUICK_ENCODER else name


def reads_text(encoder: str) -> bool:
    """Whether an encoder puts texts and pictures in one space. Told by name, without loading it."""
    return "siglip" in encoder.lower()


def details_key(encoder: str) -> str:
    """The cache's name for an encoder's details; empty if it gives none."""
    if encoder in (CLASSIC, OWN_VECTORS) or encoder.startswith((CLASSIFIER_PREFIX, TUNED_PREFIX)):
        return ""
    return f"details:{encoder}"


def encoder_name(typed: str) -> str:
    """The name to save for a typed encoder. A folder gets its full path, to be found anywhere."""
    folder = Path(typed).expanduser()
    return str(folder.resolve()) if typed not in ("", CLASSIC) and folder.is_dir() else typed


def split_revision(source: str) -> tuple[str, str | None]:
    """`NAME@COMMIT` as its two parts. A folder, or a name alone, has no commit."""
    name, _, revision = source.partition("@")
    return (name, revision) if revision and not Path(source).is_absolute() else (source, None)


def pinned(name: str, commits: Mapping[str, str]) -> str:
    """What to load for a network: `NAME@COMMIT` if its commit is known."""
    return f"{name}@{commits[name]}" if name in commits else name


def classifier_key(name: str) -> str:
    """The name of an ImageNet classifier when it serves as an encoder, giving posteriors."""
    return CLASSIFIER_PREFIX + name
