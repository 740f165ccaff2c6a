"""Each dataset as a project with a schema and no answers. A seed shuffles the items."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas
import yaml
from common import SCRATCH, add_table, fresh_project
from labeller import Labeller
from threadpoolctl import threadpool_limits

from annotator.common.arrays import Ints
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.settings import Settings
from annotator.project import OpenProject

WITH_CHOICES = ("catalogue", "blood")
DATASETS = (*WITH_CHOICES, "apascal", "corel5k")
PLACE_COLUMNS = ("id", "image", "x", "y", "width", "height")


@contextmanager
def from_nothing(
    data: Path, name: str, seed: int = 0, encoder: str = "", part: slice = slice(None)
) -> Iterator[Labeller]:
    """Without an encoder, aPascal and Corel5k get the supplied vectors.

    `part` keeps some of the shuffled items, with the schema of all.
    """
    folder = data / name
    files = ("train.csv", "test.csv") if name == "corel5k" else ("table.csv",)
    table = pandas.concat(
        pandas.read_csv(folder / file, keep_default_na=False, dtype=str) for file in files
    )
    if name == "apascal" and encoder:
        table = table[[(folder / "images" / image).exists() for image in table["image"]]]
    if seed:
        table = table.sample(frac=1, random_state=seed)
    places = [column for column in table if column in PLACE_COLUMNS]
    with _beside_others(name) as project:
        add_table(project, table[places][part].to_csv(index=False).splitlines(), folder / "images")
        what = TAGS if name == "corel5k" else ATTRIBUTES
        truth = (_add_fields if what.has_items else _add_tags)(project, table.drop(columns=places))
        project.settings = Settings(encoder)
        if name in WITH_CHOICES or encoder:
            list(project.analyse())
        else:
            project.commit(project.read_vectors(folder / "dinov2-small.npz")[0])
        yield Labeller(project, truth[part], what)


@contextmanager
def _beside_others(name: str) -> Iterator[OpenProject]:
    """A project that is deleted afterwards. Several at once can share the dataset's cache."""
    cache = SCRATCH / f"{name}.annot-cache"
    cache.mkdir(parents=True, exist_ok=True)
    # At one depth with the cache's own project, as the cache knows images by relative paths.
    own = f"{name}-{uuid.uuid4().hex}"
    (SCRATCH / f"{own}.annot-cache").symlink_to(cache)
    try:
        with fresh_project(own) as project, threadpool_limits(1, "blas"):
            yield project
    finally:
        shutil.rmtree(SCRATCH / f"{own}.annot-backups", ignore_errors=True)
        for path in SCRATCH.glob(f"{own}.*"):
            path.unlink()


def _add_schema(project: OpenProject, schema: dict[str, object]) -> None:
    path = project.path.with_suffix(".yaml")
    path.write_text(yaml.safe_dump(schema, sort_keys=False), "utf-8")
    add_table(project, path, path.parent)


def _add_fields(project: OpenProject, table: pandas.DataFrame) -> Ints:
    """Returns the true values."""
    table = table.replace({"0": "no", "1": "yes"})
    options = {column: sorted(set(table[column])) for column in table}
    fields = {name: "yes/no" if {*own} <= {"no", "yes"} else own for name, own in options.items()}
    _add_schema(project, {"fields": fields})
    columns = [table[field.name].map(field.value_named) for field in project.labels.fields]
    return np.stack(columns, axis=1)


def _add_tags(project: OpenProject, table: pandas.DataFrame) -> Ints:
    listed = table.iloc[:, 0].str.get_dummies(";").drop(columns="", errors="ignore")
    _add_schema(project, {"fields": {}, "tags": list(listed)})
    return listed.to_numpy(np.int8)
