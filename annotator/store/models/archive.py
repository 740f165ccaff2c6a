"""The model file on disk: a ZIP of JSON, graphs, arrays and tuned weights. Nothing is unpickled."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from annotator.common.arrays import Array
from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import SheetKind
from annotator.store.files import replacing, reporting
from annotator.store.models.card import ModelCard

SUFFIX = ".model"
GRAPH_SUFFIX = ".onnx"
VERSION = 2
CARD = "annotator-model.json"
"""The first member, whose name has a fixed place in the file, even in one that is cut off."""
ZIP_HEADER_BYTES = 30
WEIGHTS = "weights.safetensors"
RECIPE = "network.json"
LOOKALIKES = "lookalikes.npy"


def is_model(path: Path) -> bool:
    """Whether a file is meant as a model file, by its ending or its first bytes."""
    return path.is_file() and (
        path.suffix.lower() in (SUFFIX, GRAPH_SUFFIX) or _begins_as_model(path)
    )


def _begins_as_model(path: Path) -> bool:
    with reporting(path), open(path, "rb") as file:
        head = file.read(ZIP_HEADER_BYTES + len(CARD))
    return head.startswith(b"PK") and head.endswith(CARD.encode())


def refuse_model_target(path: Path) -> None:
    """Raise an error unless a model can be saved there, before the time is spent on it."""
    if path.suffix.lower() not in (SUFFIX, GRAPH_SUFFIX) or path.is_dir():
        raise AnnotatorError(f"{path}: name a file that ends in {SUFFIX} or {GRAPH_SUFFIX}.")
    if not path.absolute().parent.is_dir():
        raise AnnotatorError(f"{path.parent}: no such folder.")


def write_model(
    path: Path,
    card: ModelCard,
    graphs: Mapping[SheetKind, tuple[bytes, Array]],
    tunings: Mapping[str, Path],
    lookalikes: Array,
) -> None:
    """Each sheet's graph comes with its references. `tunings` has each tuned encoder's folder.

    `lookalikes` has a row for each kind of object that is found by its looks.
    """
    with zipfile.ZipFile(path, "w") as archive:

        def put(name: str, content: str | bytes) -> None:
            # Without a date, the same model gives the same file.
            archive.writestr(zipfile.ZipInfo(name), content)

        put(CARD, json.dumps({"format": VERSION} | asdict(card), indent=1, ensure_ascii=False))
        arrays = {LOOKALIKES: lookalikes} if len(lookalikes) else {}
        for what, (graph, references) in graphs.items():
            put(f"{what}.onnx", graph)
            arrays[f"{what}.npy"] = references
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w") as member:
                np.save(member, array, allow_pickle=False)
        for name, folder in tunings.items():
            recipe = json.loads((folder / RECIPE).read_text("utf-8"))
            # It may be a path.
            del recipe["encoder"]
            put(f"tuned/{name}/{RECIPE}", json.dumps(recipe))
            put(f"tuned/{name}/{WEIGHTS}", (folder / WEIGHTS).read_bytes())


class ModelArchive:
    """A model file whose card has been read. The rest is read on request."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not _begins_as_model(path):
            hint = (
                " Only onnxruntime runs an ONNX file."
                if path.suffix.lower() == GRAPH_SUFFIX
                else ""
            )
            raise AnnotatorError(f"{path}: not an annotator model file.{hint}")
        with self.reading() as archive:
            saved = json.loads(archive.read(CARD))
            if saved["format"] > VERSION:
                raise AnnotatorError(
                    f"{path}: written by a newer annotator (model format {saved['format']}; this "
                    f"one reads up to {VERSION}). Upgrade to use it."
                )
            self.format: int = saved["format"]
            self.card = ModelCard.from_json(saved)

    @contextmanager
    def reading(self) -> Iterator[zipfile.ZipFile]:
        """The open archive. Whatever is found amiss in the block is reported as damage."""
        with reporting(self.path), open(self.path, "rb") as file:
            try:
                yield zipfile.ZipFile(file)
            except (
                zipfile.BadZipFile,
                zlib.error,
                AttributeError,
                EOFError,
                LookupError,
                NotImplementedError,
                TypeError,
                ValueError,
            ) as error:
                raise AnnotatorError(
                    f"{self.path}: the model file is cut off or damaged. Copy or save it again."
                ) from error

    def check(self) -> None:
        """Raise an error unless every member has its checksum."""
        with self.reading() as archive:
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)

    def digest(self) -> str:
        with reporting(self.path), open(self.path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]

    def graphs(self) -> dict[SheetKind, tuple[bytes, Array]]:
        """What `write_model` was given."""
        with self.reading() as archive:
            return {
                what: (archive.read(f"{what}.onnx"), _array(archive, f"{what}.npy"))
                for what in SheetKind
                if self.card.columns(what)
            }

    def lookalikes(self) -> dict[str, Array]:
        """By category, the numbers that find it by its looks."""
        names = [name for name, detected_as in self.card.finds.items() if not detected_as]
        with self.reading() as archive:
            return dict(zip(names, _array(archive, LOOKALIKES), strict=True)) if names else {}

    def format1_tree(self) -> tuple[Any, list[Array]]:
        """What a file of format 1 has in place of graphs: a tree of parts, and their arrays."""
        with self.reading() as archive:
            count = sum(name.startswith("arrays/") for name in archive.namelist())
            arrays = [_array(archive, f"arrays/{number}.npy") for number in range(count)]
            return json.loads(archive.read("fitted.json")), arrays

    def unpack_tunings(self, folder: Path, encoder: str) -> dict[str, Path]:
        """Give each tuned encoder a folder below this one, unless it has it. Returns them."""
        folders = {name: folder / str(place) for place, name in enumerate(self.card.tunings)}
        for name, own in folders.items():
            with self.reading() as archive:
                recipe = json.loads(archive.read(f"tuned/{name}/{RECIPE}")) | {"encoder": encoder}
                contents = {RECIPE: json.dumps(recipe).encode()}
                if not (own / WEIGHTS).exists():
                    contents[WEIGHTS] = archive.read(f"tuned/{name}/{WEIGHTS}")
            with reporting(own):
                own.mkdir(parents=True, exist_ok=True)
            for member, content in contents.items():
                with replacing(own / member) as temporary:
                    temporary.write_bytes(content)
        return folders


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    return np.lib.format.read_array(archive.open(name), allow_pickle=False)
