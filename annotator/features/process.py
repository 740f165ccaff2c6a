"""The analysis process's loop. Between two batches it answers searches, and cuts regions.

While there is nothing to analyse, it tunes the encoder if it was asked to.
"""

import logging
import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial

from annotator.common.errors import AnnotatorError
from annotator.common.memory import give_back_memory
from annotator.features.analysis import Analyser
from annotator.features.batches import cut_regions
from annotator.features.evidence import EvidenceFinder
from annotator.features.feature_set import FeatureSet
from annotator.features.messages import (
    AnalysisProgress,
    EvidenceWanted,
    NetworkUnavailable,
    RegionsWanted,
    Search,
    SearchFailed,
    SearchResult,
    TuningEnded,
    TuningRequest,
    UnreadableImages,
    UrgentImages,
)
from annotator.features.plan import AnalysisPlan, phrase
from annotator.features.pools import Pool, local_pool
from annotator.features.tuning.job import TuningProgress
from annotator.features.tuning.run import tune
from annotator.processes.channel import Channel
from annotator.processes.failure import failure
from annotator.store.cache.analysis_cache import Cache


class _AnalysisLoop:
    def __init__(self, channel: Channel, pool: Pool) -> None:
        self._channel = channel
        self._pool = pool
        self._analyser = Analyser(pool)
        self._evidence = EvidenceFinder()
        self._tuning: Generator[TuningProgress, None, str] | None = None
        self._plan: AnalysisPlan | None = None
        self._features: FeatureSet | None = None
        self._steps: Iterator[AnalysisProgress] | None = None
        self._urgent: list[int] = []
        self._problems_told = -1

    def turn(self) -> None:
        messages = self._channel.take_all(wait=not self._steps and not self._tuning)
        if UrgentImages in messages:
            self._urgent = messages[UrgentImages].images
        if AnalysisPlan in messages:
            self._plan = messages[AnalysisPlan]
            self._steps = self._analyser.run(messages[AnalysisPlan], lambda: self._urgent)
            self._problems_told = -1
        if RegionsWanted in messages and self._plan:
            self._cut(self._plan, messages[RegionsWanted])
        if EvidenceWanted in messages and self._plan:
            self._locate(self._plan, messages[EvidenceWanted])
        if Search in messages and self._plan:
            self._search(self._plan, messages[Search].text)
        if TuningRequest in messages and self._plan:
            job = messages[TuningRequest].job
            self._tuning = tune(self._plan, job, self._pool) if job else None
        if self._tuning and not self._steps:
            self._tune(self._tuning)
        try:
            self._advance()
        except NetworkUnavailable as error:
            self._channel.send(error)
            self._channel.send(AnalysisProgress("", 0, 0, {}))
            self._steps = None
        except Exception as error:
            logging.exception("Analysis failed")
            self._channel.send(failure("Analysis failed", error))
            self._steps = None

    def _cut(self, plan: AnalysisPlan, wanted: RegionsWanted) -> None:
        # The window says why a picture cannot be read.
        with suppress(OSError, AnnotatorError):
            cut_regions(Cache(plan.cache), plan.paths[wanted.image], plan.picture(wanted.image))
            self._channel.send(wanted)

    def _locate(self, plan: AnalysisPlan, wanted: EvidenceWanted) -> None:
        with suppress(OSError, AnnotatorError):
            encoder = partial(self._analyser.encoder, plan)
            self._channel.send(self._evidence.find(plan, wanted, encoder))

    def _search(self, plan: AnalysisPlan, text: str) -> None:
        try:
            vector = self._analyser.encode_text(plan, phrase(text))
            self._features = FeatureSet.load(plan, self._features)
            self._channel.send(SearchResult(text, *self._features.likeness_to(vector)))
        except Exception as error:
            logging.exception("The search failed")
            self._channel.send(SearchFailed(failure("The search failed", error).text))

    def _tune(self, steps: Generator[TuningProgress, None, str]) -> None:
        try:
            self._channel.send(next(steps))
            return
        except StopIteration as end:
            self._channel.send(TuningEnded(end.value))
        except Exception as error:
            logging.exception("Tuning failed")
            self._channel.send(TuningEnded("", failure("Tuning failed", error).text))
        self._tuning = None

    def _advance(self) -> None:
        progress = next(self._steps, None) if self._steps else None
        if progress is None:
            self._steps = None
            give_back_memory()
            return
        # There may be a million of them, so they travel only when there is news.
        if (progress.total or not progress.stage) and self._problems_told != len(progress.problems):
            self._problems_told = len(progress.problems)
            self._channel.send(UnreadableImages(progress.problems))
        self._channel.send(progress._replace(problems={}))


def serve(channel: Channel) -> None:
    """Run the analysis process's loop for ever."""
    # One of two cores would be half of them, and this process gives way to the window anyhow.
    with local_pool(spare=int((os.cpu_count() or 1) > 2)) as pool:
        loop = _AnalysisLoop(channel, pool)
        while True:
            loop.turn()
