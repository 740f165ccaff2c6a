"""The two sources of proposals: the detector, and likeness to examples."""

from collections.abc import Callable, Hashable
from typing import Protocol

import numpy as np

from annotator.common.arrays import Array, Floats, Ints
from annotator.learn.objects.detections import detected
from annotator.learn.objects.lookalikes import LookalikeFinder
from annotator.learn.objects.proposals import Proposals, unit_rows
from annotator.objects.descriptions import Describe, Descriptions
from annotator.objects.kinds import EVERYDAY_KINDS
from annotator.objects.search import ObjectSearch, WantedKind
from annotator.vision.installing import need_torch

LEAST_CHANCE = 0.2
# Of the kinds that nobody has named, many are of no interest.
LEAST_CHANCE_UNASKED = 0.35
MOST_EXAMPLES = 100
# With this many examples of its own, a project no longer goes by the model that it started from.
EXAMPLES_TO_OVERRULE = 30
BACKGROUND_PICTURES = 300
BACKGROUND_PATCHES = 6000

Propose = Callable[[Array], Proposals]


class Proposer(Protocol):
    stage: str
    kinds: list[WantedKind]
    descriptions: Descriptions

    def load(self) -> Describe: ...

    def prepare(self, output: Array) -> Array:
        """A picture's description as `Propose` takes it."""

    def basis(self, kind: WantedKind) -> Hashable:
        """Changes whenever the kind's proposals for one and the same picture would."""

    def fit(self, kind: WantedKind) -> Propose | None: ...


class DetectionProposer:
    stage = "detecting objects"

    def __init__(self, search: ObjectSearch, descriptions: Descriptions) -> None:
        self.kinds = [kind for kind in search.kinds if kind.detected_as is not None]
        self.descriptions = descriptions

    def load(self) -> Describe:
        need_torch()
        from annotator.vision.objects.detector import Detector

        return Detector(self.descriptions.source, EVERYDAY_KINDS).detect

    def prepare(self, output: Array) -> Array:
        return output

    def basis(self, kind: WantedKind) -> Hashable:
        return None

    def fit(self, kind: WantedKind) -> Propose | None:
        least = LEAST_CHANCE if kind.is_asked_for else LEAST_CHANCE_UNASKED
        return lambda rows: detected(rows, kind.detected_as or 0, least)


class ExampleProposer:
    stage = "matching examples"

    def __init__(self, search: ObjectSearch, descriptions: Descriptions) -> None:
        self.kinds = [kind for kind in search.kinds if kind.detected_as is None]
        self.descriptions = descriptions
        self._made = search.made
        self._taught = search.taught
        self._background: tuple[int, Floats] = 0, np.zeros(0)

    def load(self) -> Describe:
        need_torch()
        from annotator.vision.objects.patches import PatchEncoder

        return PatchEncoder(self.descriptions.source).describe

    def prepare(self, output: Array) -> Array:
        return unit_rows(output.astype(np.float32))

    def basis(self, kind: WantedKind) -> Hashable:
        own = self._made.take(self._examples(kind))
        keys = tuple(self.descriptions.done[image] for image in own.images.tolist())
        return keys, own.boxes.tobytes(), self._background_count()

    def fit(self, kind: WantedKind) -> Propose | None:
        finder = self.lookalike_finder(kind)
        return finder.propose if finder else None

    def lookalike_finder(self, kind: WantedKind) -> LookalikeFinder | None:
        own = self._made.take(self._examples(kind))
        if kind.name in self._taught and len(own) < EXAMPLES_TO_OVERRULE:
            return LookalikeFinder.from_numbers(self._taught[kind.name])
        examples = []
        for image in np.unique(own.images).tolist():
            scales, output = self.descriptions[image]
            boxes = own.boxes[own.images == image] / scales
            on_picture = ((boxes[:, :2] < 1) & (boxes[:, :2] + boxes[:, 2:] > 0)).all(axis=1)
            if on_picture.any():
                examples.append((self.prepare(output), boxes[on_picture]))
        return LookalikeFinder.fit(examples, self._background_patches()) if examples else None

    def _examples(self, kind: WantedKind) -> Ints:
        """The latest, among those on described pictures."""
        rows = np.flatnonzero(self._made.kinds == kind.name)
        described = np.isin(self._made.images[rows], list(self.descriptions.done))
        return rows[described][-MOST_EXAMPLES:]

    def _background_count(self) -> int:
        return min(len(self.descriptions.done), BACKGROUND_PICTURES)

    def _background_patches(self) -> Floats:
        if self._background[0] != (count := self._background_count()):
            random = np.random.default_rng(0)
            patches = []
            for image in random.permutation(sorted(self.descriptions.done))[:count].tolist():
                output = self.descriptions[image].output
                flat = output.reshape(-1, output.shape[2])
                patches.append(flat[random.permutation(len(flat))[: BACKGROUND_PATCHES // count]])
            self._background = count, self.prepare(np.concatenate(patches))
        return self._background[1]
