"""Turns a project's images into regions and vectors in the cache, resuming where it stopped."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import islice
from typing import Any, Protocol

from PIL import Image

from annotator.jobs.catalogue import Catalogue
from annotator.jobs.messages import Progress
from annotator.labels.arrays import Box, Floats, Ints
from annotator.labels.errors import AnnotatorError
from annotator.labels.settings import CLASSIC, OWN_VECTORS
from annotator.store.cache import TEXT, Cache, FileState, classifier_key, part_name
from annotator.vision.classic import ClassicEncoder
from annotator.vision.decode import UnreadableImage, cause, read_picture
from annotator.vision.ncuts import SIDE, find_regions

BATCH = 8


class Encoder(Protocol):
    def encode(self, images: list[Image.Image], maps: list[Ints | None]) -> list[Floats]: ...


class Analyser:
    """Keeps loaded models between runs."""

    def __init__(self) -> None:
        self._models: dict[str, Any] = {CLASSIC: ClassicEncoder()}
        self._failures: dict[str, str] = {}

    def run(
        self, catalogue: Catalogue, first: Callable[[], Sequence[int]] = list
    ) -> Iterator[Progress]:
        """Analyse whatever is missing, yielding after each batch. `first` names urgent images."""
        images, encoder = _Images(catalogue), catalogue.encoder
        classifier = classifier_key(catalogue.classifier)

        def steps() -> Iterator[tuple[str, int, int]]:
            yield from self.read_names(catalogue)
            if encoder not in (CLASSIC, OWN_VECTORS):
                yield from self._pass(images, encoder, "analysing", first, with_boxes=True)
            # Tags can always use classic region features; items need them only for want of better.
            if encoder == CLASSIC or encoder in self._failures:
                yield from self._pass(images, CLASSIC, "analysing", first, with_boxes=True)
            if catalogue.classifier:
                yield from self._pass(images, classifier, "classifying", first, with_boxes=True)
            yield from self._pass(images, CLASSIC, "describing regions", first, with_boxes=False)
            yield "", 0, 0

        for step in steps():
            warning = self._failures.get(encoder) or self._failures.get(classifier, "")
            yield Progress(*step, dict(images.problems), warning)

    def read_names(self, catalogue: Catalogue) -> Iterator[tuple[str, int, int]]:
        """Encode the phrases that the cache lacks, yielding the stage, done and total."""
        wanted = {
            text for rows in catalogue.phrases.values() for texts in rows.values() for text in texts
        }
        cache, name = Cache(catalogue.cache), catalogue.encoder
        texts = sorted(wanted - {part for _, part in cache.parts(name)}) if wanted else []
        if texts and (yield from self._load(name)):
            for start in range(0, len(texts), 2 * BATCH):
                yield "reading names", start, len(texts)
                batch = texts[start : start + 2 * BATCH]
                vectors = self._models[name].encode_texts(batch)
                cache.put_vectors(
                    name, [(TEXT, t, v[None]) for t, v in zip(batch, vectors, strict=True)]
                )

    def encode_text(self, name: str, text: str) -> Floats:
        list(self._load(name))
        if name in self._failures:
            raise AnnotatorError(self._failures[name])
        return self._models[name].encode_texts([text])[0]

    def _pass(
        self,
        images: "_Images",
        name: str,
        stage: str,
        first: Callable[[], Sequence[int]],
        with_boxes: bool,
    ) -> Iterator[tuple[str, int, int]]:
        waiting = images.waiting(name, with_boxes)
        total = len(images.catalogue.images) - len(images.problems)
        loaded = waiting and (yield from self._load(name))
        while waiting and loaded:
            yield stage, total - len(waiting), total
            urgent = [image for image in first() if image in waiting]
            batch: dict[int, list[Box | None]] = {}
            for image in dict.fromkeys([*urgent, *islice(waiting, BATCH)]):
                batch[image] = waiting.pop(image)
                if sum(map(len, batch.values())) >= BATCH:
                    break
            images.describe(batch, name, self._models[name])

    def _load(self, key: str) -> Generator[tuple[str, int, int], None, bool]:
        """Returns whether the model is ready."""
        name = key.removeprefix(classifier_key(""))
        if key not in self._models and key not in self._failures:
            yield f"loading {name}", 0, 0
            try:
                from annotator.vision.neural import Classifier, NeuralEncoder

                self._models[key] = NeuralEncoder(name) if key == name else Classifier(name)
            except Exception as error:  # Hubs, torch and model code raise unrelated types.
                reason = (str(error).strip() or type(error).__name__).splitlines()[0]
                instead = "classic features are used" if key == name else "ImageNet is not used"
                self._failures[key] = f"{name} could not be loaded, so {instead}: {reason}"
        return key in self._models


class _Images:
    """One run's view of the image files and of what the cache holds for them."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.cache = Cache(catalogue.cache)
        self.problems: dict[int, str] = {}
        self._digests: dict[int, str] = {}
        known = self.cache.files()
        for image in catalogue.images.tolist():
            path = catalogue.paths[image]
            try:
                stat = (catalogue.folder / path).stat()
            except OSError as error:
                self.problems[image] = cause(error)
                continue
            if path in known and known[path][:2] == (stat.st_size, stat.st_mtime_ns):
                self._digests[image] = known[path].digest

    def waiting(self, encoder: str, with_boxes: bool) -> dict[int, list[Box | None]]:
        """By image, the parts that an encoder has yet to describe; None is the whole image."""
        boxes: dict[int, list[Box]] = defaultdict(list)
        for _, image, box in self.catalogue.parts() if with_boxes else []:
            if box:
                boxes[image].append(box)
        done = self.cache.parts(encoder)
        waiting = {}
        for image in self.catalogue.images.tolist():
            digest = self._digests.get(image)
            parts = [box for box in [None, *boxes[image]] if (digest, part_name(box)) not in done]
            if parts and image not in self.problems:
                waiting[image] = parts
        return waiting

    def describe(self, batch: dict[int, list[Box | None]], name: str, encoder: Encoder) -> None:
        keys, crops, maps = [], [], []
        for image, boxes in batch.items():
            path = self.catalogue.paths[image]
            try:
                digest = self._digest(image)
                width, height = self.catalogue.sizes[image].tolist()
                stated = (width, height) if width else None
                picture = read_picture(
                    self.catalogue.folder / path, SIDE, [b for b in boxes if b], stated
                )
            except (OSError, UnreadableImage) as error:
                self.problems[image] = cause(error)
                continue
            for box in boxes:
                keys.append((digest, part_name(box)))
                crops.append(picture.crop(box))
                maps.append(None if box else self._regions(path, digest, picture.pixels))
        vectors: list[Floats] = []
        for start in range(0, len(crops), 2 * BATCH):
            chunk = slice(start, start + 2 * BATCH)
            vectors += encoder.encode(crops[chunk], maps[chunk])
        self.cache.put_vectors(
            name, [(*key, rows) for key, rows in zip(keys, vectors, strict=True)]
        )

    def _digest(self, image: int) -> str:
        if image not in self._digests:
            path = self.catalogue.paths[image]
            stat = (self.catalogue.folder / path).stat()
            with open(self.catalogue.folder / path, "rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
            self.cache.put_files({path: FileState(stat.st_size, stat.st_mtime_ns, digest)})
            self._digests[image] = digest
        return self._digests[image]

    def _regions(self, path: str, digest: str, pixels: Image.Image) -> Ints:
        regions = self.cache.region_map(path)
        if regions is None:
            regions = find_regions(pixels)
            self.cache.put_regions(digest, regions)
        return regions
