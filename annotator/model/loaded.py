"""A model file in memory, which judges a few pictures at a time on any thread or worker."""

import threading
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from annotator.common.arrays import Floats
from annotator.common.errors import AnnotatorError
from annotator.features.batches import try_loading
from annotator.features.parts import Part
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.settings import TUNED_PREFIX, classifier_key
from annotator.labels.suggestions import Suggestions
from annotator.learn.clues.marks import with_details
from annotator.learn.measures import Judgement
from annotator.model.measuring import MeasuredPicture, Networks, PictureMeasures, read_scene
from annotator.objects.prompts import DECODED_SIDE
from annotator.objects.taught import SavedFinder
from annotator.store.cache.row_store import file_key
from annotator.store.models.archive import ModelArchive
from annotator.store.models.pretrained import locate
from annotator.training.earlier import read_saved_models
from annotator.vision.decode import UnreadableImage, cause, picture_of
from annotator.vision.picture_file import PictureFile


class ModelAddress(NamedTuple):
    """All that a worker needs to load a model. It is small to send."""

    path: Path
    digest: str
    encoder: str
    classifier: str

    @classmethod
    def of(cls, archive: ModelArchive) -> "ModelAddress":
        """Raises an error if the file is damaged, or a network's folder is missing."""
        archive.check()
        networks = archive.card.encoder, archive.card.classifier
        found = (locate(network, archive.path) if network else "" for network in networks)
        return cls(archive.path.resolve(), archive.digest(), *found)


class PictureJob(NamedTuple):
    """One picture, and the items on it."""

    picture: PictureFile | Image.Image
    parts: list[Part]
    categories: list[int]
    """For each item, as in the measure `CATEGORIES`."""
    details: list[dict[str, str]]
    """For each item, by folded name. The picture's own are its first item's."""


def job_key(address: ModelAddress, job: PictureJob, *more: str) -> bytes:
    """A name for what a model says of a picture's file. Raises OSError if that is missing."""
    assert isinstance(job.picture, PictureFile)
    return file_key(job.picture.path, "", address.digest, job, *more)


Verdict = Floats | str
"""A picture's `packed` rows, first its items' and then its own; or why it cannot be read."""


def packed(judgement: Judgement) -> Floats:
    """Each row's chances, with a last column that is 1 if it is unfamiliar."""
    return np.hstack([judgement.chances, judgement.unfamiliar[:, None]], dtype=np.float32)


class LoadedModel:
    def __init__(self, address: ModelAddress) -> None:
        self._address = address
        archive = ModelArchive(address.path)
        if archive.digest() != address.digest:
            raise AnnotatorError(f"{address.path}: the file has changed since it was opened.")
        self._archive = archive
        self._finder: SavedFinder | None = None
        self._loading_finder = threading.Lock()
        self.models = read_saved_models(archive)
        self._folder = TemporaryDirectory(prefix="annotator-")
        tunings = archive.unpack_tunings(Path(self._folder.name), address.encoder)
        self._networks = Networks(
            address.encoder,
            address.classifier and classifier_key(address.classifier),
            {name: f"{TUNED_PREFIX}{folder}" for name, folder in tunings.items()},
        )

    def load_networks(self) -> None:
        """Raises an error that names the network that cannot be had."""
        networks = self._networks
        names = {networks.encoder: networks.encoder, networks.classifier: self._address.classifier}
        for source in filter(None, [*names, *networks.tuned.values()]):
            if reason := try_loading(source):
                name = names.get(source, "its tuned encoder")
                raise AnnotatorError(
                    f"{self._address.path}: it needs {name}, which could not be loaded: {reason}"
                )

    def find(self, job: PictureJob) -> Suggestions | None:
        """The objects on a picture; None if it cannot be read."""
        with self._loading_finder:
            self._finder = self._finder or self._load_finder()
        try:
            if isinstance(job.picture, Image.Image):
                return self._finder.find(picture_of(job.picture, self._archive.card.levels))
            return self._finder.find(job.picture.read(DECODED_SIDE))
        except UnreadableImage:
            return None

    def _load_finder(self) -> SavedFinder:
        archive = self._archive
        networks = archive.card.finder_networks
        sources = {role: locate(own, archive.path) for role, own in networks.items()}
        return SavedFinder(archive.card.finds, sources, archive.lookalikes())

    def judge(self, jobs: list[PictureJob]) -> list[Verdict]:
        self.load_networks()
        fields = self.models.get(ATTRIBUTES)
        tags = self.models.get(TAGS)
        verdicts: list[Verdict] = [""] * len(jobs)
        scenes: dict[int, MeasuredPicture] = {}
        for place, job in enumerate(jobs):
            try:
                scenes[place] = read_scene(*job[:3], self._archive.card.levels, tags is not None)
            except (OSError, UnreadableImage) as error:
                verdicts[place] = cause(error)
        measures = PictureMeasures(self._networks, list(scenes.values()))
        of_items = of_images = np.zeros((0, 0), np.float32)
        if fields and any(scene.parts for scene in scenes.values()):
            details = [own for place in scenes for own in jobs[place].details]
            of_items = packed(fields.judge(with_details(measures.of_items, details)))
        if tags and scenes:
            firsts = [next(iter(jobs[place].details), {}) for place in scenes]
            of_images = packed(tags.judge(with_details(measures.of_images, firsts)))
        ends = np.cumsum([0, *(len(scene.parts) for scene in scenes.values())])
        for index, place in enumerate(scenes):
            own = of_items[ends[index] : ends[index + 1]], of_images[index : index + 1]
            verdicts[place] = np.concatenate(own, axis=None)
        return verdicts


_loading = threading.Lock()
_read_model = lru_cache(2)(LoadedModel)


def loaded_model(address: ModelAddress) -> LoadedModel:
    """The model, read once in each process. A worker keeps only the last two."""
    with _loading:
        return _read_model(address)


def find_objects(address: ModelAddress, job: PictureJob) -> Suggestions | None:
    """One task for a pool."""
    return loaded_model(address).find(job)


def judge_pictures(address: ModelAddress, jobs: list[PictureJob]) -> list[Verdict]:
    """One task for a pool."""
    return loaded_model(address).judge(jobs)
