"""Names a pretrained network without a path, and finds it again by that name."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from annotator.common.errors import AnnotatorError
from annotator.common.hub_cache import downloaded_commit
from annotator.labels.settings import network_of, pinned, split_revision
from annotator.store.files import reporting
from annotator.store.models.card import Pretrained


def identify(source: str, commits: Mapping[str, str]) -> Pretrained:
    """The record of a network that has been used here, given its name or folder."""
    if (folder := Path(source)).is_absolute():
        digest = _digest(folder)
        # So that a model file finds it on this computer, though it holds no path.
        with suppress(OSError):
            _note(digest).parent.mkdir(parents=True, exist_ok=True)
            _note(digest).write_text(source, "utf-8")
        return Pretrained(folder.name, digest, is_folder=True)
    name, revision = split_revision(pinned(source, commits))
    if not Pretrained(name).is_network:
        return Pretrained(name)
    return Pretrained(name, revision or downloaded_commit(network_of(name)))


def locate(wanted: Pretrained, model: Path) -> str:
    """What to load for a network that a model file names. Raises if its folder is missing."""
    if not wanted.is_folder:
        return f"{wanted.name}@{wanted.revision}" if wanted.revision else wanted.name
    folders = [model.resolve().parent / Path(wanted.name).name]
    with suppress(OSError, ValueError):
        folders.append(Path(_note(wanted.revision).read_text("utf-8")))
    for folder in folders:
        if folder.is_dir() and _digest(folder) == wanted.revision:
            return str(folder)
    raise AnnotatorError(
        f"{model}: it needs the encoder folder “{wanted.name}” as it was when the model was saved. "
        "Put that folder beside the model file."
    )


def as_setting(located: str, commits: Mapping[str, str]) -> str:
    """The name for a project's settings: without the commit, unless the project uses another."""
    name, revision = split_revision(located)
    is_usual = revision and (commits.get(name) or downloaded_commit(network_of(name))) in (
        "",
        revision,
    )
    return name if is_usual else located


def _digest(folder: Path) -> str:
    digests = []
    with reporting(folder):
        for path in sorted(folder.glob("*.safetensors")):
            with open(path, "rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(digests)).hexdigest()[:32]


def _note(digest: str) -> Path:
    return platformdirs.user_data_path("annotator") / "encoder-folders" / Path(digest).name
