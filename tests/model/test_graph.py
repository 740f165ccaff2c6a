"""The ONNX graph against `apply`, for every kind of part that a model can have."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas
import pytest
import torch
from PIL import Image

import annotator
from annotator.labels.settings import DEFAULT_CLASSIFIER, TEXT_ENCODER
from annotator.model.graph import export
from tests.helpers import attribute_data, draw_pictures, project_to_tune, tiny_model
from tests.model.shapes import draw_noise


class Graph:
    """The file under onnxruntime or, to spare a large encoder's export, its torch `module`."""

    def __init__(self, path, module=None):
        self._module = module
        self._session = None if module else onnxruntime.InferenceSession(path)
        self.about = {own.key: json.loads(own.value) for own in onnx.load(path).metadata_props}

    def run(self, **inputs):
        assert set(inputs) == set(self.about["preprocessing"])
        if self._module:
            outputs = [own.numpy() for own in self._module(*map(torch.tensor, inputs.values()))]
        else:
            outputs = self._session.run(None, inputs)
        return dict(zip(self.about["outputs"], outputs, strict=True))

    def assert_agrees(self, outputs, table, within=0.02):
        for place, field in enumerate(self.about["fields"]):
            names = [0, 1] if field["options"] == ["no", "yes"] else field["options"]
            said = [[*names, ""][option] for option in outputs["options"][:, place]]
            assert said == list(table[field["name"]].fillna(""))
            wanted = table[f"{field['name']} confidence"]
            sure = outputs["confidences"][:, place]
            np.testing.assert_allclose(sure[wanted.notna()], wanted.dropna(), atol=within)
        assert list(outputs["unfamiliar"]) == list(table["unfamiliar"] == 1)


@pytest.fixture
def unoptimised(monkeypatch):
    """The exporter's optimiser takes a third of its time, and `test_own_vectors` runs it."""
    monkeypatch.setattr(torch.onnx, "export", partial(torch.onnx.export, optimize=False))


def applied(cli, project, source, *options, modules=()):
    cli("train", project, "p.model")
    cli("train", project, "p.onnx")
    cli("apply", "p.model", source, "out.csv", *options)
    return Graph("p.onnx", *modules), pandas.read_csv("out.csv")


def pixels_of(folder, names):
    return np.array([Image.open(Path(folder, name)) for name in names])


def test_fields_conditions_and_tags_after_a_start(taught, cli, unoptimised):
    draw_noise(taught / "pictures" / "noise")
    cli("import", "new.annot", "shapes.model")
    cli("import", "new.annot", "pictures", "--no-folder-categories")
    with annotator.Project("new.annot") as project:
        for number in range(4):
            project.answer(f"noise/noise{number}.png", "colour", "green")
            project.answer(f"discs/0{number}.png", "outdoors", number % 2 == 0)
            project.answer(f"squares/0{number}.png", "liked", True)
    graph, table = applied(cli, "new.annot", "pictures")
    outputs = graph.run(pixels=pixels_of("pictures", table["image"]))
    graph.assert_agrees(outputs, table)
    tags = [";".join(np.array(graph.about["tags"])[row]) for row in outputs["tags"]]
    assert tags[6:] == list(table["tags"].fillna(""))[6:]
    assert str(taught.parent).encode() not in Path("p.onnx").read_bytes()
    larger = Image.open("pictures/discs/01.png").resize((700, 333))
    alone = annotator.Model.load("p.model").predict(larger)
    graph.assert_agrees(graph.run(pixels=np.array([larger])), alone)


def test_a_tuned_encoder(cli, tmp_path, monkeypatch, unoptimised):
    # Whether tuning helps is not in question here.
    monkeypatch.setattr("annotator.training.attributes.tuned_shares", lambda all: [0.6] * len(all))
    monkeypatch.setattr("annotator.vision.tuning.descent.MOST_STEPS", 10)
    cli("complete", project_to_tune(tmp_path), "--tune")
    graph, table = applied(cli, "p.annot", "pictures")
    assert graph.about["card"]["tunings"]
    graph.assert_agrees(graph.run(pixels=pixels_of("pictures", table["image"])), table)
    cli("import", "new.annot", "p.model")
    cli("import", "new.annot", "pictures", "--no-folder-categories")
    cli("analyse", "new.annot")
    with annotator.Project("new.annot") as project:
        started = project.frame("probabilities", fields=True)
    cli("apply", "p.model", "pictures", "out.csv", "--fill")
    table = pandas.read_csv("out.csv")
    np.testing.assert_allclose(started["luck confidence"], table["luck confidence"], atol=0.01)


