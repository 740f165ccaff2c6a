"""Suggested objects on aPascal's photos: by the detector, from five examples, and their review."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
from common import add_table, data_folder, fresh_project, publish

from annotator.features.pools import local_pool
from annotator.labels.edits import operations
from annotator.labels.edits.shape_operations import NewObject, add_objects, review_suggestions
from annotator.labels.suggestions import LIKELY, Suggestions
from annotator.labels.tables import NONE
from annotator.learn.asking.sweep_page import PAGE_SIZE
from annotator.objects.finder import ObjectFinder
from annotator.objects.networks import ObjectSettings
from annotator.project.objects import ProjectObjects

# The constants were chosen on the photos before this place in the shuffled order.
FIRST_UNSEEN = 500
DETECTED = 250
TAUGHT = JUDGED = 350
EXAMPLES = 5
# An object that was never suggested: go to its picture, pick its category, drag a box.
KEYS_TO_DRAW = 4


def unseen_photos(folder: Path, count: int) -> list[str]:
    names = sorted(path.name for path in (folder / "images").iterdir())
    return np.random.default_rng(0).permutation(names)[FIRST_UNSEEN:][:count].tolist()


class Photos:
    """A project of bare photos, with their true objects kept aside."""

    def __init__(self, folder: Path, count: int, finder: ObjectFinder) -> None:
        names = unseen_photos(folder, count)
        self.project = fresh_project("objects")
        add_table(self.project, ["image", *names], folder / "images")
        self._finder = finder
        self.truth = true_objects(folder, names)
        self.kinds = sorted(set(self.truth.kinds))

    def find(self, settings: ObjectSettings) -> Suggestions:
        *_, found = self._finder.run(ProjectObjects(self.project).search(settings))
        assert not found.warnings, found.warnings
        return found.suggestions.waiting(self.project.labels)

    def review(self, page: Suggestions) -> np.ndarray:
        """Judge a page as the true boxes say. Returns which were accepted."""
        right = page.hits(self.truth.waiting(self.project.labels))
        self.project.edit(review_suggestions, page, right, right != (page.scores >= LIKELY))
        return right


def average_precision(ranked: Suggestions, truth: Suggestions) -> float:
    """As in Pascal VOC since 2010."""
    right = ranked.hits(truth)
    precisions = right.cumsum() / np.arange(1, len(right) + 1)
    return 100 * float(np.maximum.accumulate(precisions[::-1]) @ right[::-1]) / len(truth)


def true_objects(folder: Path, names: list[str]) -> Suggestions:
    table = pandas.read_csv(folder / "table.csv")
    table = table[table.image.isin(names)]
    return as_objects(table, names)


def as_objects(table: pandas.DataFrame, names: list[str]) -> Suggestions:
    return Suggestions(
        np.array([names.index(name) for name in table.image]),
        table[["x", "y", "width", "height"]].to_numpy(float),
        np.full(len(table), NONE),
        table.category.to_numpy(object),
        np.ones(len(table)),
    )


def by_detector(photos: Photos) -> None:
    truth = photos.truth
    rows = []
    for title, kinds in (("None: all 80 kinds", []), ("aPascal's 20", photos.kinds)):
        photos.project.edit(operations.add_terms, "categories", kinds)
        found = photos.find(ObjectSettings())
        unnamed = (replace(own, kinds=np.full(len(own), "")) for own in (found, truth))
        named = 100 * found.hits(truth).sum() / len(truth) if kinds else ""
        boxed = 100 * Suggestions.hits(*unnamed).sum() / len(truth)
        rows.append([title, boxed, named, f"{len(found) / len(truth):.2f}"])
    publish("detected", ["Categories", "Boxed", "Boxed and named", "Suggestions an object"], rows)

    keys = accepted = 0
    rows = []
    while (found.scores >= LIKELY).any():
        pages = (found.take(found.kinds == kind).take(slice(PAGE_SIZE)) for kind in photos.kinds)
        page = max(pages, key=lambda own: own.scores.sum())
        right = photos.review(page)
        keys += 1 + int((right != (page.scores >= LIKELY)).sum())
        accepted += int(right.sum())
        if accepted >= 100 and not rows:
            rows.append(["The first pages", accepted, f"{keys / accepted:.2f}"])
        found = photos.find(ObjectSettings())
    rows.append(["Until no suggestion is likely", accepted, f"{keys / accepted:.2f}"])
    keys += KEYS_TO_DRAW * (len(truth) - accepted)
    rows.append(["The rest drawn by hand", len(truth), f"{keys / len(truth):.2f}"])
    publish("reviewed", ["Work", "Objects", "Keys and clicks an object"], rows)


def from_examples(photos: Photos) -> None:
    truth = photos.truth
    random = np.random.default_rng(0)
    examples = [
        NewObject(int(truth.images[row]), tuple(truth.boxes[row].tolist()), "", kind)
        for kind in photos.kinds
        for row in random.permutation(
            np.flatnonzero((truth.kinds == kind) & (truth.images < TAUGHT))
        )[:EXAMPLES]
    ]
    photos.project.edit(add_objects, examples)
    rows = []
    for pages in range(3):
        found = photos.find(ObjectSettings(use_detector=False))
        scores = {}
        for kind in photos.kinds:
            own, true = (some.take(some.kinds == kind) for some in (found, truth))
            scores[kind] = average_precision(*(s.take(s.images >= TAUGHT) for s in (own, true)))
            page = own.take(own.images < TAUGHT).waiting(photos.project.labels)
            photos.review(page.take(slice(PAGE_SIZE)))
        order = [f"{kind} {scores[kind]:.0f}" for kind in sorted(scores, key=scores.get)]
        mean = float(np.mean(list(scores.values())))
        rows.append([pages, mean, ", ".join(order[:-4:-1]), ", ".join(order[:3])])
    publish("lookalikes", ["Pages reviewed of each kind", "Mean AP", "Best", "Worst"], rows)


def main() -> None:
    folder = data_folder(__doc__) / "apascal"
    for measure, count in ((from_examples, TAUGHT + JUDGED), (by_detector, DETECTED)):
        with local_pool() as pool:
            photos = Photos(folder, count, ObjectFinder(pool, tell_early=False))
            with photos.project:
                measure(photos)


if __name__ == "__main__":
    main()
