"""Corel5k as a project, and the measures of Tian's protocol."""

from pathlib import Path

import numpy as np
from common import add_table

from annotator.common.arrays import Bools, Floats
from annotator.labels.kinds import TAGS, SheetKind
from annotator.project import OpenProject

BEST_WORDS = 49


def lines_of(data: Path, split: str) -> list[str]:
    return (data / "corel5k" / f"{split}.csv").read_text().splitlines()


def add_test_images(project: OpenProject, data: Path) -> None:
    """Without their tags."""
    add_table(
        project,
        [line.split(",")[0] for line in lines_of(data, "test")],
        data / "corel5k" / "images",
    )


def test_cells(
    project: OpenProject, data: Path, values: Floats, what: SheetKind = TAGS
) -> tuple[Bools, Floats]:
    """The truth and the given values, test images × words."""
    labels = project.labels
    listed = dict(line.split(",") for line in lines_of(data, "test")[1:])
    rows = [row for row, name in enumerate(labels.images.name) if name in listed]
    truth = [
        np.isin(labels.terms(what).name, listed[name].split(";"))
        for name in labels.images.name[rows]
    ]
    return np.array(truth), values[rows]


def per_word(truth: Bools, confidences: Floats, count: int = 5) -> tuple[Floats, Floats]:
    """Each word's precision and recall in percent, when every image gets `count` tags."""
    given = np.zeros_like(truth)
    np.put_along_axis(
        given, np.argsort(-confidences, axis=1, kind="stable")[:, :count], True, axis=1
    )
    hits = 100 * (given & truth).sum(axis=0)
    return hits / np.maximum(given.sum(axis=0), 1), hits / np.maximum(truth.sum(axis=0), 1)


def summary(truth: Bools, confidences: Floats) -> list[float]:
    """P, R, F1, N+, and P and R over the best words."""
    precision, recall = per_word(truth, confidences)
    p = float(precision.mean())
    r = float(recall.mean())
    best = np.argsort(-precision * recall / np.maximum(precision + recall, 1e-9))[:BEST_WORDS]
    return [
        p,
        r,
        2 * p * r / (p + r),
        int((recall > 0).sum()),
        precision[best].mean(),
        recall[best].mean(),
    ]
