"""Where batches of analysis run."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

# Each has a network's working memory to itself.
MOST_THREADS = 12
J = TypeVar("J")
R = TypeVar("R")


class Pool(NamedTuple):
    """An executor for batches of analysis, on this machine or on a cluster."""

    executor: Executor
    ahead: int
    """How many batches to keep under way."""
    local: bool
    cores: int = 0
    """How many can be under way if they only decode pictures."""


@contextmanager
def local_pool(spare: int = 0) -> Iterator[Pool]:
    """A pool of threads on this machine, leaving `spare` cores free.

    Each core gets its own batch: one core on each of two batches beats two cores on one.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = max((cores or 2) - spare, 1)
    executor = ThreadPoolExecutor(threads)
    is_interrupted = False
    with threadpool_limits(1, "blas"):
        try:
            yield Pool(executor, min(threads, MOST_THREADS), local=True, cores=threads)
        except KeyboardInterrupt:
            is_interrupted = True
            raise
        finally:
            # A batch of a large network takes longer than a person waits after Ctrl+C.
            executor.shutdown(wait=not is_interrupted, cancel_futures=True)


def results_in_order(pool: Pool, work: Callable[[J], R], jobs: Iterable[J]) -> Iterator[R]:
    """Each job's result. Jobs are taken only as there is room, so memory does not grow."""
    running: deque[Future[R]] = deque()
    for job in jobs:
        running.append(pool.executor.submit(work, job))
        # One more than the pool's places, or a core would wait for the slowest job.
        if len(running) > pool.ahead + 1:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
