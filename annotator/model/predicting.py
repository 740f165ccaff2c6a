"""Applies a model to pictures or vectors that a program holds, and gives columns of values."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np
from PIL import Image

from annotator.common.arrays import Array, Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.pages import split_page
from annotator.common.wording import counted
from annotator.features.parts import Part
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import local_pool, results_in_order
from annotator.labels.edit import Vectors
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.details import TABLE
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.natives import with_native
from annotator.labels.settings import OWN_VECTORS, Settings
from annotator.labels.suggestions import Suggestions
from annotator.labels.tables import BOX_FIELDS, NONE
from annotator.labels.views.outgoing.matrix import CONFIDENCE, Matrix
from annotator.model.loaded import LoadedModel, ModelAddress, PictureJob, Verdict
from annotator.model.picture_run import CROPS_AT_ONCE
from annotator.model.results import Results
from annotator.store.models.archive import ModelArchive
from annotator.vision.picture_file import PictureFile

Columns = dict[str, Array]
RowDetails = list[dict[str, str]]
"""Each row's details by folded name; or no rows."""


class Predictor:
    """A model file that is read once."""

    def __init__(self, path: Path) -> None:
        self._archive = ModelArchive(path)
        self.card = self._archive.card
        self._model = LoadedModel(ModelAddress.of(self._archive))

    @property
    def unlearnt(self) -> list[str]:
        """The names of the fields and tags that are left empty unless they are to be filled."""
        columns = self.card.field_columns + self.card.tag_columns
        names = dict.fromkeys(own.name for own in columns if not own.is_learnt)
        return [name for name in names if name != CATEGORY_NAME or not self.card.finds]

    def on_pictures(
        self, pictures: Iterable[Path | Image.Image], details: RowDetails, fill: bool, find: bool
    ) -> tuple[Columns, Ints, dict[int, str]]:
        """The columns, the place of each row's picture and, by place, why one cannot be read.

        With `find`, a model that finds objects gives a row for each.
        """
        if self.card.needs_vectors:
            raise AnnotatorError(
                f"{self._archive.path}: it was learnt from supplied vectors, not from pictures. "
                f"Give `vectors` of the same kind, {self.card.width:,} numbers each."
            )
        find = find and bool(self.card.finds)
        rows = chain(details, repeat({}))
        files = (self._as_file(own) if isinstance(own, Path) else own for own in pictures)
        jobs = (PictureJob(own, [Part()], [NONE], [next(rows)]) for own in files)
        batches = iter(lambda: list(islice(jobs, 1 if find else CROPS_AT_ONCE)), [])
        work = partial(self._judge, Results(self._archive, fill) if find else None)
        with local_pool() as pool:
            judged = list(chain.from_iterable(results_in_order(pool, work, batches)))
        results = self._results(len(judged), details, fill)
        found = {place: own for place, (own, _) in enumerate(judged) if own is not None}
        results.replace_with_objects(found)
        items = results.labels.items
        on_picture = defaultdict(list)
        for item in items.live().tolist():
            on_picture[items.image[item]].append(item)
        problems = {}
        for place, (_, verdict) in enumerate(judged):
            if isinstance(verdict, str):
                problems[place] = verdict
            else:
                results.put(place, on_picture[place], verdict)
        order = items.live()[np.argsort(items.image[items.live()], kind="stable")]
        boxes = dict(zip(BOX_FIELDS, items.boxes()[order].T, strict=True)) if find else {}
        return boxes | self._columns(results, order), items.image[order], problems

    def _as_file(self, path: Path) -> PictureFile:
        name, page = split_page(str(path))
        return PictureFile(Path(name), None, page, self.card.levels)

    def _judge(
        self, schema: Results | None, jobs: list[PictureJob]
    ) -> list[tuple[Suggestions | None, Verdict]]:
        """Given the model's `schema`, it first finds each picture's objects."""
        found = [self._model.find(job) if schema else None for job in jobs]
        for place, objects in enumerate(found):
            if schema and objects is not None:
                jobs[place] = jobs[place]._replace(
                    parts=[Part(tuple(box)) for box in objects.boxes.tolist()],
                    categories=list(map(schema.category_place, objects.kinds)),
                    details=jobs[place].details * len(objects),
                )
        return list(zip(found, self._model.judge(jobs), strict=True))

    def on_vectors(self, vectors: Floats, details: RowDetails, fill: bool) -> Columns:
        path = self._archive.path
        if not self.card.needs_vectors:
            raise AnnotatorError(f"{path}: it was learnt from pictures, so it takes no vectors.")
        if vectors.ndim != 2 or not np.isfinite(vectors).all():
            raise AnnotatorError("`vectors` must have a row of finite numbers for each item.")
        results = self._results(len(vectors), details, fill)
        results.labels.vectors.append(Vectors("items", np.arange(len(vectors)), vectors))
        plan = AnalysisPlan.of(path, results.labels, 0, Settings(encoder=OWN_VECTORS))
        results.judge_vectors(self._model.models, plan)
        return self._columns(results, np.arange(len(vectors)))

    def _results(self, count: int, details: RowDetails, fill: bool) -> Results:
        if details and len(details) != count:
            raise AnnotatorError(
                f"`details` has {len(details):,} rows, for {counted(count, 'item')}."
            )
        results = Results(self._archive, fill)
        draft = Draft(results.labels, "")
        extras = [with_native("", TABLE, own) for own in details] or ""
        draft.add("items", count, image=draft.add("images", count), extra=extras)
        results.labels.apply(draft.edit)
        results.make_room()
        return results

    def _columns(self, results: Results, rows: Ints) -> Columns:
        labels = results.labels
        estimates, flag = results.finish(ATTRIBUTES)
        table = Matrix.of(
            labels, ATTRIBUTES, "probabilities", estimates[ATTRIBUTES], rows, by_field=True
        )
        columns: Columns = {}
        for place in range(len(table.fields) - 1):
            columns |= table.columns(place)
        if self.card.tag_columns:
            tags = Matrix.of(labels, TAGS, "completed", estimates[TAGS], labels.items.image[rows])
            names = np.array(tags.column_names, object)
            columns["tags"] = np.array([";".join(names[row == 1]) for row in tags.values], object)
            columns["tags" + CONFIDENCE] = tags.least_confidence
        return columns | {flag: results.unfamiliar(ATTRIBUTES)[rows]}
