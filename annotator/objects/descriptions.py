"""What one network has said of each picture, kept in the project's cache."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import Image

from annotator.common.arrays import Array, Floats
from annotator.common.errors import AnnotatorError
from annotator.features.plan import AnalysisPlan
from annotator.labels.settings import pinned
from annotator.objects.prompts import DECODED_SIDE
from annotator.store.cache.row_store import RowStore, file_key
from annotator.vision.decode import UnreadableImage

# The number changes whenever a network is given pictures differently.
FILE_NAME = "objects-1.sqlite"

Describe = Callable[[Image.Image], Array]


class Description(NamedTuple):
    scales: Floats
    """What turns a box from shares into pixels."""
    output: Array


class Descriptions:
    def __init__(self, store: RowStore, plan: AnalysisPlan, network: str) -> None:
        self._store = store
        self._plan = plan
        self.network = network
        self.source = pinned(network, plan.commits)
        """What to load it by."""
        self._keys: dict[int, bytes] = {}
        for image in plan.images.tolist():
            file = plan.picture(image)
            with suppress(OSError, ValueError):
                self._keys[image] = file_key(
                    file.path, file.look(), plan.paths[image], file.stated, network
                )
        self.done = {image: key for image, key in self._keys.items() if store.has(key)}
        """By image, a key that changes with its file."""

    def lacking(self) -> list[int]:
        return [image for image in self._keys if image not in self.done]

    def compute(self, describe: Describe, image: int) -> bytes | None:
        """For any thread. None if the picture cannot be read."""
        try:
            picture = self._plan.picture(image).read(DECODED_SIDE)
        except UnreadableImage:
            return None
        data = io.BytesIO()
        np.save(data, np.tile([picture.width, picture.height], 2))
        np.save(data, describe(picture.pixels))
        return data.getvalue()

    def put(self, image: int, data: bytes | None) -> None:
        if data is not None:
            self._store.put([(self._keys[image], data)])
            self.done[image] = self._keys[image]

    def __getitem__(self, image: int) -> Description:
        if (saved := self._store.get(self.done[image])) is None:
            raise AnnotatorError(f"{self._store.path} was damaged, and is now empty. Search again.")
        data = io.BytesIO(saved)
        return Description(np.load(data), np.load(data))
