"""Writes the graph, with all that a stranger needs to run it in its metadata."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.model import add_models_schema
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import Field
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.settings import CLASSIC
from annotator.labels.tables import NONE
from annotator.learn import measures as names
from annotator.learn.graphs.onnx_graph import graph_of
from annotator.learn.graphs.tracing import Recording, column_of
from annotator.model.fitting import FittedProject
from annotator.model.graph.values import DOES_NOT_APPLY, graph_values
from annotator.store.models.card import ModelColumn
from annotator.training.targets import Term
from annotator.vision.installing import need_torch

INPUTS = {
    "pixels": "uint8, pictures × height × width × RGB, of any one size. Turn each upright by its "
    "EXIF orientation, and put white behind what is transparent. The graph resizes and normalises.",
    "vectors": "float32, items × numbers, of the kind that the project was given.",
    "boxes": "float32, a row for each item: x, y, width and height in pixels; NaN for no box.",
}
OUTPUTS = {
    "options": "int64, items × fields: a place among the field's options; -1 if it does not "
    "apply, or is not learnt.",
    "confidences": "float32, items × fields: the chance that this is right.",
    "chances": "float32: the chance of every option of every field, in their order.",
    "tags": "bool, pictures × tags.",
    "tag_chances": "float32, pictures × tags.",
    "unfamiliar": "bool: whether the item is unlike anything that was answered.",
}


def write_graph(path: Path, fitted: FittedProject) -> None:
    card = fitted.card
    if fitted.encoder == CLASSIC or card.classic_tags:
        raise AnnotatorError(
            "The classic features cannot run in a graph. Use a pretrained encoder, or "
            "save a .model file."
        )
    if not card.width:
        raise AnnotatorError(
            "A graph takes no details, and this model has nothing else. Save a .model file."
        )
    labels = Labels()
    draft = Draft(labels, "")
    terms = add_models_schema(draft, path, card)[0]
    labels.apply(draft.edit)
    recording = Recording()
    if card.needs_vectors:
        measures = _of_vectors(recording, fitted)
        graph = graph_of(recording, _outputs(fitted, labels, terms, lambda _, name: measures[name]))
    else:
        # Imported late, since a model of supplied vectors can do without torch.
        need_torch()
        from annotator.model.graph.exporter import networks_graph

        networks, examples = networks_graph(fitted)
        measures = {name: recording.input(name, own) for name, own in examples.items()}
        outputs = _outputs(fitted, labels, terms, lambda what, name: measures[f"{what}/{name}"])
        heads = graph_of(recording, outputs)
        heads.ir_version = networks.ir_version
        graph = onnx.compose.merge_models(networks, heads, [(name, name) for name in examples])
    fields = labels.fields if ATTRIBUTES in fitted.models else ()
    metadata = {
        "preprocessing": {own.name: INPUTS[own.name] for own in graph.graph.input},
        "outputs": {own.name: OUTPUTS[own.name] for own in graph.graph.output},
        "fields": [{"name": field.name, "options": field.options} for field in fields],
        "tags": [column.name for column in card.tag_columns],
        "card": asdict(card),
    }
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in metadata.items()}
    onnx.helper.set_model_props(graph, texts)
    path.write_bytes(graph.SerializeToString())


def _of_vectors(recording: Recording, fitted: FittedProject) -> dict[str, Any]:
    """The measures of a model of supplied vectors. A vector is its image's only region."""
    vectors = recording.input("vectors", np.zeros((2, fitted.card.width)))
    # Only a start from a model of format 1 reads the boxes, but the inputs must not hang on that.
    has_boxes = fitted.has_boxes and ATTRIBUTES in fitted.models
    no_boxes = column_of(np.nan, vectors) + np.zeros(4)
    return {
        names.VECTORS: vectors,
        names.REGIONS: vectors[:, None],
        names.AREAS: column_of(1, vectors),
        names.CATEGORIES: column_of(NONE, vectors)[:, 0].astype(np.int64),
        names.BOXES: recording.input("boxes", np.ones((2, 4))) if has_boxes else no_boxes,
    }


def _outputs(
    fitted: FittedProject,
    labels: Labels,
    terms: list[Term],
    measure: Callable[[SheetKind, str], Any],
) -> dict[str, Any]:
    card = fitted.card

    def without_details(what: SheetKind, name: str) -> Any:
        if not name.startswith(names.OF_DETAIL):
            return measure(what, name)
        known = fitted.models[what].measure_names
        vectors = measure(what, next(own for own in known if own.endswith(names.VECTORS)))
        return column_of(0, vectors).astype(np.int64)

    judged = {
        what: own.judge(partial(without_details, what)) for what, own in fitted.models.items()
    }
    outputs = {}
    if ATTRIBUTES in judged:
        values = graph_values(labels, terms, judged[ATTRIBUTES].chances)
        options, confidences, chances = (np.hstack(own) for own in zip(*values, strict=True))
        learnt = {own.name for own in card.field_columns if _is_learnt(own)}
        is_learnt = np.array([_is_shown(own, labels.fields, learnt) for own in labels.fields])
        outputs["options"] = np.where(is_learnt, options, DOES_NOT_APPLY)
        outputs |= {"confidences": confidences, "chances": chances}
    if TAGS in judged:
        thresholds = np.array([own.yes_from if _is_learnt(own) else 2 for own in card.tag_columns])
        outputs |= {"tags": judged[TAGS].chances >= thresholds, "tag_chances": judged[TAGS].chances}
    return outputs | {"unfamiliar": next(iter(judged.values())).unfamiliar}


def _is_learnt(column: ModelColumn) -> bool:
    return column.is_learnt and not column.needs_details


def _is_shown(field: Field, fields: FieldSet, learnt: set[str]) -> bool:
    """Whether it is learnt, and so are the fields that decide where it applies."""
    controllers = (fields[key] for key, _ in field.conditions)
    return field.name in learnt and all(_is_shown(own, fields, learnt) for own in controllers)
