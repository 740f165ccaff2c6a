"""What background jobs need to know about a project, copied out of its labels."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from annotator.common.arrays import Box, Floats, Ints, Texts, batches
from annotator.labels.edit import Edit, Vectors
from annotator.labels.kinds import VOCABULARIES, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.settings import (
    CLASSIC,
    DEFAULT_CLASSIFIER,
    DEFAULT_ENCODER,
    OWN_VECTORS,
    Settings,
    reads_text,
)
from annotator.labels.tables import BOX_FIELDS, NONE
from annotator.store.cache.analysis_cache import cache_folder

Phrases: TypeAlias = dict[Vocabulary, dict[int, list[str]]]
"""By row, what a text encoder reads for an attribute, category or tag."""


def _encoder(labels: Labels, settings: Settings) -> str:
    return settings.encoder or (OWN_VECTORS if labels.vectors else DEFAULT_ENCODER)


def _classifier(labels: Labels, settings: Settings) -> str:
    if settings.auxiliary == "auto":
        # A text encoder knows more than ImageNet does, and `classic` promises no download.
        able = settings.encoder != CLASSIC and not reads_text(settings.encoder)
        needed = able and not has_categories(labels.items.category[labels.items.included()])
        needed = needed and len(labels.attributes.live()) + len(labels.categories.live()) > 0
    else:
        needed = settings.auxiliary != "categories"
    return settings.classifier or (DEFAULT_CLASSIFIER if needed else "")


def has_categories(categories: Ints) -> bool:
    """Whether the items have at least two different categories, which can tell them apart."""
    given = categories[categories != NONE]
    return len(given) > 0 and bool(np.ptp(given))


def phrase(text: str) -> str:
    """A name as a text encoder is given it: "a photo of …"."""
    return f"a photo of {' '.join(text.replace('_', ' ').lower().split()).rstrip('.')}."


def _phrases(labels: Labels, settings: Settings) -> Phrases:
    phrases: Phrases = {}
    for vocabulary in VOCABULARIES if reads_text(settings.encoder) else ():
        terms = labels.terms(vocabulary)
        phrases[vocabulary] = {
            row: [phrase(terms.name[row]), *filter(None, [terms.definition[row].lower()])]
            for row in terms.live().tolist()
        }
    return phrases


@dataclass(frozen=True, eq=False)
class AnalysisPlan:
    """What to analyse in a project, and with which models.

    Arrays are indexed by the project's row numbers; `images` and `items` list those in use.
    """

    revision: int
    """The project's revision when this was copied out of it."""
    folder: Path
    cache: Path
    encoder: str
    paths: Texts
    sizes: Ints
    """images × 2: width and height, as sources stated them."""
    images: Ints
    items: Ints
    item_image: Ints
    item_boxes: Floats
    vectors: list[Vectors]
    classifier: str
    """The ImageNet classifier's name; empty when its posteriors are not needed."""
    phrases: Phrases

    @classmethod
    def of(cls, project: Path, labels: Labels, revision: int, settings: Settings) -> "AnalysisPlan":
        encoder = _encoder(labels, settings)
        return cls(
            revision,
            project.parent,
            cache_folder(project),
            encoder,
            labels.images.path.copy(),
            np.stack([labels.images.width, labels.images.height], axis=1),
            labels.images.live(),
            labels.items.live(),
            labels.items.image.copy(),
            labels.items.boxes(),
            list(labels.vectors) if encoder == OWN_VECTORS else [],
            _classifier(labels, settings),
            _phrases(labels, settings),
        )

    def __getstate__(self) -> dict[str, Any]:
        # Pickling a million texts one by one would stall every thread.
        parts = batches(len(self.paths), 1, 10_000)
        return vars(self) | {"paths": [json.dumps(self.paths[part].tolist()) for part in parts]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        paths = [path for part in state["paths"] for path in json.loads(part)]
        vars(self).update(state, paths=np.array(paths, object))

    def outdated_by(self, edit: Edit, labels: Labels, settings: Settings) -> bool:
        """Whether an edit calls for a new plan.

        `labels` are as they stand after the edit, or after its undoing.
        """
        if not edit.changes:
            return bool(edit.vectors)
        if edit.changes_any("images") or edit.changes_any("items", "removed", "image", *BOX_FIELDS):
            return True
        if not edit.touches(*VOCABULARIES) and not edit.changes_any(
            "items", "category", "excluded"
        ):
            return False
        needs = _classifier(labels, settings), _phrases(labels, settings)
        return needs != (self.classifier, self.phrases)

    def parts(self) -> list[tuple[int, int, Box | None]]:
        """(item, image, box) for each item that is on an image."""
        items = self.items[self.item_image[self.items] >= 0]
        boxes = self.item_boxes[items]
        whole = np.isnan(boxes[:, 0]).tolist()
        rows = zip(
            items.tolist(), self.item_image[items].tolist(), boxes.tolist(), whole, strict=True
        )
        return [(item, image, None if flag else tuple(box)) for item, image, box, flag in rows]
