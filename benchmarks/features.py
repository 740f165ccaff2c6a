"""What the features add: aspects, the Accurate encoder and its reading of names, and tuning."""

import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import publish, run_parts
from labeller import Labeller
from measures import mean_scores, summary
from protocol import WITH_CHOICES, CorelSplit, from_nothing, in_parallel
from questions import PERCENTS
from trials import ANSWERED, hidden_at_random, right_on_other_items, without_aspects, yes_no_ranking

from annotator.common.arrays import Floats
from annotator.features.feature_set import FeatureSet
from annotator.labels.kinds import TAGS
from annotator.labels.settings import QUICK_ENCODER, TEXT_ENCODER
from annotator.project import OpenProject

DRAWS = 3
ITEMS = (100, 300, 1000)
VARIANTS = {"The last layer alone": without_aspects, "**With aspects**": nullcontext}
NAMED_ITEMS = 1000
ANSWERS_EACH = (0, 4, 12, 36, 120)
TUNED_ITEMS = 1000


def slashed(figures: Floats | list[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def accuracies(labeller: Labeller) -> Floats:
    """Sizes × fields: the percentage that is right on the unanswered items, over the draws."""
    right = [[right_on_other_items(labeller, n, draw) for n in ITEMS] for draw in range(DRAWS)]
    return np.mean(right, axis=0)


def ranking(labeller: Labeller, share: float) -> Floats:
    """mAP and mAUC of the open cells, over the draws."""
    hidden = (hidden_at_random(labeller, share, draw) for draw in range(DRAWS))
    return np.mean([mean_scores(*yes_no_ranking(labeller, own)) for own in hidden], axis=0)


def aspect_columns(data: Path, name: str) -> dict[str, list[str]]:
    """By column of the table, the figures without aspects and with them."""
    found = []
    with from_nothing(data, name) as labeller:
        for variant in VARIANTS.values():
            with variant():
                found.append(accuracies(labeller))
        names = [field.name for field in labeller.project.labels.fields]
    columns = {f"{name}, all fields": [slashed(right.mean(axis=1)) for right in found]}
    if "colour" in names:
        columns["its colour"] = [slashed(right[:, names.index("colour")]) for right in found]
    return columns


def aspects(data: Path) -> None:
    catalogue, blood = in_parallel(aspect_columns, data, WITH_CHOICES)
    columns = catalogue | blood
    publish("aspects", ["Right, %", *columns], zip(VARIANTS, *columns.values(), strict=True))


def crops(data: Path) -> None:
    rows = []
    with from_nothing(data, "apascal", encoder=QUICK_ENCODER, categories="given") as labeller:
        for title, variant in VARIANTS.items():
            with variant():
                rows.append([title, *ranking(labeller, ANSWERED)])
    publish("crops", ["aPascal's crops", "mAP", "mAUC"], rows)


def accurate(data: Path) -> None:
    guided = []
    with from_nothing(data, "catalogue", encoder=TEXT_ENCODER) as labeller:
        for percent in PERCENTS:
            labeller.answer_questions(labeller.share(percent))
            guided.append(labeller.right())
        rows = [
            ["Questions, to 5 / 10 / 20 %", slashed(guided)],
            ["100 / 300 / 1,000 random items", slashed(accuracies(labeller).mean(axis=1))],
        ]
    publish("accurate", ["Catalogue with SigLIP 2", "Right, %"], rows)


def _nameless_features(project: OpenProject) -> FeatureSet:
    return FeatureSet.load(replace(project.analysis_plan(), phrases={}))


def by_names(data: Path, with_names: bool) -> dict[str, object]:
    found: dict[str, object] = {}
    part = slice(NAMED_ITEMS)
    nameless = patch.object(OpenProject, "feature_set", _nameless_features)
    with nullcontext() if with_names else nameless:
        with from_nothing(data, "apascal", 0, TEXT_ENCODER, part, "given") as labeller:
            for count in ANSWERS_EACH:
                precision = ranking(labeller, count / NAMED_ITEMS)[0]
                found[f"Attributes, {count} answers each: mAP"] = precision
        with from_nothing(data, "apascal", 0, TEXT_ENCODER, part) as labeller:
            right = 100 * np.mean((labeller.cells().completed == labeller.truth)[:, 0])
            found["Categories, none given: % right"] = right if with_names else "none"
        split = CorelSplit(data)
        judged = slice(len(split.tagged), None)
        with from_nothing(data, "corel5k", 0, TEXT_ENCODER, judged) as labeller:
            cells = split.cells(labeller.project, labeller.project.estimates(TAGS).values)
            found["Tags, none given: F1"] = summary(*cells)[2]
    return found


def names(data: Path) -> None:
    without, named = (by_names(data, with_names) for with_names in (False, True))
    rows = [[task, without[task], figure] for task, figure in named.items()]
    publish("names", ["Task", "Without names", "With names"], rows)


def tuning(data: Path) -> None:
    with from_nothing(data, "blood") as labeller:
        project = labeller.project
        before = right_on_other_items(labeller, TUNED_ITEMS, 0)
        start = time.monotonic()
        list(project.tune(project.tuning_job()))
        list(project.analyse())
        labeller.learn()
        minutes = (time.monotonic() - start) / 60
        cells = labeller.cells()
        after = 100 * (cells.completed == labeller.truth)[cells.free[:, 0]].mean(axis=0)
        best = int(np.argmax(after - before))
        kept = f"{len(labeller.estimates.tuned_fields)} of {len(after)}"
        most = f"{cells.fields[best].name}, {before[best]:.1f} to {after[best]:.1f}"
    header = ["Dataset", "Right before, %", "After, %", "Fields that keep it", "Gains most"]
    row = ["blood", before.mean(), after.mean(), kept, most, minutes]
    publish("tuning", [*header, "Minutes"], [row])


if __name__ == "__main__":
    run_parts(__doc__, aspects, crops, accurate, names, tuning)
