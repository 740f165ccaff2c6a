"""What ten times the conditions, hints, details or checks cost in time and memory.

The job is to open a made-up project, fit its model, judge its quality and choose questions.
"""

import shutil
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import yaml
from common import data_folder, publish
from synthetic import MadeUp
from threadpoolctl import threadpool_limits

from annotator.labels.kinds import ATTRIBUTES
from annotator.project import AskOptions, ImportOptions, OpenProject

ITEMS = 2000
FIELDS = 20


def with_conditions(data: Path, count: int) -> OpenProject:
    """Each is a field of its own, which is only for the yeses of an earlier one."""
    made_up = MadeUp(data, ITEMS, count + 1)
    project = made_up.project("growth")
    made_up.add_vectors(project)
    names = made_up.names
    fields = {name: {"only for": {names[n // 2]: ["yes"]}} for n, name in enumerate(names[1:])}
    schema = project.path.with_suffix(".yaml")
    schema.write_text(yaml.safe_dump({"fields": fields}))
    project.commit(project.read_source(schema, ImportOptions())[0])
    return project


def with_hints(data: Path, count: int) -> OpenProject:
    made_up = MadeUp(data, ITEMS, FIELDS)
    project = made_up.project("growth")
    made_up.add_vectors(project)
    for number in range(count):
        made_up.add_hints(project, f"model {number}", FIELDS)
    return project


def with_details(data: Path, count: int) -> OpenProject:
    made_up = MadeUp(data, ITEMS, FIELDS)
    project = made_up.project("growth", count)
    made_up.add_vectors(project)
    return project


def with_checks(data: Path, count: int) -> OpenProject:
    made_up = MadeUp(data, ITEMS, FIELDS)
    project = made_up.project("growth")
    made_up.add_vectors(project)
    made_up.add_checks(project, count)
    return project


def job(path: Path) -> None:
    shutil.rmtree(path.with_name(f"{path.name}-cache"), ignore_errors=True)
    with OpenProject(path) as project:
        project.questions(AskOptions(ATTRIBUTES, 50))


def cost(project: OpenProject) -> np.ndarray:
    """Seconds, and the most megabytes that were held at once."""
    project.close()
    # The first time, libraries are loaded.
    job(project.path)
    start = time.perf_counter()
    job(project.path)
    seconds = time.perf_counter() - start
    tracemalloc.start()
    job(project.path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak / 1e6])


def main() -> None:
    data = data_folder(__doc__)
    kinds: dict[str, tuple[Callable[[Path, int], OpenProject], int]] = {
        "Fields with a condition": (with_conditions, 20),
        "Sources of hints": (with_hints, 1),
        "Details": (with_details, 2),
        "Checks": (with_checks, 200),
    }
    threadpool_limits(1)
    rows = []
    for name, (build, count) in kinds.items():
        few = cost(build(data, count))
        many = cost(build(data, 10 * count))
        rows.append([name, f"{count:,} to {10 * count:,}", few[0], many[0], *(many / few)])
        print(rows[-1], flush=True)
    header = ["What grows", "From", "Seconds", "Then", "Times the time", "Times the memory"]
    publish("growth", header, rows)


if __name__ == "__main__":
    main()
