"""Kills annotator 1,000 times, at random moments of its work, and checks the files each time."""

import multiprocessing
import random
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from common import publish

sys.path.append(str(Path(__file__).parents[1]))
from tests.faults.victim import STEPS, kill_once, prepare

# Kills, and the longest wait for one in seconds. Background processes start after 0.4.
IN_THE_WINDOW = 150, 0.8
WITHOUT_IT = {"migration": (200, 0.1), "saving a model": (200, 0.1)}


def killed_during(step: str) -> list[object]:
    acknowledged = failed = 0
    kills, longest = WITHOUT_IT.get(step, IN_THE_WINDOW)
    with TemporaryDirectory() as folder:
        path = prepare(Path(folder))
        for _ in range(kills):
            try:
                acknowledged += kill_once(path, step, random.uniform(0.02, longest))
            except AssertionError as error:
                print(error)
                failed += 1
    row = [step.capitalize(), kills, f"{acknowledged:,}", failed]
    print(*row, flush=True)
    return row


def main() -> None:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        rows = list(pool.map(killed_during, STEPS))
    header = [
        "Killed during",
        "Kills",
        "Steps acknowledged",
        "Files that lost anything",
    ]
    publish("kills", header, rows)


if __name__ == "__main__":
    main()
