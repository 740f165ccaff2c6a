"""What `guess` is worth with each local model, and how long it takes."""

import time
from pathlib import Path

import numpy as np
from common import data_parser, publish
from labeller import Labeller
from protocol import from_nothing

from annotator.labels.settings import TEXT_ENCODER
from annotator.project.hints.guessing import JOURNAL, SMALL_MODEL, GuesserAddress, Guessing

DATASETS = ("catalogue", "blood", "nodules")
PERCENTS = (0, 1, 5)
DRAWS = 5


def guess(labeller: Labeller, model: str) -> float:
    """Returns the seconds an item, once the model is loaded."""
    project = labeller.project
    (project.cache.folder / JOURNAL).unlink(missing_ok=True)
    times = []
    Guessing(project, GuesserAddress(model), None).run(lambda *_: times.append(time.monotonic()))
    later = times[len(times) // 4 :]
    return (later[-1] - later[0]) / (len(later) - 1)


def right(labeller: Labeller, percent: float) -> float:
    """With that share of the cells answered at random."""
    found = []
    for draw in range(DRAWS if percent else 1):
        turns = np.random.default_rng(draw).permutation(labeller.truth.size)
        labeller.answer_only(turns.reshape(labeller.truth.shape) < labeller.share(percent))
        found.append(labeller.right())
    return float(np.mean(found))


def measure(data: Path, name: str, model: str, items: int) -> list[object]:
    with from_nothing(data, name, seed=1, part=slice(items)) as labeller:
        seconds = f"{guess(labeller, model):.2f}" if model else ""
        shown = GuesserAddress(model).name or "None"
        row = [name, shown, *(right(labeller, percent) for percent in PERCENTS), seconds]
    print(row, flush=True)
    return row


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--items", type=int, default=100)
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=DATASETS)
    given = parser.parse_args()
    rows = [
        measure(given.data, name, model, given.items)
        for name in given.datasets
        for model in ("", TEXT_ENCODER, SMALL_MODEL)
    ]
    shares = (f"Right at {own} %" for own in PERCENTS)
    publish("guess", ["Dataset", "Hints from", *shares, "Seconds an item"], rows)


if __name__ == "__main__":
    main()
