"""A model that was taught on aPascal's boxes, applied to bare photos that it has not seen."""

import time
from pathlib import Path

import pandas
from common import SCRATCH, data_folder, publish
from objects import as_objects, true_objects, unseen_photos
from protocol import add_rows, read_table, scratch_project

from annotator.model.applying import ApplyOptions, apply_model
from annotator.objects.networks import ObjectSettings
from annotator.project.objects import ProjectObjects

TAUGHT = 200
JUDGED = 100


def quiet(*progress: object) -> None:
    pass


def applied(model: Path, folder: Path, names: list[str]) -> tuple[pandas.DataFrame, float]:
    """The table that `apply` writes, and its seconds a photo."""
    listed = SCRATCH / "bare-photos.csv"
    out = SCRATCH / "found-objects.csv"
    listed.write_text("\n".join(["image", *names]), "utf-8")
    start = time.perf_counter()
    options = ApplyOptions(folder / "images", overwrite=True)
    apply_model(model, listed, out, options, quiet)
    return pandas.read_csv(out), (time.perf_counter() - start) / len(names)


def main() -> None:
    folder = data_folder(__doc__) / "apascal"
    names = unseen_photos(folder, TAUGHT + JUDGED)
    truth = true_objects(folder, names[TAUGHT:])
    table = read_table(folder / "table.csv")
    model = SCRATCH / "found-objects.model"
    rows = []
    with scratch_project("apascal-photos") as project:
        add_rows(project, table[table.image.isin(names[:TAUGHT])], folder)
        for title, use_detector in (("By default", True), ("From the examples alone", False)):
            ProjectObjects(project).save_settings(ObjectSettings(use_detector=use_detector))
            project.train(model, quiet, overwrite=True)
            written, seconds = applied(model, folder, names[TAUGHT:])
            found = as_objects(written, names[TAUGHT:])
            hits = found.hits(truth).sum()
            f1 = 200 * hits / (len(found) + len(truth))
            rows.append([title, f1, 100 * hits / len(found), 100 * hits / len(truth), seconds])
    publish(
        "found-objects", ["Objects are found", "F1", "Precision", "Recall", "Seconds a photo"], rows
    )


if __name__ == "__main__":
    main()
