"""What background jobs need to know about a project, copied out of its labels."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from annotator.common.arrays import Floats, Ints, Texts, batches
from annotator.common.levels import Levels
from annotator.common.pages import split_page
from annotator.features.parts import Part
from annotator.features.start import PlannedStart
from annotator.labels.clues.project_clues import ProjectClues
from annotator.labels.edit import Edit, Vectors
from annotator.labels.fields.field import option_name
from annotator.labels.kinds import VOCABULARIES, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.settings import (
    DEFAULT_CLASSIFIER,
    OWN_VECTORS,
    Settings,
    details_key,
    reads_text,
)
from annotator.labels.splits import learnt_splits
from annotator.labels.start import inherited_terms, start_of
from annotator.labels.tables import BOX_FIELDS
from annotator.labels.views.batches import batch_names
from annotator.store.cache.analysis_cache import FileState, cache_folder
from annotator.store.cache.tunings import Tuning, read_tuning
from annotator.vision.picture_file import PictureFile, is_as_shown

Phrases: TypeAlias = dict[Vocabulary, dict[int, list[str]]]
"""By row, what a text encoder reads for an attribute, category or tag."""
_TEXT_FIELDS = ("paths", "item_shapes")


def encoder_of(labels: Labels, settings: Settings) -> str:
    return settings.encoder or (OWN_VECTORS if labels.vectors else settings.usual_encoder)


def _classifier(labels: Labels, settings: Settings) -> str:
    """ImageNet's classes add nothing to an encoder's features, so they run only on request."""
    start = start_of(labels)
    if start and start.classifier:
        return settings.classifier or start.classifier
    is_needed = settings.auxiliary in ("pooling", "propagation")
    return settings.classifier or (DEFAULT_CLASSIFIER if is_needed else "")


def _needs_regions(labels: Labels) -> bool:
    """Only tags learn from regions."""
    return len(labels.tags.live()) > 0


def phrase(text: str) -> str:
    """A name as a text encoder is given it: "a photo of …", in plain words."""
    words = re.sub(r"[_=:/|]+", " ", text).lower().split()
    return f"a photo of {' '.join(words).rstrip('.')}."


def _spoken(name: str, field: str) -> str:
    """A term's name in the order of speech: `colour=red` is "red colour"."""
    return f"{option_name(field, name)} {field}" if field else name


def _phrases(labels: Labels, settings: Settings) -> Phrases:
    phrases: Phrases = {}
    for vocabulary in VOCABULARIES if reads_text(settings.encoder) else ():
        terms = labels.terms(vocabulary)
        phrases[vocabulary] = {
            row: [
                phrase(_spoken(terms.name[row], terms.group[row])),
                *filter(None, [terms.definition[row].lower()]),
            ]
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
    """Each with its page, if that is not the first."""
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
    item_shapes: Texts
    """Each item's outline, or none at all if the encoder has no use for them."""
    with_regions: bool
    classic_regions: bool
    """Whether the classic features are wanted for tags, beside the encoder's."""
    tuning_name: str
    learn_from: tuple[str, ...]
    commits: dict[str, str]
    start: PlannedStart | None
    has_batches: bool
    """Whether more than one import has added items."""
    clues: ProjectClues
    levels: Levels

    @classmethod
    def of(cls, project: Path, labels: Labels, revision: int, settings: Settings) -> "AnalysisPlan":
        encoder = encoder_of(labels, settings)
        start = PlannedStart.of(project, labels)
        return cls(
            revision,
            project.parent,
            cache_folder(project),
            encoder,
            labels.images.addresses(),
            np.stack([labels.images.width, labels.images.height], axis=1),
            labels.images.live(),
            labels.items.live(),
            labels.items.image.copy(),
            labels.items.boxes(),
            list(labels.vectors) if encoder == OWN_VECTORS else [],
            _classifier(labels, settings),
            _phrases(labels, settings),
            labels.items.shape[: None if details_key(encoder) else 0].copy(),
            _needs_regions(labels),
            settings.vocabulary == "classic" or bool(start and start.record.classic_tags),
            settings.tuning if settings.use_tuning and settings.method == "auto" else "",
            learnt_splits(labels, settings.learn_from),
            settings.commits,
            start,
            len(batch_names(labels)) > 1,
            ProjectClues.of(labels, settings),
            settings.levels,
        )

    def __getstate__(self) -> dict[str, Any]:
        # Pickling a million texts one by one would stall every thread.
        state = dict(vars(self))
        for name in _TEXT_FIELDS:
            texts = state[name]
            state[name] = [
                json.dumps(texts[part].tolist()) for part in batches(len(texts), 1, 10_000)
            ]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name in _TEXT_FIELDS:
            state[name] = np.array(
                [text for part in state[name] for text in json.loads(part)], object
            )
        vars(self).update(state)

    def outdated_by(self, edit: Edit, labels: Labels, settings: Settings) -> bool:
        """Whether an edit calls for a new plan.

        `labels` are as they stand after the edit, or after its undoing.
        """
        if not edit.changes:
            return bool(edit.vectors)
        if edit.changes_any("images") or edit.changes_any(
            "items", "removed", "image", "shape", "split", "extra", *BOX_FIELDS
        ):
            return True
        start = self.start and (self.start.record, self.start.places)
        if edit.touches("sources", *VOCABULARIES):
            record = start_of(labels)
            if start != (record and (record, inherited_terms(labels))):
                return True
            if self.clues != ProjectClues.of(labels, settings):
                return True
        if not edit.touches(*VOCABULARIES):
            return False
        needs = _needs_regions(labels), _phrases(labels, settings)
        return needs != (self.with_regions, self.phrases)

    def picture(self, image: int) -> PictureFile:
        width, height = self.sizes[image].tolist()
        name, page = split_page(self.paths[image])
        # Workers see the pictures, but perhaps not the folder that their paths start from.
        path = Path(os.path.normpath(self.folder / name))
        return PictureFile(path, (width, height) if width and height else None, page, self.levels)

    def digest_in(self, state: FileState | None) -> str:
        """What the cache names a picture's results by; empty if they are of other pixels."""
        return state.digest if state and is_as_shown(state.look, state.kind, self.levels) else ""

    def tuning(self) -> Tuning | None:
        """The tuned encoder to use. One that has learnt from other splits would leak them."""
        found = read_tuning(self.cache, self.tuning_name) if self.tuning_name else None
        suits = found and (found.encoder, found.learn_from) == (self.encoder, self.learn_from)
        return found if suits else None

    def usable_start(self) -> PlannedStart | None:
        """The model that the project started from, unless it was made with another encoder."""
        return self.start if self.start and self.start.record.encoder == self.encoder else None

    def tuning_folders(self) -> dict[str, Path]:
        """By name, the folder of each tuned encoder in use: the start's, and the project's own."""
        start = self.usable_start()
        folders = start.tuning_folders(self.commits) if start else {}
        tuning = self.tuning()
        return folders | ({tuning.name: tuning.folder(self.cache)} if tuning else {})

    def parts(self) -> list[tuple[int, int, Part]]:
        """(item, image, part) for each item that is on an image."""
        items = self.items[self.item_image[self.items] >= 0]
        boxes = self.item_boxes[items]
        whole = np.isnan(boxes[:, 0]).tolist()
        shapes = self.item_shapes[items].tolist() if len(self.item_shapes) else [""] * len(items)
        parts = (
            Part() if is_whole else Part(tuple(box), shape)
            for box, shape, is_whole in zip(boxes.tolist(), shapes, whole, strict=True)
        )
        return list(zip(items.tolist(), self.item_image[items].tolist(), parts, strict=True))
