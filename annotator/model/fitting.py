"""Fits a project's models once more, and gathers them with their card."""

from copy import deepcopy
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from annotator.common.arrays import Floats, block
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.features.feature_set import FeatureSet
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import CATEGORY_NAME, member_name
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.settings import CLASSIC, OWN_VECTORS, Settings, reads_text
from annotator.labels.tables import NONE
from annotator.labels.views.project_schema import schema_of
from annotator.learn.measures import (
    OF_CLASSIC,
    OF_TUNED,
    POSTERIORS,
    VECTORS,
    Judgement,
    Measures,
    with_categories,
)
from annotator.learn.saved.graph_model import GraphModel
from annotator.model.card_contents import columns_of, held_out_quality
from annotator.objects.taught import NO_FINDER, TaughtFinder
from annotator.store.models.card import ModelCard, ModelColumn
from annotator.store.models.pretrained import identify
from annotator.training.learner import train
from annotator.training.snapshot import Snapshot
from annotator.training.trained_sheet import TrainedSheet
from annotator.version import __version__


@dataclass(frozen=True)
class FittedProject:
    """All that goes into a model file or an ONNX graph."""

    card: ModelCard
    models: dict[SheetKind, GraphModel]
    encoder: str
    classifier: str
    """Both as they are loaded here."""
    tunings: dict[str, Path]
    has_boxes: bool
    warnings: list[str]
    lookalikes: Floats


def fit_project(
    labels: Labels, settings: Settings, feature_set: FeatureSet, finder: TaughtFinder = NO_FINDER
) -> FittedProject:
    """Raises an error that says why, if there is nothing to save."""
    plan = feature_set.plan
    if finder.finds and len(labels.categories.live()) == 1:
        labels = _with_other_category(labels)
    models = {}
    by_sheet: dict[SheetKind, list[ModelColumn]] = {what: [] for what in SheetKind}
    estimates = dict.fromkeys(SheetKind, Estimates())
    snapshots = {what: Snapshot.of(labels, what, plan.revision, settings) for what in SheetKind}
    for what in SheetKind:
        if not len(labels.value_keys(what)):
            continue
        trained, estimates[what] = train(feature_set, snapshots[what])
        if trained and (trained.known.any() or any(own.is_detail for own in trained.clues)):
            models[what] = traced_model(trained)
            by_sheet[what] = columns_of(labels, trained, estimates[what])
    warnings = [warning for own in estimates.values() for warning in own.warnings]
    if not models:
        raise AnnotatorError(
            "There is nothing to save yet. A model needs fields or tags, and pictures that can be "
            "read, vectors of your own or details."
        )
    needed = {name for model in models.values() for name in model.measure_names}
    width = next(iter(models.values())).references.shape[1]
    encoder = (plan.encoder if VECTORS in needed else CLASSIC) if width else OWN_VECTORS
    classic_tags = encoder != CLASSIC and OF_CLASSIC + VECTORS in needed
    if classic_tags and encoder == OWN_VECTORS:
        raise AnnotatorError(
            "A model cannot mix your own vectors with the classic features of pictures. Let tags "
            "use the embeddings."
        )
    columns = by_sheet[ATTRIBUTES] + by_sheet[TAGS]
    unlearnt = dict.fromkeys(own.name for own in columns if not own.is_learnt)
    if names := [f"“{own}”" for own in unlearnt if own != CATEGORY_NAME or not finder.finds]:
        listed = first_few(names, 20)
        warnings.append(f"Not learnt yet, so the model leaves them empty: {listed}.")
    if plan.clues.sources:
        warnings.append("A model file holds no hints, so it will do less well than the project.")
    if not reads_text(encoder) and len(finder.finds) != 1:
        if not any(column.examples for column in columns):
            raise AnnotatorError(
                "There is nothing to save yet. Answer some questions first, not all alike."
            )
        warnings += _never_chosen(labels, snapshots[ATTRIBUTES], estimates[ATTRIBUTES])

    classifier = plan.classifier if POSTERIORS in needed else ""
    tunings = {
        name: own for name, own in plan.tuning_folders().items() if OF_TUNED + name in needed
    }
    card = ModelCard(
        __version__,
        schema_of(labels),
        identify(encoder, plan.commits),
        width,
        identify(classifier, plan.commits) if classifier else None,
        classic_tags,
        list(tunings),
        by_sheet[ATTRIBUTES],
        by_sheet[TAGS],
        held_out_quality(labels, ATTRIBUTES, estimates[ATTRIBUTES]),
        held_out_quality(labels, TAGS, estimates[TAGS]),
        tuple(dict.fromkeys(name for model in models.values() for name in model.details)),
        finder.finds,
        {role: identify(name, plan.commits) for role, name in finder.networks.items()},
        settings.levels,
    )
    has_boxes = not np.isnan(plan.item_boxes[plan.items]).all()
    return FittedProject(
        card, models, encoder, classifier, tunings, has_boxes, warnings, finder.lookalikes
    )


def _with_other_category(labels: Labels) -> Labels:
    """A copy. A lone category is no field, so a found object's could not be an estimate."""
    labels = deepcopy(labels)
    draft = Draft(labels, "")
    draft.terms("categories", ["other" if labels.categories.find("other") is None else "another"])
    labels.apply(draft.edit)
    return labels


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


def traced_model(trained: TrainedSheet) -> GraphModel:
    """Its columns are the terms of its targets, in their order."""
    targets = trained.problem.targets
    numbers = np.array(
        [row if own.is_category else NONE for own in targets for _, row in own.terms]
    )
    familiarity = trained.familiarity()

    def judge(measures: Measures, references: Floats) -> Judgement:
        inputs = trained.preparation.inputs(with_categories(measures, numbers))
        unfamiliar = familiarity.unfamiliar(measures(trained.preparation.vectors), references)
        return Judgement(trained.pipeline.predict(inputs, targets), unfamiliar)

    return GraphModel.traced(judge, trained.example_measures(), familiarity.references)
