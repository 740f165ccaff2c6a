"""Decides what analysis has yet to do, and fills the cache with it, resuming where it stopped."""

import os
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from annotator.common.arrays import Floats
from annotator.common.hub_cache import downloaded_commit
from annotator.common.pages import split_page
from annotator.features.batches import (
    BATCH,
    Batch,
    ImageRequest,
    analyse_batch,
    batch_size,
    commit_of,
    encode_texts,
    try_loading,
)
from annotator.features.messages import (
    ANALYSING,
    REGIONS_STAGE,
    AnalysisProgress,
    NetworkUnavailable,
)
from annotator.features.parts import Described, Part
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import Pool
from annotator.labels.settings import (
    CLASSIC,
    CLASSIFIER_PREFIX,
    OWN_VECTORS,
    TUNED_PREFIX,
    classifier_key,
    details_key,
    network_of,
    pinned,
    split_revision,
)
from annotator.store.cache.analysis_cache import TEXT, AnalysisResults, Cache
from annotator.vision.decode import cause
from annotator.vision.encoders.loading import load_encoder
from annotator.vision.encoders.protocol import Encoder
from annotator.vision.installing import has_torch

FILES_BETWEEN_REPORTS = 10_000
GOLDEN_RATIO = (5**0.5 - 1) / 2
AnalysisStep = tuple[str, int, int]
"""The stage, how much is done, and of how much."""
WaitingImages = OrderedDict[int, list[Part]]


