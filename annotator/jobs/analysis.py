"""Decides what analysis has yet to do, and fills the cache with it, resuming where it stopped."""

import os
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from annotator.jobs import describing
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.describing import BATCH, Batch, Wanted
from annotator.jobs.messages import REGIONS, Progress
from annotator.jobs.pools import Pool
from annotator.labels.arrays import Box, Floats
from annotator.labels.errors import AnnotatorError
from annotator.labels.settings import CLASSIC, OWN_VECTORS
from annotator.store.cache import TEXT, Cache, Findings, classifier_key, part_name
from annotator.vision.decode import cause

FILES_BETWEEN_REPORTS = 10_000
Step = tuple[str, int, int]
"""The stage, how much is done, and of how much."""
Waiting = OrderedDict[int, list[Box | None]]


class Analyser:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._failures: dict[str, str] = {CLASSIC: ""} if pool.local else {}
        """By model, why it cannot be loaded; empty once it was."""

    def run(
        self, catalogue: Catalogue, first: Callable[[], Sequence[int]] = list
    ) -> Iterator[Progress]:
        """Analyse whatever is missing, yielding after each batch. `first` names urgent images."""
        cache = Cache(catalogue.cache)
        encoder = catalogue.encoder
        problems = dict[int, str]()
        classifier = classifier_key(catalogue.classifier)

        def passes() -> Iterator[tuple[str, str]]:
            if encoder not in (CLASSIC, OWN_VECTORS):
                yield encoder, "analysing"
            # Tags can always use classic region features; items need them only for want of better.
            if encoder == CLASSIC or self._failures.get(encoder):
                yield CLASSIC, "analysing"
            if catalogue.classifier:
                yield classifier, "classifying"
            yield CLASSIC, REGIONS

        def steps() -> Iterator[Step]:
            birth = None
            # Once more if the cache was lost on the way.
            while birth != (birth := cache.birth()):
                yield from self.read_names(catalogue)
                for model, stage in passes():
                    waiting = yield from _waiting(catalogue, model, stage != REGIONS, problems)
                    if waiting and (yield from self._load(model)):
                        yield from self._describe(catalogue, model, stage, waiting, first, problems)
            yield "", 0, 0

        for step in steps():
            warning = self._failures.get(encoder) or self._failures.get(classifier, "")
            yield Progress(*step, problems, warning)

    def read_names(self, catalogue: Catalogue) -> Iterator[Step]:
        """Encode the phrases that the cache lacks."""
        wanted = {
            text for rows in catalogue.phrases.values() for texts in rows.values() for text in texts
        }
        cache = Cache(catalogue.cache)
        name = catalogue.encoder
        texts = sorted(wanted - {part for _, part in cache.parts(name, TEXT)}) if wanted else []
        if texts and (yield from self._load(name)):
            for start in range(0, len(texts), 2 * BATCH):
                yield "reading names", start, len(texts)
                batch = texts[start : start + 2 * BATCH]
                vectors = self._pool.executor.submit(describing.read, name, batch).result()
                entries = [(TEXT, t, v[None]) for t, v in zip(batch, vectors, strict=True)]
                cache.put(name, Findings({}, {}, entries))

    def encode_text(self, name: str, text: str) -> Floats:
        list(self._load(name))
        if self._failures[name]:
            raise AnnotatorError(self._failures[name])
        return describing.read(name, [text])[0]

    def _load(self, key: str) -> Generator[Step, None, bool]:
        """Returns whether the model is ready."""
        name = key.removeprefix(classifier_key(""))
        if key not in self._failures:
            loading = self._pool.executor.submit(describing.load, key)
            # A download may take long, and must not pass for a hang.
            while wait([loading], timeout=0.2).not_done:
                yield f"loading {name}", 0, 0
            instead = "classic features are used" if key == name else "ImageNet is not used"
            reason = loading.result()
            self._failures[key] = reason and f"{name} could not be loaded, so {instead}: {reason}"
        return not self._failures[key]

    def _describe(
        self,
        catalogue: Catalogue,
        model: str,
        stage: str,
        waiting: Waiting,
        first: Callable[[], Sequence[int]],
        problems: dict[int, str],
    ) -> Iterator[Step]:
        total = len(catalogue.images) - len(problems)
        running = dict[Future[Any], int]()
        reach = catalogue.cache if self._pool.local else None
        while waiting or running:
            yield stage, total - len(waiting) - sum(running.values()), total
            while waiting and len(running) < self._pool.ahead:
                batch = Batch(model, catalogue.folder, _take(catalogue, waiting, first()), reach)
                running[self._pool.executor.submit(describing.describe, batch)] = len(batch.images)
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                found, unreadable = done.result()
                Cache(catalogue.cache).put(model, found)
                problems.update(unreadable)
                del running[done]


def _take(catalogue: Catalogue, waiting: Waiting, urgent: Sequence[int]) -> list[Wanted]:
    for image in reversed(urgent):
        if image in waiting:
            waiting.move_to_end(image, last=False)
    taken: list[Wanted] = []
    while waiting and sum(len(wanted.parts) for wanted in taken) < BATCH:
        image, parts = waiting.popitem(last=False)
        width, height = catalogue.sizes[image].tolist()
        taken.append(
            Wanted(image, catalogue.paths[image], (width, height) if width else None, parts)
        )
    return taken


def _waiting(
    catalogue: Catalogue, model: str, with_boxes: bool, problems: dict[int, str]
) -> Generator[Step, None, Waiting]:
    """By image, the parts that a model has yet to describe. Missing files join the problems."""
    boxes: dict[int, list[Box]] = defaultdict(list)
    for _, image, box in catalogue.parts() if with_boxes else []:
        if box:
            boxes[image].append(box)
    cache = Cache(catalogue.cache)
    waiting = Waiting()
    known = cache.files()
    done = cache.parts(model)
    for count, image in enumerate(catalogue.images.tolist(), 1):
        if count % FILES_BETWEEN_REPORTS == 0:
            yield "checking files", 0, 0
        path = catalogue.paths[image]
        try:
            stat = os.stat(os.path.join(catalogue.folder, path))
        except (OSError, ValueError) as error:
            problems[image] = cause(error)
            continue
        state = known.get(path)
        digest = state.digest if state and state[:2] == (stat.st_size, stat.st_mtime_ns) else ""
        parts = [b for b in [None, *boxes.get(image, ())] if (digest, part_name(b)) not in done]
        if parts and image not in problems:
            waiting[image] = parts
    return waiting
