"""Carries out searches for objects, in steps, remembering what the next search can use."""

import logging
import time
from collections.abc import Generator, Hashable, Iterator
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import partial

from annotator.common.wording import counted
from annotator.features.pools import Pool, results_in_order
from annotator.labels.suggestions import Suggestions
from annotator.learn.objects.proposals import Proposals
from annotator.objects.descriptions import FILE_NAME, Describe, Descriptions
from annotator.objects.proposers import DetectionProposer, ExampleProposer, Propose, Proposer
from annotator.objects.ranking import ranked
from annotator.objects.search import Found, ObjectSearch, WantedKind
from annotator.processes.failure import failure
from annotator.processes.job import JobProgress
from annotator.store.cache.row_store import RowStore
from annotator.store.cache.saved_suggestions import save_suggestions
from annotator.store.files import reporting

FIRST_UPDATE_SECONDS = 5.0
PICTURES_PER_STEP = 50

Steps = Iterator[JobProgress | Found]


@dataclass
class _KindState:
    basis: Hashable
    propose: Propose | None
    seen: dict[int, bytes] = field(default_factory=dict)
    by_image: dict[int, Proposals] = field(default_factory=dict)


class ObjectFinder:
    def __init__(self, pool: Pool, tell_early: bool) -> None:
        """With `tell_early`, suggestions are given while pictures are still being read."""
        self._pool = pool
        self._tell_early = tell_early
        self._networks: dict[str, Describe] = {}
        self._states: dict[WantedKind, _KindState] = {}

    def run(self, search: ObjectSearch) -> Steps:
        """Ends with the final `Found`. Each one has been saved."""
        plan = search.plan
        settings = search.settings
        warnings = list(search.warnings)
        with reporting(plan.cache):
            plan.cache.mkdir(exist_ok=True)
        with RowStore(plan.cache / FILE_NAME) as store:
            both: list[Proposer] = [
                ExampleProposer(search, Descriptions(store, plan, settings.patch_encoder)),
                DetectionProposer(search, Descriptions(store, plan, settings.detector)),
            ]
            proposers = [proposer for proposer in both if proposer.kinds]
            suggest = partial(self._suggest, search, proposers, warnings)
            if self._tell_early and any(own.descriptions.done for own in proposers):
                yield from suggest(is_final=False)
            for proposer in proposers:
                if not proposer.descriptions.lacking():
                    continue
                if problem := (yield from self._load(proposer)):
                    warnings.append(problem)
                    continue
                pause = FIRST_UPDATE_SECONDS
                due = time.monotonic() + pause
                for progress in self._describe(search, proposer):
                    yield progress
                    if self._tell_early and time.monotonic() > due:
                        yield from suggest(is_final=False)
                        pause *= 1.5
                        due = time.monotonic() + pause
            unread = len(plan.images) - max(len(own.descriptions.done) for own in proposers)
            if unread and len(warnings) == len(search.warnings):
                warnings.append(f"{counted(unread, 'picture')} cannot be read.")
            yield from suggest(is_final=True)

    def _load(self, proposer: Proposer) -> Generator[JobProgress, None, str]:
        """Returns why the network cannot be loaded, or nothing."""
        name = proposer.descriptions.network
        if name not in self._networks:
            loading = self._pool.executor.submit(proposer.load)
            while wait([loading], timeout=0.2).not_done:
                yield JobProgress(f"loading {name}")
            try:
                self._networks[name] = loading.result()
            except Exception as error:
                logging.info("%s could not be loaded", name, exc_info=True)
                return failure(f"{name} could not be loaded", error).text
        return ""

    def _describe(self, search: ObjectSearch, proposer: Proposer) -> Iterator[JobProgress]:
        descriptions = proposer.descriptions
        # Nothing can be matched before the examples' own pictures are read.
        first = set(search.made.images.tolist())
        images = sorted(descriptions.lacking(), key=lambda image: image not in first)
        work = partial(descriptions.compute, self._networks[descriptions.network])
        for image, data in zip(images, results_in_order(self._pool, work, images), strict=True):
            descriptions.put(image, data)
            yield JobProgress(proposer.stage, len(descriptions.done), len(search.plan.images))

    def _suggest(
        self, search: ObjectSearch, proposers: list[Proposer], warnings: list[str], is_final: bool
    ) -> Steps:
        parts = []
        for proposer in proposers:
            yield from self._propose(proposer)
            done = proposer.descriptions.done
            for kind in proposer.kinds:
                own = {i: found for i, found in self._states[kind].by_image.items() if i in done}
                parts.append(ranked(search, kind, own))
        self._states = {kind: self._states[kind] for kind in search.kinds}
        suggestions = Suggestions.joined(parts)
        save_suggestions(search.plan.cache, suggestions, search.plan.paths)
        yield Found(suggestions, list(warnings), is_final)

    def _propose(self, proposer: Proposer) -> Iterator[JobProgress]:
        """Bring each kind's proposals up to date, reading a picture's description only once."""
        descriptions = proposer.descriptions
        for kind in proposer.kinds:
            basis = descriptions.network, proposer.basis(kind)
            if kind not in self._states or self._states[kind].basis != basis:
                self._states[kind] = _KindState(basis, proposer.fit(kind))
                yield JobProgress("learning objects")
        states = [self._states[kind] for kind in proposer.kinds]
        for place, (image, key) in enumerate(descriptions.done.items()):
            if outdated := [state for state in states if state.seen.get(image) != key]:
                scales, output = descriptions[image]
                prepared = proposer.prepare(output)
                for state in outdated:
                    state.seen[image] = key
                    state.by_image.pop(image, None)
                    if state.propose and len((found := state.propose(prepared)).logits):
                        state.by_image[image] = found._replace(boxes=found.boxes * scales)
                if not place % PICTURES_PER_STEP:
                    yield JobProgress("learning objects", place, len(descriptions.done))
