"""How a pretrained network is asked for: at one commit, and from the disk if it is there."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

from annotator.common.hub_cache import downloaded_commit
from annotator.labels.settings import network_of, split_revision

PATIENCE_SECONDS = 20
# The client's telemetry asks the hub even when every file is on the disk.
constants.HF_HUB_DISABLE_TELEMETRY = True
# For a model without safetensors, transformers would send its name and the user's token to an
# online converter.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"


def at_commit(source: str) -> str:
    """A name on the hub as `NAME@COMMIT`. The hub is asked only if the disk has no such model."""
    name, revision = split_revision(source)
    if revision or Path(name).is_absolute():
        return source
    network = network_of(name)
    if not downloaded_commit(network):
        _await_hub(network, "main")
        hf_hub_download(network, "config.json")
    return f"{name}@{downloaded_commit(network)}"


def pretrained(load: Callable[..., Any], source: str, **options: Any) -> Any:
    """Call one of transformers' loaders on a folder, a name, or `NAME@COMMIT`."""
    name, commit = split_revision(at_commit(source))
    name = network_of(name)
    if not commit:
        return load(name, local_files_only=True, **options)
    with suppress(OSError, ValueError):
        return load(name, revision=commit, local_files_only=True, **options)
    _await_hub(name, commit)
    return load(name, revision=commit, **options)


def network_file(source: str, name: str) -> str:
    """The path of one of a network's files, which is downloaded if need be."""
    if (folder := Path(source)).is_absolute():
        if not folder.is_dir():
            raise FileNotFoundError("no such folder")
        return str(folder / name)
    return pretrained(hf_hub_download, source, filename=name)


def _await_hub(name: str, revision: str) -> None:
    """Raise unless the hub answers soon. Its client would go on trying for minutes."""
    get_hf_file_metadata(
        hf_hub_url(name, "config.json", revision=revision), timeout=PATIENCE_SECONDS
    )
