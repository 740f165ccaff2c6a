"""The datasets as projects. Every benchmark of accuracy starts from one of these."""

import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
import pandas
import yaml
from common import SCRATCH, add_table, fresh_project
from labeller import Labeller
from threadpoolctl import threadpool_limits

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.settings import Settings
from annotator.project import OpenProject

WITH_CHOICES = ("catalogue", "blood")
WITH_VECTORS = ("apascal", "corel5k")
PLACE_COLUMNS = ("id", "image", "x", "y", "width", "height")
Job = TypeVar("Job")
T = TypeVar("T")


def in_parallel(
    measure: Callable[[Path, Job], T], data: Path, jobs: Sequence[Job], processes: int = 2
) -> list[T]:
    with ProcessPoolExecutor(processes) as pool:
        return list(pool.map(partial(measure, data), jobs))


def read_table(path: Path) -> pandas.DataFrame:
    return pandas.read_csv(path, keep_default_na=False, dtype=str)


def training_images(data: Path) -> set[str]:
    """The images of aPascal's own training split."""
    lines = (data / "apascal" / "apascal_train.txt").read_text().splitlines()
    return {line.split()[0] for line in lines}


def validation_part(data: Path, name: str, table: pandas.DataFrame) -> pandas.DataFrame:
    """The rows on which settings may be chosen: the training split, or else a fixed half."""
    if name == "apascal":
        return table[table["image"].isin(training_images(data))]
    if name == "corel5k":
        return table[table["image"].isin(read_table(data / name / "train.csv")["image"])]
    return table.sample(frac=0.5, random_state=0).sort_index()


@contextmanager
def from_nothing(
    data: Path,
    name: str,
    seed: int = 0,
    encoder: str = "",
    part: slice = slice(None),
    categories: Literal["asked", "given", "dropped"] = "asked",
    validation: bool = False,
    features: bool = True,
    columns: Sequence[str] = (),
    themes: int = 0,
) -> Iterator[Labeller]:
    """A dataset with its schema and no answers. A seed other than 0 shuffles the items.

    Without an encoder, aPascal and Corel5k get the supplied vectors.
    `part` keeps some of the shuffled items, with the schema of all. `columns` keeps some fields,
    and `themes` so many of Corel5k's fifty, at random.
    """
    folder = data / name
    what = TAGS if name == "corel5k" else ATTRIBUTES
    files = ("table.csv",) if what.has_items else ("train.csv", "test.csv")
    table = pandas.concat(read_table(folder / file) for file in files)
    if categories == "dropped":
        table = table.drop(columns="category")
    if columns:
        table = table[[own for own in table if own in PLACE_COLUMNS or own in columns]]
    if validation:
        table = validation_part(data, name, table)
    if name == "apascal" and encoder:
        table = table[[(folder / "images" / image).exists() for image in table["image"]]]
    if themes:
        theme = table["image"].str.extract(r"(\d+)\d{3}\D*$")[0]
        chosen = np.random.default_rng(seed).choice(theme.unique(), themes, replace=False)
        table = table[theme.isin(chosen).to_numpy()]
    if seed:
        table = table.sample(frac=1, random_state=seed)
    places = [column for column in table if column in PLACE_COLUMNS]
    with scratch_project(name if features else "featureless") as project:
        add_rows(project, table[places][part], folder)
        truth = (_add_fields if what.has_items else _add_tags)(project, table.drop(columns=places))
        if features:
            add_features(project, folder, encoder)
        yield Labeller(project, truth[part], what, categories == "given")


def add_rows(
    project: OpenProject, rows: pandas.DataFrame, folder: Path, absent_is_no: bool = False
) -> None:
    add_table(project, rows.to_csv(index=False).splitlines(), folder / "images", absent_is_no)


def add_features(project: OpenProject, folder: Path, encoder: str = "") -> None:
    project.settings = Settings(encoder)
    if folder.name in WITH_VECTORS and not encoder:
        project.commit(project.read_vectors(folder / "dinov2-small.npz")[0])
    else:
        list(project.analyse())


@contextmanager
def scratch_project(name: str) -> Iterator[OpenProject]:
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


def add_schema(project: OpenProject, schema: dict[str, object]) -> None:
    path = project.path.with_suffix(".yaml")
    path.write_text(yaml.safe_dump(schema, sort_keys=False), "utf-8")
    add_table(project, path, path.parent)


def _add_fields(project: OpenProject, table: pandas.DataFrame) -> Ints:
    """Returns the true values."""
    table = table.replace({"0": "no", "1": "yes"})
    options = {column: sorted(set(table[column])) for column in table}
    fields = {name: "yes/no" if {*own} <= {"no", "yes"} else own for name, own in options.items()}
    add_schema(project, {"fields": fields})
    columns = [table[field.name].map(field.value_named) for field in project.labels.fields]
    return np.stack(columns, axis=1)


def _add_tags(project: OpenProject, table: pandas.DataFrame) -> Ints:
    listed = tag_columns(table)
    add_schema(project, {"fields": {}, "tags": list(listed)})
    return listed.to_numpy(np.int8)


def tag_columns(table: pandas.DataFrame) -> pandas.DataFrame:
    """A column of 1 and 0 for each word in a table's tags."""
    return table["tags"].str.get_dummies(";").drop(columns="", errors="ignore")


class CorelSplit:
    """Corel5k's tagged photos, and the others on which the tags are judged.

    For `validation`, every ninth training photo takes the place of the test photos.
    """

    def __init__(self, data: Path, validation: bool = False) -> None:
        self.folder = data / "corel5k"
        self.tagged = read_table(self.folder / "train.csv")
        self.judged = read_table(self.folder / "test.csv")
        if validation:
            self.judged = self.tagged[8::9]
            self.tagged = self.tagged.drop(self.judged.index)

    def add_to(
        self, project: OpenProject, tagged: pandas.DataFrame, absent_is_no: bool = True
    ) -> None:
        """Import a table of tagged photos, and then the judged ones without their tags."""
        add_rows(project, tagged, self.folder, absent_is_no)
        add_rows(project, self.judged[["image"]], self.folder)

    def cells(
        self, project: OpenProject, values: Floats, what: SheetKind = TAGS
    ) -> tuple[Bools, Floats]:
        """The truth and some values of the sheet, as judged photos × words."""
        labels = project.labels
        truth = tag_columns(self.judged).reindex(columns=labels.terms(what).name, fill_value=0)
        rows = pandas.Index(labels.images.name).get_indexer(self.judged["image"])
        return truth.to_numpy(bool), values[rows]
