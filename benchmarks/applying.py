"""The speed and the memory of `annotator apply`, beside the encoder's bare pass."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis import bare_rate
from common import data_folder, publish
from protocol import from_nothing

from annotator.common.tasks import no_report
from annotator.vision.device import best_device

COUNTS = (1000, 5000)


def measure(model: Path, pictures: list[Path], count: int) -> tuple[float, float]:
    """Pictures a second from the command's start to its end, and its peak memory in MB."""
    folder = model.with_name(str(count))
    folder.mkdir()
    for number, picture in zip(range(count), cycle(pictures)):
        (folder / f"{number}{picture.suffix}").symlink_to(picture)
    start = time.perf_counter()
    command = [sys.executable, "-m", "annotator", "apply", model, folder, f"{folder}.csv"]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    return count / (time.perf_counter() - start), usage.ru_maxrss / 1024


def best_bare_rate() -> float:
    return bare_rate(*best_device())


def teach(data: Path, model: Path) -> None:
    with from_nothing(data, "catalogue") as labeller:
        labeller.answer_at_random(labeller.share(10))
        labeller.project.train(model, no_report)


def main() -> None:
    data = data_folder(__doc__)
    pictures = sorted((data / "catalogue" / "images").iterdir())
    # In a process of its own, since a child's peak memory starts from its parent's.
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as apart:
        model = Path(folder, "catalogue.model")
        apart.submit(teach, data, model).result()
        rows = []
        for count in COUNTS:
            bare = apart.submit(best_bare_rate).result()
            rate, memory = measure(model, pictures, count)
            rows.append([f"{count:,}", rate, bare, f"{100 * rate / bare:.0f} %", f"{memory:,.0f}"])
    publish("applying", ["Pictures", "A second", "Bare pass", "Share", "Peak memory, MB"], rows)


if __name__ == "__main__":
    main()
