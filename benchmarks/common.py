"""What the benchmarks share: the data folder, and their blocks of docs/benchmarks.md."""

import argparse
import os
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from annotator.project import ImportOptions, OpenProject
from annotator.store.files import backup_folder

DOCS = Path(__file__).parents[1] / "docs"
SCRATCH = Path(os.environ.get("BENCHMARK_SCRATCH") or Path(__file__).with_name("scratch")).resolve()
"""Holds the projects, and the caches that save analysing the datasets again."""


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data",
        type=lambda text: Path(text).resolve(),
        help="the folder that holds a folder for each dataset",
    )
    return parser


def data_folder(description: str | None) -> Path:
    return data_parser(description).parse_args().data


def run_parts(description: str | None, *parts: Callable[[Path], None]) -> None:
    """Run the parts of a script that the command line names, or else all of them."""
    by_name = {part.__name__.replace("_", "-"): part for part in parts}
    parser = data_parser(description)
    parser.add_argument("--only", nargs="+", choices=by_name, default=by_name)
    arguments = parser.parse_args()
    for name in arguments.only:
        by_name[name](arguments.data)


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
    SCRATCH.mkdir(parents=True, exist_ok=True)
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
