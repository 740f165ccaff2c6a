"""What background jobs need to know about a project, copied out of its labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.jobs.messages import Snapshot
from annotator.labels.answers import What
from annotator.labels.arrays import Box, Floats, Ints
from annotator.labels.edit import Edit, Vectors
from annotator.labels.labels import Labels
from annotator.labels.settings import DEFAULT_ENCODER, OWN_VECTORS, Settings
from annotator.store.cache import cache_folder


@dataclass(frozen=True)
class Catalogue:
    """Arrays are indexed by the project's row numbers; `images` and `items` list those in use."""

    folder: Path
    cache: Path
    encoder: str
    paths: list[str]
    images: Ints
    items: Ints
    item_image: Ints
    item_boxes: Floats
    vectors: list[Vectors]

    @classmethod
    def of(cls, project: Path, labels: Labels, settings: Settings) -> "Catalogue":
        encoder = settings.encoder or (OWN_VECTORS if labels.vectors else DEFAULT_ENCODER)
        return cls(
            project.parent,
            cache_folder(project),
            encoder,
            labels.images.path.tolist(),
            labels.images.live(),
            labels.items.live(),
            labels.items.image.copy(),
            labels.items.boxes(),
            list(labels.vectors) if encoder == OWN_VECTORS else [],
        )

    @staticmethod
    def outdated_by(edit: Edit) -> bool:
        shapes = edit.changes_any("items", "removed", "image", "x", "y", "width", "height")
        return shapes or edit.changes_any("images") or bool(edit.vectors)

    def parts(self) -> list[tuple[int, int, Box | None]]:
        """(item, image, box) for each item that is on an image."""
        items = self.items[self.item_image[self.items] >= 0]
        boxes = self.item_boxes[items]
        whole = np.isnan(boxes[:, 0]).tolist()
        rows = zip(
            items.tolist(), self.item_image[items].tolist(), boxes.tolist(), whole, strict=True
        )
        return [(item, image, None if flag else tuple(box)) for item, image, box, flag in rows]


def take_snapshot(labels: Labels, what: What, revision: int, settings: Settings) -> Snapshot:
    pins = labels.pins
    return Snapshot(
        what,
        revision,
        settings,
        labels.rows(what),
        # In a fixed order, so that reordering the vocabulary changes no estimate.
        np.sort(labels.terms(what).live()),
        labels.sheets[what].values.copy(order="F"),
        labels.items.category.copy(),
        [(int(pins.image[row]), int(pins.tag[row]), pins.shape[row]) for row in pins.live()],
    )
