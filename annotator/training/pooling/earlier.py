"""What the model that a project started from makes of the project's rows."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.common.arrays import Ints, batches, padded
from annotator.features.feature_set import FeatureSet
from annotator.features.start import PlannedStart
from annotator.labels.kinds import TAGS, SheetKind, sheet_of
from annotator.labels.settings import CLASSIC, OWN_VECTORS
from annotator.labels.tables import NONE
from annotator.learn.memo import Memo
from annotator.learn.saved.learnt import Judgement, Learnt, LearntFields, LearntTags
from annotator.learn.saved.measures import ImageMeasures, ItemMeasures
from annotator.learn.saved.parts import build
from annotator.store.models.archive import ModelArchive
from annotator.store.models.card import ModelColumn
from annotator.training.pooling.pooled_fields import Term
from annotator.training.snapshot import Snapshot

IMAGENET_CLASSES = 1000
ITEMS_AT_ONCE = 2000


@dataclass(frozen=True)
class Earlier:
    """An earlier model of one sheet, and its judgement of the rows: NaN where there is none."""

    model: LearntFields | LearntTags
    columns: list[ModelColumn]
    places: dict[Term, int]
    judgement: Judgement


def read_learnt(archive: ModelArchive) -> Learnt:
    tree, arrays = archive.fitted()
    with archive.reading():
        learnt = build(tree, arrays)
        if not isinstance(learnt, Learnt):
            raise TypeError("not a whole model")
        return learnt


def earlier_on_items(feature_set: FeatureSet, snapshot: Snapshot, memo: Memo) -> Earlier | None:
    """The start's judgement of the snapshot's rows; None if it can judge none."""
    if not (start := feature_set.plan.usable_start()):
        return None
    learnt, archive = _loaded(start, memo)
    if not (model := learnt.fields):
        return None
    places = _places(start, snapshot.what)
    judge = memo.get(
        "earlier",
        (feature_set, snapshot.rows, start.record),
        lambda: _ItemJudge(model, feature_set, snapshot.rows, archive.card.width),
    )
    by_category = np.full(max(snapshot.senses, default=0) + 2, NONE)
    for row in snapshot.senses:
        by_category[row] = places.get(("categories", row), NONE)
    judgement = judge.given(by_category[snapshot.categories[snapshot.rows]])
    return judgement and Earlier(model, archive.card.field_columns, places, judgement)


def earlier_on_images(feature_set: FeatureSet, images: Ints, memo: Memo) -> Earlier | None:
    """The start's judgement of some analysed images; None unless it can judge them all."""
    if not (start := feature_set.plan.usable_start()):
        return None
    learnt, archive = _loaded(start, memo)
    if not (model := learnt.tags):
        return None
    judgement = memo.get(
        "earlier",
        (feature_set, images, start.record),
        lambda: _judge_images(model, feature_set, images),
    )
    return judgement and Earlier(model, archive.card.tag_columns, _places(start, TAGS), judgement)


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


def _loaded(start: PlannedStart, memo: Memo) -> tuple[Learnt, ModelArchive]:
    def load() -> tuple[Learnt, ModelArchive]:
        archive = start.archive()
        return read_learnt(archive), archive

    return memo.get("start", (start.record.digest,), load)


def _places(start: PlannedStart, what: SheetKind) -> dict[Term, int]:
    return {term: place for term, place in start.places.items() if sheet_of(term[0]) == what}


class _ItemJudge:
    """Judges items once, and again only those whose category has changed."""

    def __init__(
        self, model: LearntFields, feature_set: FeatureSet, rows: Ints, width: int
    ) -> None:
        self._model = model
        self._measures = _item_measures(model, feature_set, rows)
        described = feature_set.items()
        suits = (described.encoder, described.vectors.shape[1]) == (feature_set.plan.encoder, width)
        lacks_details = self._measures.details is None and any(
            own.model.aspects for own in model.generations()
        )
        self._known = described.known[rows] & suits & (not lacks_details)
        self._categories = np.full(len(rows), NONE - 1)
        chances = np.full((len(rows), len(model.category_numbers)), np.nan, np.float32)
        self._judgement = Judgement(chances, np.zeros(len(rows), bool))

    def given(self, categories: Ints) -> Judgement | None:
        changed = np.flatnonzero(self._known & (categories != self._categories))
        measures = replace(self._measures, categories=categories)
        for part in batches(len(changed), 1, ITEMS_AT_ONCE):
            rows = changed[part]
            news = self._model.judge(measures.take(rows))
            self._judgement.chances[rows] = news.chances
            self._judgement.unfamiliar[rows] = news.unfamiliar
            self._categories[rows] = categories[rows]
        return self._judgement if self._known.any() else None


def _item_measures(model: LearntFields, feature_set: FeatureSet, rows: Ints) -> ItemMeasures:
    """What analysis has not reached yet is zero among the posteriors, and NaN if it is tuned."""
    posteriors = None
    if any(own.model.semantic for own in model.generations()):
        shape = len(rows), IMAGENET_CLASSES
        posteriors = padded(feature_set.posteriors().vectors[rows], shape, 0)
    tuned = {}
    for own in filter(lambda own: own.tuning, model.generations()):
        described = feature_set.from_tuning(own.tuning)
        width = 1 + max(int(pool.other_places.max()) for pool in own.tuned_pools)
        chances = np.where(described.known[rows, None], described.vectors[rows, :width], np.nan)
        tuned[own.tuning] = padded(chances, (len(rows), width), np.nan)
    return ItemMeasures(
        feature_set.items().vectors[rows],
        np.full(len(rows), NONE),
        feature_set.plan.item_boxes[rows],
        feature_set.details(rows),
        posteriors,
        tuned,
    )


def _judge_images(model: LearntTags, feature_set: FeatureSet, images: Ints) -> Judgement | None:
    details = feature_set.image_details(images)
    measures = {}
    for own in model.generations():
        found = feature_set.regions(CLASSIC if own.is_classic else feature_set.plan.encoder, images)
        if not found or len(found.images) < len(images) or (own.model.aspects and not details):
            return None
        if found.wholes.shape[1] != own.familiarity.references.shape[1]:
            return None
        measures[own.is_classic] = ImageMeasures(
            found.wholes, found.features, found.owners, found.areas, details
        )
    return model.judge(measures)
