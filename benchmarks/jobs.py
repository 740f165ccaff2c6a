"""The three everyday jobs in the real window, by the blue button alone, and all by hand."""

import shutil
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import numpy as np
from common import SCRATCH, add_table, fresh_project, publish, run_parts
from labeller import Labeller
from objects import true_objects, unseen_photos
from operator_at_window import INPUTS_A_DRAG, Operator, keys_for
from protocol import add_schema, from_nothing
from screen import Screen, until

from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS, SheetKind
from annotator.labels.records import YES
from annotator.labels.suggestions import boxed_objects
from annotator.labels.views.option_offer import OptionOffer
from annotator.objects.networks import ObjectSettings

PHOTOS = 300
PHOTOS_WITH_OBJECTS = 60
HEADER = ["Until", "True score", "Keys and clicks", "Screens", "Pictures seen", "Jumps"]


def opened(path: Path) -> Screen:
    screen = Screen(path)
    workspace = screen.workspace
    until(
        lambda: (
            not workspace.processes.progress.stage
            and all(map(workspace.estimates.up_to_date, SheetKind))
            and workspace.quality.is_settled
        )
    )
    return screen


def saved(labeller: Labeller, name: str) -> Path:
    path = SCRATCH / f"{name}.annot"
    shutil.rmtree(f"{path}-backups", ignore_errors=True)
    path.unlink(missing_ok=True)
    labeller.project.save_copy(path)
    shutil.copytree(labeller.project.cache.folder, f"{path}-cache", dirs_exist_ok=True)
    return path


def work(operator: Operator, score: Callable[[], float], stages: list[float]) -> list[list[object]]:
    """A row for when the true score first reaches each stage, and one for the end."""
    rows = []

    def note(name: str) -> None:
        counts = (f"{operator.counts[own]:,}" for own in ("inputs", "screens", "looks", "jumps"))
        rows.append([name, float(score()), *counts])
        print(rows[-1], flush=True)

    while not operator.is_done:
        operator.act()
        if stages and score() >= stages[0]:
            note(f"It is truly {stages.pop(0):g}")
    note("The button offers to export")
    return rows


def by_hand(inputs: int, screens: int) -> list[object]:
    return ["All by hand", 100.0, f"{inputs:,}", f"{screens:,}", f"{screens:,}", 0]


def shop(data: Path) -> None:
    with from_nothing(data, "catalogue", seed=1, part=slice(PHOTOS)) as labeller:
        screen = opened(saved(labeller, "shop-job"))
    truth = labeller.truth
    fields = screen.workspace.document.labels.fields
    keys = fields.keys.tolist()

    def right() -> float:
        cells = screen.workspace.estimates.field_cells(np.arange(PHOTOS), fields.keys)
        return 100 * np.mean(cells.completed == truth)

    operator = Operator(screen, lambda _, row, key: int(truth[row, keys.index(key)]))
    inputs = sum(
        len(keys_for(OptionOffer.of(field), value))
        for field, values in zip(fields, truth.T, strict=True)
        for value in values.tolist()
    )
    publish("shop-job", HEADER, [*work(operator, right, [92.5]), by_hand(inputs, truth.size)])
    screen.window.close()


def library(data: Path) -> None:
    with from_nothing(data, "corel5k", seed=1, part=slice(PHOTOS), themes=10) as labeller:
        tags = labeller.project.labels.tags
        typed = [tags.name[tags.live()[own == YES]].tolist() for own in labeller.truth]
        labeller.project.edit(operations.delete_terms, TAGS, tags.live())
        screen = opened(saved(labeller, "library-job"))
    tags = screen.workspace.document.labels.tags

    def f1() -> float:
        """Keywords that were never typed count as missed."""
        said = screen.workspace.estimates.cells(TAGS, np.arange(PHOTOS), tags.live()).completed
        names = [tags.name[tags.live()[own == YES]] for own in said]
        hits = sum(len({*ours} & {*true}) for ours, true in zip(names, typed, strict=True))
        return 200 * hits / (sum(map(len, names)) + sum(map(len, typed)))

    operator = Operator(
        screen, lambda _, row, key: int(tags.name[key] in typed[row]), typed.__getitem__
    )
    screen.window.menus.trigger("keywords")
    inputs = sum(len(",".join(own)) + 1 for own in typed)
    publish("library-job", HEADER, [*work(operator, f1, [60, 70, 80]), by_hand(inputs, PHOTOS)])
    screen.window.close()


def objects(data: Path) -> None:
    folder = data / "apascal"
    names = unseen_photos(folder, PHOTOS_WITH_OBJECTS)
    truth = true_objects(folder, names)
    with fresh_project("objects-job") as project:
        add_table(project, ["image", *names], folder / "images")
        add_schema(project, {"fields": {"category": sorted(set(truth.kinds))}})
    screen = opened(project.path)
    labels = screen.workspace.document.labels
    finder = screen.window.parts.finder
    finder.start(finder.objects.search(ObjectSettings()))
    until(lambda: not finder.progress)

    def f1() -> float:
        made = boxed_objects(labels)
        return 200 * made.hits(truth).sum() / (len(made) + len(truth))

    def category(what: SheetKind, row: int, key: int) -> int:
        raise AssertionError(
            f"{labels.items.id[row]} was asked about, though every box has a name."
        )

    operator = Operator(screen, category, true_objects=truth)
    # A key for each next photo, and five for each change of category.
    changes = len(list(groupby(truth.kinds[np.lexsort((truth.kinds.astype(str), truth.images))])))
    inputs = INPUTS_A_DRAG * len(truth) + len(names) + 5 * changes
    publish("objects-job", HEADER, [*work(operator, f1, [80]), by_hand(inputs, len(names))])
    screen.window.close()


if __name__ == "__main__":
    run_parts(__doc__, shop, library, objects)