@pytest.mark.parametrize("encoder", ["encoder", TEXT_ENCODER], ids=["imagenet", "names"])
def test_boxes_with_imagenet_or_names(cli, tmp_path, monkeypatch, unoptimised, encoder):
    modules = []
    if encoder == TEXT_ENCODER:
        monkeypatch.setattr(
            export, "_exported", lambda own: modules.append(own) or onnx.ModelProto()
        )
    tiny_model(tmp_path / "encoder")
    draw_pictures(tmp_path / "pictures", 3)
    names = [f"{kind}/0{number}.png" for number in range(3) for kind in ("discs", "squares")]
    rows = [f"{name},{20 + 3 * n},4.5,{110 - n},{100 + 4 * n}" for n, name in enumerate(names)]
    said = [f"{row},{['red', 'blue'][n // 2 % 2]},{n % 2}" for n, row in enumerate(rows)]
    Path("old.csv").write_text("\n".join(["image,x,y,width,height,colour,square", *said]))
    Path("new.csv").write_text("\n".join(["image,x,y,width,height", *rows[:3]]).replace("4.5", "9"))
    Path("schema.yaml").write_text("fields: {colour: [red, blue], category: [ball, box]}")
    cli("import", "p.annot", "schema.yaml")
    cli("import", "p.annot", "old.csv", "--images", "pictures")
    classifier = [] if encoder == TEXT_ENCODER else ["--classifier", DEFAULT_CLASSIFIER]
    cli("analyse", "p.annot", "--encoder", encoder, *classifier)
    graph, table = applied(cli, "p.annot", "new.csv", "--images", "pictures", modules=modules)
    card = graph.about["card"]
    assert len((card["classifier"] or card["encoder"])["revision"]) == 40
    assert bool(card["classifier"]) == (encoder != TEXT_ENCODER)
    boxes = table[["x", "y", "width", "height"]].to_numpy(np.float32)
    outputs = graph.run(pixels=pixels_of("pictures", table["image"]), boxes=boxes)
    # `apply` may compute in bfloat16.
    graph.assert_agrees(outputs, table, within=0.05)
    # Six answers teach nothing that is shown, but the chances must agree all the same.
    cli("apply", "p.model", "new.csv", "out.csv", "--images", "pictures", "--fill")
    filled = pandas.read_csv("out.csv").filter(like="confidence")
    np.testing.assert_allclose(outputs["confidences"], filled, atol=0.05)


@pytest.mark.parametrize("method", ["auto", "transductive"])
def test_own_vectors(cli, method):
    features, categories, truth, _ = attribute_data(300, 2)
    rows = (f"{n},kind {categories[n]},{truth[n, 0]},{truth[n, 1] or ''}\n" for n in range(200))
    Path("table.csv").write_text("id,category,a,b\n" + "".join(rows))
    features[:, 0] *= 1000
    features[-1, 1] = -9999
    for name, rows in (("old", np.arange(200)), ("new", np.arange(200, 300))):
        np.savez(f"{name}.npz", ids=rows.astype(str), vectors=features[rows])
    cli("import", "p.annot", "table.csv")
    cli("import", "p.annot", "old.npz")
    cli("complete", "p.annot", "--method", method)
    graph, table = applied(cli, "p.annot", "new.npz")
    graph.assert_agrees(graph.run(vectors=features[200:]), table, within=0.002)


def test_the_classic_features_are_refused(taught, cli):
    cli("analyse", "taught.annot", "--encoder", "classic")
    assert "cannot run in a graph" in cli("train", "taught.annot", "p.onnx", fails=True)
    cli("train", "taught.annot", "p.model")
    assert (
        annotator.Model.load("p.model").predict("pictures/discs/13.png")["colour"].iloc[0] == "blue"
    )
