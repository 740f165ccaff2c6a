"""Writes the graph, with all that a stranger needs to run it in its metadata."""

import json
import logging
import warnings
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from torch import Tensor

from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.model import add_models_schema
from annotator.labels.edits.draft import Draft
from annotator.labels.labels import Labels
from annotator.labels.settings import CLASSIC
from annotator.model.fitting import FittedProject
from annotator.model.graph.generations import judged
from annotator.model.graph.networks import GraphNetworks, Measured
from annotator.model.graph.pixels import CropTensors
from annotator.model.graph.tensors import constant
from annotator.model.graph.values import DOES_NOT_APPLY, field_values

OPSET = 18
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


class WholeModel(torch.nn.Module):
    """Takes the inputs that `examples` names, and gives a tensor for each of `output_names`."""

    def __init__(self, path: Path, fitted: FittedProject) -> None:
        super().__init__()
        self._fitted = fitted
        self.labels = Labels()
        draft = Draft(self.labels, "")
        self._terms = add_models_schema(draft, path, fitted.card)[0]
        self.labels.apply(draft.edit)
        self.networks = None if fitted.card.needs_vectors else GraphNetworks(fitted)
        # Sizes of 0 and 1, and equal sizes, would be taken as fixed.
        self.examples = {"vectors": torch.zeros(2, fitted.card.width)}
        if self.networks is not None:
            self.examples = {"pixels": torch.zeros(2, 37, 41, 3, dtype=torch.uint8)}
        if fitted.has_boxes and fitted.learnt.fields:
            self.examples["boxes"] = torch.ones(2, 4)
        self.output_names = ["options", "confidences", "chances"] * bool(fitted.learnt.fields)
        self.output_names += ["tags", "tag_chances"] * bool(fitted.learnt.tags)
        self.output_names += ["unfamiliar"]

    def forward(self, given: Tensor, boxes: Tensor | None = None) -> tuple[Tensor, ...]:
        learnt = self._fitted.learnt
        items, images = self._measure(given, boxes)
        outputs = {}
        if learnt.tags:
            chances, outputs["unfamiliar"] = judged(learnt.tags, images)
            thresholds = [
                own.threshold if own.is_learnt else 2 for own in self._fitted.card.tag_columns
            ]
            outputs |= {"tags": chances >= constant(thresholds), "tag_chances": chances}
        if learnt.fields:
            chances, outputs["unfamiliar"] = judged(learnt.fields, items)
            values = field_values(self.labels, self._terms, chances)
            learnt_names = {own.name for own in self._fitted.card.field_columns if own.is_learnt}
            is_learnt = torch.tensor([own.name in learnt_names for own in self.labels.fields])
            options = torch.stack([value.option for value in values], dim=1)
            outputs["options"] = torch.where(is_learnt, options, DOES_NOT_APPLY)
            outputs["confidences"] = torch.stack([value.confidence for value in values], dim=1)
            outputs["chances"] = torch.cat([value.chances for value in values], dim=1)
        return tuple(outputs[name] for name in self.output_names)

    def _measure(self, given: Tensor, boxes: Tensor | None) -> tuple[Measured, Measured]:
        """The items' measures, and their whole pictures'. What is not used is not exported."""
        if self.networks is None:
            images = Measured(given, given[:, None])
            return images._replace(boxes=boxes), images
        items = self.networks.encode_items(CropTensors(given, boxes))
        if boxes is None:
            return items, items
        images = self.networks.encode(CropTensors(given))
        return items._replace(boxes=boxes, surroundings=images.vectors), images


def write_graph(path: Path, fitted: FittedProject) -> list[str]:
    """Returns warnings about what a graph does otherwise than `apply`."""
    card = fitted.card
    if fitted.encoder == CLASSIC or card.classic_tags:
        raise AnnotatorError(
            "The classic features cannot run in a graph. Use a pretrained encoder, or "
            "save a .model file."
        )
    model = WholeModel(path, fitted).eval()
    graph = _exported(model)
    fields = model.labels.fields if fitted.learnt.fields else ()
    metadata = {
        "preprocessing": {name: INPUTS[name] for name in model.examples},
        "outputs": {name: OUTPUTS[name] for name in model.output_names},
        "fields": [{"name": field.name, "options": field.options} for field in fields],
        "tags": [column.name for column in card.tag_columns],
        "card": asdict(card),
    }
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in metadata.items()}
    onnx.helper.set_model_props(graph, texts)
    path.write_bytes(graph.SerializeToString())
    if any(rule.implied for rule in card.schema.rules):
        return ["The graph does not enforce the rules by which one field implies another."]
    return []


def _exported(model: WholeModel) -> onnx.ModelProto:
    free = {
        "pixels": {0: "items", 1: "height", 2: "width"},
        "vectors": {0: "items"},
        "boxes": {0: "items"},
    }
    # The exporter talks of its own workings.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        for logger in ("torch.onnx", "onnxscript", "onnx_ir"):
            logging.getLogger(logger).setLevel(logging.ERROR)
        program = torch.onnx.export(
            model,
            tuple(model.examples.values()),
            input_names=list(model.examples),
            output_names=model.output_names,
            dynamic_shapes=tuple(free[name] for name in model.examples),
            opset_version=OPSET,
            verbose=False,
        )
    graph = program.model_proto
    # These hold stack traces, and so the paths of this computer.
    for part in (
        graph.graph,
        *graph.graph.node,
        *graph.graph.value_info,
        *graph.graph.initializer,
        *graph.graph.input,
        *graph.graph.output,
    ):
        del part.metadata_props[:]
    return graph
