"""What SigLIP's reading of names gives before and after the first answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from common import add_table, data_folder, fresh_project, mean_scores, publish
from corel import add_test_images, lines_of, summary, test_cells

from annotator.features.feature_set import FeatureSet
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import OPEN
from annotator.labels.settings import TEXT_ENCODER, Settings
from annotator.labels.tables import NONE
from annotator.project import OpenProject
from annotator.training.learner import train

ITEMS = 1000
DRAWS = 3
ANSWERS = (0, 4, 12, 36, 120)


def embed(project: OpenProject) -> None:
    project.settings = Settings(encoder=TEXT_ENCODER)
    list(project.analyse())


def without_and_with_names(project: OpenProject) -> tuple[FeatureSet, FeatureSet]:
    plan = project.analysis_plan()
    return FeatureSet.load(replace(plan, phrases={})), FeatureSet.load(plan)


def attributes(data: Path) -> list[list[object]]:
    with fresh_project("names-apascal") as project:
        lines = (data / "apascal" / "table.csv").read_text().splitlines()
        add_table(project, lines[: ITEMS + 1], data / "apascal" / "images")
        embed(project)

        full = project.snapshot(ATTRIBUTES)
        feature_sets = without_and_with_names(project)
    rows = []
    for count in ANSWERS:
        scores = []
        for draw in range(DRAWS):
            hidden = np.random.default_rng(draw).random(full.answers.shape) >= count / ITEMS
            snapshot = replace(full, said=np.where(hidden, OPEN, full.answers).astype(np.int8))
            fits = (train(features, snapshot)[1] for features in feature_sets)
            scores.append([mean_scores(full.answers, fit.values, hidden)[0] for fit in fits])
        rows.append([f"Attributes, {count} answers each: mAP", *np.mean(scores, axis=0)])
    _, estimates = train(feature_sets[1], replace(full, categories=np.full(ITEMS, NONE)))
    suggested = estimates.category_chances.argmax(axis=1)
    return [
        *rows,
        ["Categories, none given: % right", "none", 100 * np.mean(suggested == full.categories)],
    ]


def tags(data: Path) -> list[object]:
    with fresh_project("names-corel5k") as project:
        add_test_images(project, data)
        words = {
            word for line in lines_of(data, "train")[1:] for word in line.split(",")[1].split(";")
        }
        project.edit(operations.add_terms, TAGS, sorted(words - {""}))
        embed(project)
        snapshot = project.snapshot(TAGS)
        feature_sets = without_and_with_names(project)
        fits = (train(features, snapshot)[1] for features in feature_sets)
        return [
            "Tags, none given: F1",
            *(summary(*test_cells(project, data, fit.values))[2] for fit in fits),
        ]


if __name__ == "__main__":
    folder = data_folder(__doc__)
    publish("names", ["Task", "Without names", "With names"], [*attributes(folder), tags(folder)])
