"""The edit that starts a project from a model file. It brings a schema, and never an answer."""

from pathlib import Path

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.edit import PlannedEdit
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_operations import fields_after
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.fields.schema import Schema
from annotator.labels.kinds import ATTRIBUTES, TAGS, VOCABULARIES, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.natives import native, with_native
from annotator.labels.settings import Settings
from annotator.labels.start import MODEL, Start, start_of
from annotator.labels.tables import NONE
from annotator.store.files import relative_to, reporting
from annotator.store.models.archive import ModelArchive
from annotator.store.models.card import ModelCard, ModelColumn
from annotator.store.models.pretrained import as_setting, locate

ModelTerms = list[tuple[Vocabulary, int]]
"""For each of a model's columns, the project's term."""


def plan_start(
    home: Path, labels: Labels, settings: Settings, author: str, path: Path
) -> PlannedEdit:
    """The edit that imports a model file into the project in the folder `home`."""
    archive = ModelArchive(path)
    archive.check()
    card = archive.card
    draft = Draft(labels, author)
    digest = archive.digest()
    earlier = start_of(labels)
    if earlier and earlier.digest == digest:
        return PlannedEdit(draft.edit, [])
    networks = card.encoder, card.classifier
    encoder, classifier = (
        as_setting(locate(network, path), settings.commits) if network else ""
        for network in networks
    )
    commits = {
        own.name: own.revision
        for own in networks
        if own and own.revision and not own.is_folder and own.name in (encoder, classifier)
    }
    finder = {role: locate(network, path) for role, network in card.finder_networks.items()}
    start = Start(
        digest,
        path.name,
        encoder,
        classifier,
        card.classic_tags,
        card.tunings,
        commits,
        finder,
        card.levels,
    )
    for terms in add_models_schema(draft, path, card, keeps_learning=True):
        _note_places(draft, digest, terms)
    sources = labels.sources
    replaced = [row for row in sources.live() if native(sources.extra[row], MODEL)]
    draft.set("sources", replaced, removed=True)
    extra = with_native("", MODEL, start._asdict())
    draft.add("sources", 1, path=relative_to(home, path), extra=extra)
    with reporting(path):
        draft.edit.models[digest] = path.read_bytes()
    draft.edit.title = f"start from {path.name}"
    warnings = [f"It takes the place of the model {earlier.name}."] if earlier else []
    if card.needs_vectors and not labels.vectors:
        warnings.append(
            f"{path.name} was learnt from supplied vectors, so it gives no estimates until you "
            f"import vectors of the same kind, {card.width:,} numbers each."
        )
    return PlannedEdit(draft.edit, warnings)


def add_models_schema(
    draft: Draft, path: Path, card: ModelCard, keeps_learning: bool = False
) -> tuple[ModelTerms, ModelTerms]:
    """Add a model's schema and thresholds. Returns the terms of its fields and of its tags.

    A project that keeps learning chooses its own cuts.
    """
    try:
        _refuse_other_options(draft.labels.fields, card.schema)
        apply_schema(draft, card.schema)
    except AnnotatorError as error:
        raise AnnotatorError(f"{path}: its schema clashes with the project's. {error}") from None
    fields = fields_after(draft)
    of_fields = [_term(draft, fields, column) for column in card.field_columns]
    tags = draft.terms(TAGS, [column.name for column in card.tag_columns])
    of_tags: ModelTerms = [(TAGS, row) for row in tags]
    columns = dict(zip(of_fields + of_tags, card.field_columns + card.tag_columns, strict=True))
    for vocabulary in VOCABULARIES:
        known = len(draft.labels.terms(vocabulary))
        new = {
            row: column.threshold if keeps_learning else column.yes_from
            for (own, row), column in columns.items()
            if own == vocabulary and row >= known
        }
        draft.set(vocabulary, list(new), threshold=list(new.values()))
    return of_fields, of_tags


def _refuse_other_options(fields: FieldSet, schema: Schema) -> None:
    """Two choices with one name and no option in common are hardly the same field."""
    for spec in schema.fields:
        own = fields.find_choice(spec.name)
        if own and spec.options and all(own.find(option) is None for option in spec.options):
            raise AnnotatorError(
                f"“{own.name}” has the options {first_few(own.options, 4)} here, and "
                f"{first_few(list(spec.options), 4)} in the model."
            )


def _term(draft: Draft, fields: FieldSet, column: ModelColumn) -> tuple[Vocabulary, int]:
    if column.option is None:
        return ATTRIBUTES, draft.terms(ATTRIBUTES, [column.name])[0]
    if column.name == CATEGORY_NAME:
        return "categories", draft.terms("categories", [column.option])[0]
    if field := fields.find_choice(column.name):
        return ATTRIBUTES, int(field.terms[field.value_named(column.option)])
    # The project has the choice between no and yes as a yes/no field.
    is_yes = column.option.casefold() == "yes"
    return ATTRIBUTES, draft.terms(ATTRIBUTES, [column.name])[0] if is_yes else NONE


def _note_places(draft: Draft, digest: str, terms: ModelTerms) -> None:
    for vocabulary in VOCABULARIES:
        places = {
            row: place
            for place, (own, row) in enumerate(terms)
            if own == vocabulary and row != NONE
        }
        rows = np.array(list(places), np.int64)
        extras = draft.preview(vocabulary).extra[rows]
        noted = [
            with_native(extra, MODEL, native(extra, MODEL) | {digest: place})
            for extra, place in zip(extras, places.values(), strict=True)
        ]
        draft.set(vocabulary, rows, extra=noted)
