"""What the benchmarks share: the data folder, and their blocks of docs/benchmarks.md."""

import argparse
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from annotator.common.arrays import Bools, Floats, Ints
from annotator.formats.reading import read_source
from annotator.labels.kinds import ATTRIBUTES
from annotator.learn.evaluation.metrics import precision_recall
from annotator.learn.projections import principal_components
from annotator.project import ImportOptions, OpenProject
from annotator.store.files import backup_folder

DOCS = Path(__file__).parents[1] / "docs"
SCRATCH = Path(__file__).with_name("scratch")


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds a folder for each dataset")
    return parser.parse_args().data.resolve()


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, and put it between the markers of that name in the docs."""
    lines = [header, ["---"] * len(header), *rows]
    cells = [
        [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines
    ]
    table = "".join(f"| {' | '.join(line)} |\n" for line in cells)
    print(table, flush=True)
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    for page in (DOCS / "benchmarks.md", Path(__file__).with_name("README.md")):
        text = block.sub(lambda match: match[1] + table + match[2], page.read_text("utf-8"))
        page.write_text(text, "utf-8")


def plot(
    name: str, x: str, y: str, lines: dict[str, tuple[Sequence[float], Sequence[float]]]
) -> None:
    figure = Figure((7.5, 3.8), dpi=100, layout="constrained")
    axes = figure.subplots()
    for index, (label, points) in enumerate(lines.items()):
        axes.plot(*points, marker="osD^v<>PX*"[index % 10], markersize=4, label=label)
    axes.set(xlabel=x, ylabel=y)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize=8)
    (DOCS / "figures").mkdir(exist_ok=True)
    figure.savefig(DOCS / "figures" / f"{name}.png")


def fresh_project(name: str) -> OpenProject:
    """Empty, but with the cache of earlier runs, which saves analysing the images again."""
    SCRATCH.mkdir(exist_ok=True)
    path = SCRATCH / f"{name}.annot"
    path.unlink(missing_ok=True)
    shutil.rmtree(backup_folder(path), ignore_errors=True)
    return OpenProject(path, create=True)


def add_table(
    project: OpenProject, table: Path | list[str], images: Path, absent_is_no: bool = False
) -> None:
    """`table` is a file, or its lines."""
    if isinstance(table, list):
        project.path.with_suffix(".csv").write_text("\n".join(table), "utf-8")
        table = project.path.with_suffix(".csv")
    project.commit(
        project.read_source(table, ImportOptions(images=images, absent_is_no=absent_is_no))[0]
    )


def blanked(lines: list[str], keep: Bools) -> list[str]:
    """aPascal's table with only some of its cells."""
    rows = np.array([line.split(",") for line in lines[1:]], object)
    rows[:, -keep.shape[1] :][~keep] = ""
    return [lines[0], *map(",".join, rows)]


@dataclass(frozen=True)
class APascal:
    truth: Ints
    features: Floats
    categories: Ints
    category_names: list[str]
    boxes: Floats
    posteriors: Floats
    training: Bools
    """Whether an item is in the dataset's own training split."""

    @classmethod
    def read(cls, data: Path) -> "APascal":
        folder = data / "apascal"
        source = read_source(folder / "table.csv")

        def by_item(file: str, *arrays: str) -> list[Floats]:
            with np.load(folder / file) as saved:
                place = {name: row for row, name in enumerate(saved["ids"])}
                return [saved[name][[place[e.id] for e in source.entries]] for name in arrays]

        posteriors = np.zeros((len(source.entries), 1000), np.float32)
        np.put_along_axis(
            posteriors, *by_item("imagenet-top30.npz", "classes", "probabilities"), axis=1
        )
        names, categories = np.unique(
            [entry.category for entry in source.entries], return_inverse=True
        )
        training = {
            line.split()[0] for line in (folder / "apascal_train.txt").read_text().splitlines()
        }
        return cls(
            np.stack([column.values for column in source.columns[ATTRIBUTES]], axis=1),
            principal_components(*by_item("dinov2-small.npz", "vectors")),
            categories,
            names.tolist(),
            np.array([entry.box for entry in source.entries]),
            posteriors,
            np.array([entry.image in training for entry in source.entries]),
        )


def mean_scores(truth: Ints, estimates: Floats, judged: Bools) -> tuple[float, float]:
    """mAP and mAUC in percent, over the attributes with both answers among the judged cells."""
    pairs = [(t[j] == 1, e[j]) for t, e, j in zip(truth.T, estimates.T, judged.T, strict=True)]
    pairs = [(t, e) for t, e in pairs if 0 < t.sum() < len(t)]
    precision = np.mean([precision_recall(t, e).average_precision for t, e in pairs])
    return 100 * float(precision), 100 * float(np.mean([roc_auc_score(t, e) for t, e in pairs]))
