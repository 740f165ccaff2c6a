"""What the model that a project started from makes of the project's rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from annotator.common.arrays import Bools, Ints, batches
from annotator.common.tasks import checkpoint
from annotator.features.feature_set import FeatureSet
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind, sheet_of
from annotator.labels.settings import OWN_VECTORS
from annotator.labels.tables import NONE, folded
from annotator.learn.measures import (
    Judgement,
    Measures,
    MissingMeasure,
    SavedModel,
    with_categories,
)
from annotator.learn.memo import Memo
from annotator.learn.saved.format1.reader import read_format1
from annotator.learn.stacking.problem import OtherModel
from annotator.store.models.archive import ModelArchive
from annotator.store.models.card import ModelCard, ModelColumn
from annotator.training.inputs.measures import ImageMeasures, ItemMeasures
from annotator.training.snapshot import Snapshot
from annotator.training.targets import Term

ROWS_AT_ONCE = 250


@dataclass(frozen=True)
class Earlier:
    """An earlier model of one sheet."""

    saved: SavedModel
    columns: list[ModelColumn]
    places: dict[Term, int]
    judgement: Judgement
    """Of the rows that are learnt from; NaN where there is none."""

    def as_other_model(self, snapshot: Snapshot) -> OtherModel:
        numbers = _category_places(self.places, snapshot)

        def judge(measures: Measures) -> Judgement:
            return self.saved.judge(with_categories(measures, numbers))

        return OtherModel(
            judge, self.judgement, self.places, [own.examples for own in self.columns]
        )


def read_saved_models(archive: ModelArchive) -> dict[SheetKind, SavedModel]:
    """A model file's model of each sheet that it has one for."""
    # Imported late, since most projects need no runtime for graphs.
    from annotator.learn.saved.graph_model import GraphModel

    with archive.reading():
        if archive.format == 1:
            return read_format1(*archive.format1_tree())
        return {what: GraphModel(*own) for what, own in archive.graphs().items()}


def learnt_keys(places: dict[Term, int], columns: list[ModelColumn]) -> Ints:
    """`Estimates.inherited`: the terms that a model has learnt."""
    learnt = (term for term, place in places.items() if columns[place].is_learnt)
    keys = [CATEGORY_FIELD if vocabulary == "categories" else row for vocabulary, row in learnt]
    return np.unique(np.array(keys, np.int64))


def earlier_on_items(
    feature_set: FeatureSet, snapshot: Snapshot, known: Bools, memo: Memo
) -> Earlier | None:
    """`known` marks the rows with features. One is judged again only if its category changes."""
    rows = snapshot.rows
    earlier = _unjudged(feature_set, ATTRIBUTES, rows, memo)
    if not earlier or not known.any():
        return None
    measures, judged = memo.get(
        "items judged",
        (feature_set, rows, feature_set.plan.start and feature_set.plan.start.record),
        lambda: (ItemMeasures(feature_set, rows), np.full(len(rows), NONE - 1)),
    )
    categories = _category_places(earlier.places, snapshot)[snapshot.categories[rows]]
    changed = np.flatnonzero(known & (categories != judged))
    if not _judge(earlier, changed, lambda some: measures.at(some, categories)):
        return None
    judged[changed] = categories[changed]
    return earlier


def earlier_on_images(feature_set: FeatureSet, images: Ints, memo: Memo) -> Earlier | None:
    """None unless it can judge all these images."""
    if not (earlier := _unjudged(feature_set, TAGS, images, memo)):
        return None
    measures = ImageMeasures(feature_set, images)
    waiting = np.flatnonzero(np.isnan(earlier.judgement.chances[:, 0]))
    return earlier if _judge(earlier, waiting, measures.at) else None


def started_from(feature_set: FeatureSet, is_used: bool) -> str:
    """What `Estimates.basis` says of the start, if it is used."""
    start = feature_set.plan.start
    return f", and the model {start.record.name}" if start and is_used else ""


def unused_start(feature_set: FeatureSet) -> list[str]:
    """A warning, if the project has a start that does not suit its features."""
    plan = feature_set.plan
    if not plan.start:
        return []
    record = plan.start.record
    needed = record.encoder
    if needed == OWN_VECTORS:
        width = plan.start.archive().card.width
        if plan.usable_start() and plan.vectors[-1].width == width:
            return []
        needed = f"supplied vectors of {width:,} numbers"
    elif plan.usable_start():
        return []
    return [f"The model {record.name} is not used, since it needs {needed}."]


def _unjudged(feature_set: FeatureSet, what: SheetKind, rows: Ints, memo: Memo) -> Earlier | None:
    """The start's model of a sheet, with as much of its judgement as the memo has."""
    start = feature_set.plan.start
    if not start or unused_start(feature_set):
        return None

    def load() -> tuple[ModelCard, dict[SheetKind, SavedModel]]:
        archive = start.archive()
        return archive.card, read_saved_models(archive)

    card, models = memo.get("start", (start.record.digest,), load)
    if what not in models:
        return None
    columns = card.columns(what)
    if {*card.details}.isdisjoint(map(folded, feature_set.plan.clues.details)):
        columns = [replace(own, is_learnt=False) if own.needs_details else own for own in columns]

    def blank() -> Judgement:
        chances = np.full((len(rows), len(columns)), np.nan, np.float32)
        return Judgement(chances, np.zeros(len(rows), bool))

    judgement = memo.get("judgement", (feature_set, rows, start.record), blank)
    places = {term: place for term, place in start.places.items() if sheet_of(term[0]) == what}
    return Earlier(models[what], columns, places, judgement)


def _judge(earlier: Earlier, rows: Ints, measures_of: Callable[[Ints], Measures]) -> bool:
    """Fill in the judgement of some rows. False if analysis has not made all that it needs."""
    try:
        for part in batches(len(rows), 1, ROWS_AT_ONCE):
            checkpoint()
            news = earlier.saved.judge(measures_of(rows[part]))
            earlier.judgement.chances[rows[part]] = news.chances
            earlier.judgement.unfamiliar[rows[part]] = news.unfamiliar
    except MissingMeasure:
        return False
    return True


def _category_places(places: dict[Term, int], snapshot: Snapshot) -> Ints:
    """For each of the project's category rows, and last for none: its column there, or NONE."""
    count = max(max(snapshot.senses, default=0), snapshot.categories.max(initial=0)) + 2
    return np.array([places.get(("categories", row), NONE) for row in range(count)])
