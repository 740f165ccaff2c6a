"""Kills the window 200 times, at random moments of its work, and checks the project each time."""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import publish

sys.path.append(str(Path(__file__).parents[1]))
from tests.faults.victim import STEPS, kill_once, prepare

EACH = 50


def main() -> None:
    rows = []
    for step in STEPS:
        acknowledged = failed = 0
        with TemporaryDirectory() as folder:
            path = prepare(Path(folder))
            for _ in range(EACH):
                try:
                    acknowledged += kill_once(path, step, random.uniform(0.05, 0.8))
                except AssertionError as error:
                    print(error)
                    failed += 1
        rows.append([step.capitalize(), EACH, f"{acknowledged:,}", failed])
    header = [
        "Killed during",
        "Kills",
        "Steps acknowledged",
        "Projects or exports that lost anything",
    ]
    publish("kills", header, rows)


if __name__ == "__main__":
    main()
