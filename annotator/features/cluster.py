"""A pool on a Dask cluster. If that stops working, the job ends with one message."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from annotator.common.errors import AnnotatorError
from annotator.features.pools import Pool
from annotator.vision.installing import extra_advice

CONNECT_SECONDS = 10
# A cluster that grows on demand, or restarts a worker, has none for a while.
WORKERLESS_SECONDS = 20
POLL_SECONDS = 0.5
KEPT = "What is finished is kept, and the same command goes on from there."
LOST = "the connection to the Dask scheduler was lost"


class _Watch(threading.Thread):
    """Closes a client whose cluster has no workers, since its tasks would wait for ever."""

    def __init__(self, client: Any) -> None:
        super().__init__(daemon=True)
        self._client = client
        self.ended = threading.Event()
        self.problem = ""

    def run(self) -> None:
        last_seen = time.monotonic()
        while not self.ended.wait(POLL_SECONDS):
            try:
                if self._client.nthreads():
                    last_seen = time.monotonic()
            except Exception:  # Whatever has broken the connection fails the tasks too.
                return
            if time.monotonic() - last_seen > WORKERLESS_SECONDS:
                self.problem = f"the Dask cluster has had no workers for {WORKERLESS_SECONDS} s"
                self._client.close()
                return


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    """A pool on the Dask cluster whose scheduler is at `address`."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise AnnotatorError(f"--scheduler needs Dask. {extra_advice('cluster')}") from None
    # It would log a traceback for each task that it loses.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AnnotatorError(f"{address}: no Dask scheduler answers there ({error}).") from None
    watch = _Watch(client)
    watch.start()
    try:
        # Room for workers that join later, too.
        ahead = max(32, 4 * sum(client.nthreads().values()))
        yield Pool(client.get_executor(pure=False), ahead, local=False)
    except KilledWorker:
        raise AnnotatorError(
            f"{address}: workers keep dying, perhaps of too little memory. {KEPT}"
        ) from None
    except Exception as error:
        if watch.problem or client.status != "running" or isinstance(error, CancelledError):
            raise AnnotatorError(f"{address}: {watch.problem or LOST}. {KEPT}") from None
        raise
    finally:
        watch.ended.set()
        with suppress(OSError):
            client.close()
