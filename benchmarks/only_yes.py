"""Corel5k's training tags imported with absent tags as no, and left open."""

import numpy as np
from common import add_table, data_folder, fresh_project, publish
from corel import add_test_images, lines_of, summary, test_cells

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import OPEN


def as_attributes(lines: list[str], words: list[str]) -> list[str]:
    """The same yeses as a wide table of attributes, with every other cell empty."""
    rows = (line.split(",") for line in lines[1:])
    cells = ([image, *("1" * (word in tags.split(";")) for word in words)] for image, tags in rows)
    return [",".join(["image", *words]), *map(",".join, cells)]


def main() -> None:
    data = data_folder(__doc__)
    table = []
    lines = lines_of(data, "train")
    words = sorted({word for line in lines[1:] for word in line.split(",")[1].split(";")} - {""})
    runs = [(TAGS, 4500, True), (TAGS, 4500, False), (TAGS, 450, True), (TAGS, 450, False)]
    for what, count, absent_is_no in [*runs, (ATTRIBUTES, 4500, False)]:
        with fresh_project("only-yes") as project:
            given = [lines[0], *lines[1 :: 4500 // count]]
            project.edit(operations.add_terms, what, words)
            add_table(
                project,
                given if what == TAGS else as_attributes(given, words),
                data,
                absent_is_no,
            )
            add_test_images(project, data)
            project.commit(project.read_vectors(data / "corel5k" / "dinov2-small.npz")[0])
            values = project.estimates(what).values
            truth, confidences = test_cells(project, data, values, what)
            open_cells = values[project.labels.sheets[what].values == OPEN]
        completed = confidences >= 0.5
        f1 = 200 * (completed & truth).sum() / (completed.sum() + truth.sum())
        share = f"{100 * np.mean(open_cells >= 0.5):.2f} %"
        absent = "no" if absent_is_no else "open"
        table.append([what, f"{count:,}", absent, summary(truth, confidences)[2], f1, share])
    header = ["Imported as", "Photos", "Absent", "F1, five tags", "F1 of completed cells"]
    publish("only-yes", [*header, "Open cells completed as yes"], table)
    print(f"{100 * truth.mean():.2f} % of the test cells are truly yes")


if __name__ == "__main__":
    main()
