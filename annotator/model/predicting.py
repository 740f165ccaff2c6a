"""Applies a model to pictures or vectors that a program holds, and gives columns of values."""

from collections.abc import Iterable
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np
from PIL import Image

from annotator.common.arrays import Array, Floats
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.features.parts import Part
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import local_pool, results_in_order
from annotator.labels.edit import Vectors
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.details import TABLE
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.natives import with_native
from annotator.labels.settings import OWN_VECTORS, Settings
from annotator.labels.tables import NONE
from annotator.labels.views.outgoing.matrix import CONFIDENCE, Matrix
from annotator.model.loaded import LoadedModel, ModelAddress, PictureJob
from annotator.model.picture_run import CROPS_AT_ONCE
from annotator.model.results import Results
from annotator.store.models.archive import ModelArchive

Columns = dict[str, Array]
RowDetails = list[dict[str, str]]
"""Each row's details by folded name; or no rows."""


class Predictor:
    """A model file that is read once. Each picture is taken as one item."""

    def __init__(self, path: Path) -> None:
        self._archive = ModelArchive(path)
        self.card = self._archive.card
        self._model = LoadedModel(ModelAddress.of(self._archive))

    @property
    def unlearnt(self) -> list[str]:
        """The names of the fields and tags that are left empty unless they are to be filled."""
        columns = self.card.field_columns + self.card.tag_columns
        return list(dict.fromkeys(own.name for own in columns if not own.is_learnt))

    def on_pictures(
        self, pictures: Iterable[Path | Image.Image], details: RowDetails, fill: bool
    ) -> tuple[Columns, dict[int, str]]:
        """The columns and, by place, why a picture cannot be read."""
        if self.card.needs_vectors:
            raise AnnotatorError(
                f"{self._archive.path}: it was learnt from supplied vectors, not from pictures. "
                f"Give `vectors` of the same kind, {self.card.width:,} numbers each."
            )
        rows = chain(details, repeat({}))
        jobs = (PictureJob(own, None, [Part()], [NONE], [next(rows)]) for own in pictures)
        batches = iter(lambda: list(islice(jobs, CROPS_AT_ONCE)), [])
        with local_pool() as pool:
            verdicts = [
                v for some in results_in_order(pool, self._model.judge, batches) for v in some
            ]
        results = self._results(len(verdicts), details, fill)
        problems = {}
        for place, verdict in enumerate(verdicts):
            if isinstance(verdict, str):
                problems[place] = verdict
            else:
                results.put(place, [place], verdict)
        return self._columns(results), problems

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
        return self._columns(results)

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

    def _columns(self, results: Results) -> Columns:
        labels = results.labels
        estimates, flag = results.finish(ATTRIBUTES)
        rows = labels.items.live()
        table = Matrix.of(
            labels, ATTRIBUTES, "probabilities", estimates[ATTRIBUTES], rows, by_field=True
        )
        columns: Columns = {}
        for place in range(len(table.fields) - 1):
            columns |= table.columns(place)
        if self.card.tag_columns:
            tags = Matrix.of(labels, TAGS, "completed", estimates[TAGS], rows)
            names = np.array(tags.column_names, object)
            columns["tags"] = np.array([";".join(names[row == 1]) for row in tags.values], object)
            columns["tags" + CONFIDENCE] = tags.least_confidence
        return columns | {flag: results.unfamiliar(ATTRIBUTES)}