class Analyser:
    """Runs the encoders on a pool, and stores what they find in the cache."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._sources: dict[str, str] = {}
        """By its name in the cache, what each model was loaded by."""
        self._commits: dict[str, str] = {}

    def run(
        self, plan: AnalysisPlan, first: Callable[[], Sequence[int]] = list
    ) -> Iterator[AnalysisProgress]:
        """Analyse whatever is missing, yielding after each batch. `first` names urgent images.

        Raises `NetworkUnavailable` if a network is needed, and cannot be loaded.
        """
        cache = Cache(plan.cache)
        encoder = plan.encoder
        problems = dict[int, str]()
        passes = [] if encoder == OWN_VECTORS else [(encoder, ANALYSING)]
        passes += [
            (TUNED_PREFIX + own, "applying the tuned encoder") for own in plan.tuning_folders()
        ]
        passes += [(classifier_key(plan.classifier), "classifying")] if plan.classifier else []

        def steps() -> Iterator[AnalysisStep]:
            birth = None
            # Once more if the cache was lost on the way.
            while birth != (birth := cache.birth()):
                yield from self.read_names(plan)
                for model, stage in passes:
                    waiting = yield from _waiting(plan, model, False, problems)
                    if waiting:
                        yield from self._describe(plan, model, stage, waiting, first, problems)
                if encoder == OWN_VECTORS:
                    # No picture is read, but the missing ones are still listed.
                    yield from _digests(plan, problems)
                yield from self.describe_regions(plan, first, problems)
            # Vectors from before networks were pinned are of the commit that the disk has.
            for name in {encoder, plan.classifier} - {"", CLASSIC, OWN_VECTORS, *plan.commits}:
                if name not in self._commits and (commit := downloaded_commit(network_of(name))):
                    self._commits[name] = commit
            yield "", 0, 0

        for step in steps():
            yield AnalysisProgress(*step, problems, self._commits.copy())

    def read_names(self, plan: AnalysisPlan) -> Iterator[AnalysisStep]:
        """Encode the phrases that the cache lacks."""
        wanted = {
            text for rows in plan.phrases.values() for texts in rows.values() for text in texts
        }
        cache = Cache(plan.cache)
        name = plan.encoder
        texts = sorted(wanted - {part for _, part in cache.parts(name, [TEXT])}) if wanted else []
        if texts:
            source = yield from self._load(plan, name)
            for start in range(0, len(texts), 2 * BATCH):
                yield "reading names", start, len(texts)
                batch = texts[start : start + 2 * BATCH]
                vectors = self._pool.executor.submit(encode_texts, source, batch).result()
                entries = [(TEXT, t, v[None]) for t, v in zip(batch, vectors, strict=True)]
                cache.put(name, AnalysisResults({}, {}, entries))

    def describe_regions(
        self,
        plan: AnalysisPlan,
        first: Callable[[], Sequence[int]] = list,
        problems: dict[int, str] | None = None,
    ) -> Iterator[AnalysisStep]:
        """Describe the regions that tags need, if they came after the images were analysed."""
        problems = {} if problems is None else problems
        if not plan.with_regions:
            return
        wanted = {plan.encoder, CLASSIC} if plan.classic_regions else {plan.encoder}
        for model in sorted(wanted - {OWN_VECTORS}):
            waiting = yield from _waiting(plan, model, True, problems)
            if waiting:
                yield from self._describe(plan, model, REGIONS_STAGE, waiting, first, problems)

    def encoder(self, plan: AnalysisPlan) -> Encoder:
        list(self._load(plan, plan.encoder))
        return load_encoder(self._sources[plan.encoder])

    def encode_text(self, plan: AnalysisPlan, text: str) -> Floats:
        list(self._load(plan, plan.encoder))
        return encode_texts(self._sources[plan.encoder], [text])[0]

    def _load(self, plan: AnalysisPlan, key: str) -> Generator[AnalysisStep, None, str]:
        """Load the model with this name in the cache, and return what to find it by."""
        if key in self._sources:
            return self._sources[key]
        name = key.removeprefix(CLASSIFIER_PREFIX)
        prefix = key.removesuffix(name)
        source = prefix + pinned(name, plan.commits)
        if key.startswith(TUNED_PREFIX):
            name = "the tuned encoder"
            source = f"{TUNED_PREFIX}{plan.tuning_folders()[key.removeprefix(TUNED_PREFIX)]}"
        lacks_torch = not (has_torch() or "dinov2" in name or name == CLASSIC)
        loading = self._pool.executor.submit(try_loading, source)
        # A download may take long, and must not pass for a hang.
        while wait([loading], timeout=0.2).not_done:
            yield f"loading {name}" + ", and PyTorch" * lacks_torch, 0, 0
        if reason := loading.result():
            raise NetworkUnavailable(
                f"Analysis has stopped, as {name} could not be loaded: {reason}"
            )
        commit = self._pool.executor.submit(commit_of, source).result()
        if commit and not split_revision(name)[1]:
            self._commits[name] = commit
            source = prefix + pinned(name, self._commits)
        self._sources[key] = source
        return source

    def _describe(
        self,
        plan: AnalysisPlan,
        model: str,
        stage: str,
        waiting: WaitingImages,
        first: Callable[[], Sequence[int]],
        problems: dict[int, str],
    ) -> Iterator[AnalysisStep]:
        total = len(plan.images) - len(problems)
        running = dict[Future[Any], int]()
        reach = plan.cache if self._pool.local else None
        source = yield from self._load(plan, model)
        with_regions = plan.with_regions and stage in (ANALYSING, REGIONS_STAGE)
        size = self._pool.executor.submit(batch_size, source).result()
        ahead = max(self._pool.ahead, self._pool.cores * (size > BATCH))
        while waiting or running:
            yield stage, total - len(waiting) - sum(running.values()), total
            while waiting and len(running) < ahead:
                images = _take(plan, waiting, first(), size)
                batch = Batch(model, images, reach, source, with_regions)
                running[self._pool.executor.submit(analyse_batch, batch)] = len(batch.images)
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                found, unreadable = done.result()
                Cache(plan.cache).put(model, found)
                problems.update(unreadable)
                del running[done]


def _take(
    plan: AnalysisPlan, waiting: WaitingImages, urgent: Sequence[int], size: int
) -> list[ImageRequest]:
    for image in reversed(urgent):
        if image in waiting:
            waiting.move_to_end(image, last=False)
    taken: list[ImageRequest] = []
    while waiting and sum(len(wanted.parts) for wanted in taken) < size:
        image, parts = waiting.popitem(last=False)
        taken.append(ImageRequest(image, plan.paths[image], plan.picture(image), parts))
    return taken


def _waiting(
    plan: AnalysisPlan, model: str, for_regions: bool, problems: dict[int, str]
) -> Generator[AnalysisStep, None, WaitingImages]:
    """By image, the parts that a model has yet to describe. Missing files join the problems.

    However few of the images are taken, they are spread over the project.
    """
    boxes: dict[int, list[Part]] = defaultdict(list)
    # A tuned encoder serves items alone, so it is spared the images around their boxes.
    wholes = [] if model.startswith(TUNED_PREFIX) else [Part()]
    for _, image, part in [] if for_regions else plan.parts():
        if part.box or not wholes:
            boxes[image].append(part if details_key(model) else Part(part.box))
    digests = yield from _digests(plan, problems)
    described = Described.read(Cache(plan.cache), model, for_regions)
    waiting = WaitingImages()
    for image in sorted(digests, key=lambda image: image * GOLDEN_RATIO % 1):
        wanted = [*wholes, *boxes.get(image, ())]
        if parts := [part for part in wanted if described.lacks(digests[image], part)]:
            waiting[image] = parts
    return waiting


def _digests(
    plan: AnalysisPlan, problems: dict[int, str]
) -> Generator[AnalysisStep, None, dict[int, str]]:
    """Each readable image's digest; empty for a new or changed file. The others join `problems`."""
    known = Cache(plan.cache).files()
    digests = {}
    for count, image in enumerate(plan.images.tolist(), 1):
        if count % FILES_BETWEEN_REPORTS == 0:
            yield "checking files", 0, 0
        path = plan.paths[image]
        try:
            stat = os.stat(os.path.join(plan.folder, split_page(path)[0]))
        except (OSError, ValueError) as error:
            problems[image] = cause(error)
            continue
        if image not in problems:
            state = known.get(path)
            is_known = state and state.kind is not None and state.matches(stat)
            digests[image] = plan.digest_in(state) if is_known else ""
    return digests
