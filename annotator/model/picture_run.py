"""Has a pool judge all the pictures of some results, a few at a time, and resumes where it can."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.features.batches import BATCH
from annotator.features.parts import Part
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import Pool, results_in_order
from annotator.model.loaded import ModelAddress, PictureJob, job_key, judge_pictures
from annotator.model.results import Results
from annotator.store.cache.row_store import RowStore
from annotator.vision.decode import cause

CROPS_AT_ONCE = 4 * BATCH


class _Waiting(NamedTuple):
    image: int
    items: list[int]
    key: bytes
    job: PictureJob


class PictureRun:
    """`journal` keeps each verdict as it comes, under a key of all that it depends on."""

    def __init__(
        self, address: ModelAddress, plan: AnalysisPlan, results: Results, journal: RowStore
    ) -> None:
        self._address = address
        self._plan = plan
        self._results = results
        self._journal = journal
        self.done = 0
        self.resumed = 0
        self.problems: dict[int, str] = {}
        """By image, why it cannot be read."""

    def run(self, pool: Pool) -> Iterator[int]:
        """Yields how many pictures are done."""
        sent: deque[list[_Waiting]] = deque()

        def jobs() -> Iterator[list[PictureJob]]:
            for batch in self._batches():
                sent.append(batch)
                yield [waiting.job for waiting in batch]

        for verdicts in results_in_order(pool, partial(judge_pictures, self._address), jobs()):
            rows = []
            for waiting, verdict in zip(sent.popleft(), verdicts, strict=True):
                if isinstance(verdict, str):
                    self.problems[waiting.image] = verdict
                else:
                    self._results.put(waiting.image, waiting.items, verdict)
                    rows.append((waiting.key, verdict.astype("<f4").tobytes()))
            self._journal.put(rows)
            self.done += len(verdicts)
            yield self.done

    def _batches(self) -> Iterator[list[_Waiting]]:
        batch: list[_Waiting] = []
        for waiting in self._unjudged():
            batch.append(waiting)
            if sum(max(len(own.items), 1) for own in batch) >= CROPS_AT_ONCE:
                yield batch
                batch = []
        if batch:
            yield batch

    def _unjudged(self) -> Iterator[_Waiting]:
        """The pictures that the journal lacks. The others' verdicts are taken from it."""
        plan = self._plan
        on_image: dict[int, dict[int, Part]] = defaultdict(dict)
        for item, image, part in plan.parts():
            on_image[image][item] = part
        for image in plan.images.tolist():
            parts = on_image.pop(image, {})
            items = list(parts)
            categories = self._results.categories[items].tolist()
            details = [self._results.details[item] for item in items]
            job = PictureJob(plan.picture(image), [*parts.values()], categories, details)
            try:
                key = job_key(self._address, job)
            except (OSError, ValueError) as error:
                self.problems[image] = cause(error)
                self.done += 1
                continue
            if (kept := self._journal.get(key)) is None:
                yield _Waiting(image, items, key, job)
            else:
                self._results.put(image, items, np.frombuffer(kept, "<f4"))
                self.resumed += 1
                self.done += 1
