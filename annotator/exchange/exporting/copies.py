"""Writes groups of near-copies as a table."""

from pathlib import Path

import numpy as np

from annotator.common.arrays import Ints
from annotator.exchange.exporting.targets import Targets
from annotator.formats.files.typed_tables import write_table
from annotator.labels.labels import Labels


def write_copies(targets: Targets, labels: Labels, path: Path, groups: list[Ints]) -> None:
    targets.check_table(path, "near-copies")
    rows = np.concatenate([np.arange(0), *groups])
    numbers = np.repeat(np.arange(1, len(groups) + 1), [len(group) for group in groups])
    columns = [
        ("group", numbers.astype(str).astype(object)),
        ("id", labels.items.id[rows]),
        ("image", labels.image_names(rows)),
        ("split", labels.items.split[rows]),
        ("batch", labels.items.batch[rows]),
        ("excluded", labels.items.excluded[rows].astype(np.float32)),
    ]
    with targets.writing(path) as temporary:
        write_table(temporary, columns)
