"""Tunes the constants that matter on some datasets, and checks each change on the others.

One constant after another is halved and doubled, and a change stays if it clearly lowers the loss.
Nothing is written to the source: adopt a value by hand, once the check agrees.
"""

from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from common import data_folder, publish
from trials import FieldTrial, TagTrial, trial

DRAWS = 2
# In percent of the loss.
CLEAR_GAIN = 0.3


class Study(NamedTuple):
    """Where to tune and to check some constants, which are named within `annotator.learn`."""

    tuned_on: str
    checked_on: str
    constants: tuple[str, ...]


STUDIES = (
    Study(
        "catalogue",
        "blood",
        (
            "aspects.regression.PENALTY",
            "aspects.weights.PRIOR_STRENGTH",
            "base_models.ridge.PENALTY",
            "base_models.ridge.CONTEXT_SCALE",
            "base_models.ridge.WHITENING",
        ),
    ),
    Study(
        "apascal",
        "blood",
        (
            "attributes.auxiliary.OWN_VARIANCE",
            "attributes.auxiliary.SHARED_VARIANCE",
            "base_models.logistic.DAMPING",
            "base_models.other_answers.DEVIATION",
        ),
    ),
    Study(
        "corel5k tags",
        "catalogue tags",
        ("base_models.tag_kernel.RIDGE", "logits.TAG_SOFTNESS"),
    ),
)


def _loss(own: FieldTrial | TagTrial, values: dict[str, float]) -> float:
    with ExitStack() as changed:
        for name, value in values.items():
            changed.enter_context(patch(f"annotator.learn.{name}", value))
        return own.run().loss


def _value(name: str) -> float:
    module, _, constant = name.rpartition(".")
    return getattr(import_module(f"annotator.learn.{module}"), constant)


def run(data: Path, study: Study) -> list[list[object]]:
    rows: list[list[object]] = []
    adopted: dict[str, float] = {}
    with (
        trial(data, study.tuned_on, DRAWS) as tuning,
        trial(data, study.checked_on, DRAWS) as check,
    ):
        tuned_loss = _loss(tuning, {})
        checked_loss = _loss(check, {})
        for name in study.constants:
            now = _value(name)
            values = [type(now)(now * factor) for factor in (0.5, 2)]
            losses = [_loss(tuning, adopted | {name: value}) for value in values]
            changes = 100 * (np.array(losses) / tuned_loss - 1)
            row = [f"`{name}`", f"{now:g}", study.tuned_on, *(f"{c:+.1f}" for c in changes), ""]
            if changes.min() < -CLEAR_GAIN:
                adopted[name] = values[changes.argmin()]
                tuned_loss = min(losses)
                before = checked_loss
                checked_loss = _loss(check, adopted)
                row[-1] = f"{100 * (checked_loss / before - 1):+.1f} on {study.checked_on}"
            rows.append(row)
    return rows


def main() -> None:
    data = data_folder(__doc__)
    with ProcessPoolExecutor(2) as pool:
        rows = [row for own in pool.map(partial(run, data), STUDIES) for row in own]
    publish("constants", ["Constant", "Value", "Tuned on", "Halved", "Doubled", "Check"], rows)


if __name__ == "__main__":
    main()
