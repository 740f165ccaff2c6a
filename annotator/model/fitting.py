"""Fits a project's models once more, and gathers them with their card."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from annotator.common.arrays import block
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.features.feature_set import FeatureSet
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import member_name
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.settings import CLASSIC, OWN_VECTORS, Settings, reads_text
from annotator.labels.tables import NONE
from annotator.labels.views.project_schema import schema_of
from annotator.learn.saved.learnt import Learnt, LearntFields, LearntTags
from annotator.model.card_contents import columns_of, held_out_quality
from annotator.store.models.card import ModelCard, ModelColumn
from annotator.store.models.pretrained import identify
from annotator.training.attributes import TrainedAttributes
from annotator.training.learner import train
from annotator.training.pooling.pooled_fields import Term
from annotator.training.snapshot import Snapshot
from annotator.training.tags import TrainedTags
from annotator.training.verdicts.unfamiliar import familiar_items
from annotator.version import __version__


@dataclass(frozen=True)
class FittedProject:
    """All that goes into a model file or an ONNX graph."""

    card: ModelCard
    learnt: Learnt
    encoder: str
    classifier: str
    """Both as they are loaded here."""
    tunings: dict[str, Path]
    has_boxes: bool
    warnings: list[str]


def fit_project(labels: Labels, settings: Settings, feature_set: FeatureSet) -> FittedProject:
    """Raises an error that says why, if there is nothing to save."""
    plan = feature_set.plan
    trained = {}
    estimates = dict.fromkeys(SheetKind, Estimates())
    snapshots = {what: Snapshot.of(labels, what, plan.revision, settings) for what in SheetKind}
    for what in SheetKind:
        if len(labels.value_keys(what)):
            trained[what], estimates[what] = train(feature_set, snapshots[what])
    warnings = [warning for own in estimates.values() for warning in own.warnings]

    fields = tags = None
    field_columns: list[ModelColumn] = []
    tag_columns: list[ModelColumn] = []
    encoder = plan.encoder
    if (
        isinstance(on_items := trained.get(ATTRIBUTES), TrainedAttributes)
        and on_items.items.known.any()
    ):
        encoder = on_items.items.encoder
        fields, terms = _learnt_fields(feature_set, snapshots[ATTRIBUTES], on_items)
        field_columns = columns_of(
            labels, snapshots[ATTRIBUTES], terms, on_items.inherited, estimates[ATTRIBUTES].learnt
        )
    if isinstance(on_images := trained.get(TAGS), TrainedTags):
        tags, terms = _learnt_tags(snapshots[TAGS], on_images)
        tag_columns = columns_of(
            labels, snapshots[TAGS], terms, on_images.inherited, estimates[TAGS].learnt
        )
    of_fields = fields.generations() if fields else []
    of_tags = tags.generations() if tags else []
    if not fields and all(own.is_classic for own in of_tags):
        encoder = CLASSIC
    if not (first := fields or tags):
        raise AnnotatorError(
            "There is nothing to save yet. A model needs fields or tags, and pictures that can be "
            "read or vectors of your own."
        )
    classic_tags = encoder != CLASSIC and any(own.is_classic for own in of_tags)
    if classic_tags and encoder == OWN_VECTORS:
        raise AnnotatorError(
            "A model cannot mix your own vectors with the classic features of pictures. Let tags "
            "use the embeddings."
        )
    columns = field_columns + tag_columns
    if names := [*dict.fromkeys(f"“{own.name}”" for own in columns if not own.is_learnt)]:
        listed = first_few(names, 20)
        warnings.append(f"Not learnt yet, so the model leaves them empty: {listed}.")
    if not reads_text(encoder):
        if not any(column.examples for column in columns):
            raise AnnotatorError(
                "There is nothing to save yet. Answer some questions first, not all alike."
            )
        warnings += _never_chosen(labels, snapshots[ATTRIBUTES], estimates[ATTRIBUTES])

    classifier = plan.classifier if any(own.model.semantic for own in of_fields) else ""
    folders = plan.tuning_folders()
    tunings = {own.tuning: folders[own.tuning] for own in of_fields if own.tuning}
    card = ModelCard(
        __version__,
        schema_of(labels),
        identify(encoder, plan.commits),
        first.familiarity.references.shape[1],
        identify(classifier, plan.commits) if classifier else None,
        classic_tags,
        list(tunings),
        field_columns,
        tag_columns,
        *(held_out_quality(labels, what, estimates[what]) for what in SheetKind),
    )
    has_boxes = not np.isnan(plan.item_boxes[plan.items]).all()
    learnt = Learnt(fields, tags)
    return FittedProject(card, learnt, encoder, classifier, tunings, has_boxes, warnings)


def _never_chosen(labels: Labels, snapshot: Snapshot, estimates: Estimates) -> list[str]:
    """A warning about options without an example, which will pass for others that look alike."""
    names = []
    for field in labels.fields.choices:
        if field.is_category:
            is_chosen = np.isin(field.terms, snapshot.categories[snapshot.rows])
        else:
            is_chosen = (block(snapshot.answers, snapshot.rows, field.terms) == YES).any(axis=0)
        if is_chosen.any() and field.key not in estimates.inherited:
            names += [member_name(field.name, own) for own in compress(field.options, ~is_chosen)]
    return [f"Never chosen, so the model cannot learn it: {first_few(names)}."] if names else []


def _learnt_fields(
    feature_set: FeatureSet, snapshot: Snapshot, trained: TrainedAttributes
) -> tuple[LearntFields, list[Term]]:
    """The model, and the term of each of its columns."""
    terms: list[Term] = [(ATTRIBUTES, row) for row in snapshot.columns.tolist()]
    if len(snapshot.senses) > 1:
        terms += [("categories", row) for row in snapshot.senses]
    places = {term: place for place, term in enumerate(terms)}
    tuning = feature_set.plan.tuning() if trained.tuned.shares else None
    earlier = trained.inherited.earlier if trained.inherited else None
    vectors = feature_set.items().vectors[snapshot.rows]
    learnt = LearntFields(
        trained.model,
        np.array([row if vocabulary == "categories" else NONE for vocabulary, row in terms]),
        familiar_items(vectors, snapshot, trained.items, earlier).familiarity,
        tuning.name if tuning else "",
        trained.tuned.saved(places, tuning.places()) if tuning else (),
    )
    if trained.inherited and earlier and isinstance(earlier.model, LearntFields):
        learnt = replace(
            learnt,
            earlier=earlier.model,
            earlier_places=np.array([earlier.places.get(term, NONE) for term in terms]),
            inheritance=trained.inherited.saved(places),
        )
    return learnt, terms


def _learnt_tags(snapshot: Snapshot, trained: TrainedTags) -> tuple[LearntTags, list[Term]]:
    terms: list[Term] = [(TAGS, row) for row in snapshot.columns.tolist()]
    learnt = LearntTags(trained.model, trained.is_classic, trained.familiar.familiarity)
    if (inherited := trained.inherited) and isinstance(inherited.earlier.model, LearntTags):
        places = {term: place for place, term in enumerate(terms)}
        learnt = replace(
            learnt, earlier=inherited.earlier.model, inheritance=inherited.saved(places)
        )
    return learnt, terms
