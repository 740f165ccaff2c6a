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
from annotator.labels.settings import DEFAULT_CLASSIFIER
from annotator.learn.base_models.other_models import TunedEncoder
from annotator.learn.stacking.base_model import Weight
from annotator.vision.encoders.neural import TransformerEncoder
from tests.helpers import attribute_data, draw_pictures, project_to_tune, tiny_model
from tests.model.shapes import draw_noise

SIGLIP = Path(__file__).with_name("format-1") / "siglip"
RULES = """
fields:
  size: [small, middling, large]
  post: [bike, van]
  heavy: yes/no
  solid: yes/no
  boxed: yes/no
  category: [bag, crate]
rules:
  - {field: boxed, not for: [crate]}
  - {field: size=large, implies: heavy}
  - {field: heavy, implies: solid}
  - {field: boxed, implies: size=small}
  - {field: size=large, implies: post=van}
"""


class Graph:
    """The file under onnxruntime."""

    def __init__(self, path):
        self._session = onnxruntime.InferenceSession(path)
        self.about = {own.key: json.loads(own.value) for own in onnx.load(path).metadata_props}

    def run(self, **inputs):
        assert set(inputs) == set(self.about["preprocessing"])
        return dict(zip(self.about["outputs"], self._session.run(None, inputs), strict=True))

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
    """The exporter's optimiser takes a third of its time, and the first test runs it."""
    monkeypatch.setattr(torch.onnx, "export", partial(torch.onnx.export, optimize=False))


def applied(cli, project, source, *options):
    cli("train", project, "p.model")
    cli("train", project, "p.onnx")
    cli("apply", "p.model", source, "out.csv", *options)
    return Graph("p.onnx"), pandas.read_csv("out.csv")


def pixels_of(folder, names):
    return np.array([Image.open(Path(folder, name)) for name in names])


def test_fields_conditions_and_tags_after_a_start(taught, cli):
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
    monkeypatch.setattr(TunedEncoder, "_weight", lambda *_: Weight(0.6))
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


@pytest.mark.parametrize("encoder", ["encoder", str(SIGLIP)], ids=["imagenet", "names"])
def test_boxes_with_imagenet_or_names(cli, tmp_path, monkeypatch, unoptimised, encoder):
    reads_names = encoder != "encoder"
    # The tiny SigLIP has no tokenizer.
    width = json.loads((SIGLIP / "config.json").read_text())["vision_config"]["hidden_size"]
    vectors = np.random.default_rng(0).normal(size=(99, width))
    monkeypatch.setattr(TransformerEncoder, "encode_texts", lambda _, texts: vectors[: len(texts)])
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
    classifier = [] if reads_names else ["--classifier", DEFAULT_CLASSIFIER]
    cli("analyse", "p.annot", "--encoder", encoder, *classifier)
    graph, table = applied(cli, "p.annot", "new.csv", "--images", "pictures")
    card = graph.about["card"]
    assert not card["classifier"] if reads_names else len(card["classifier"]["revision"]) == 40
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


@pytest.mark.parametrize("seed", range(3))
def test_rules_give_the_same_values_in_the_project_by_apply_and_in_the_graph(cli, seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(400, 6)).astype(np.float32)
    blurred = vectors + 0.4 * random.normal(size=vectors.shape)
    size = np.array(["small", "middling", "large"])[blurred[:, :3].argmax(axis=1)]
    heavy = (size == "large") | (blurred[:, 3] > 1)
    table = pandas.DataFrame({"size": size, "heavy": heavy, "solid": heavy | (blurred[:, 4] > 1)})
    table["boxed"] = (size == "small") & (blurred[:, 5] > -1)
    table["post"] = np.where(size == "large", "van", np.where(blurred[:, 4] > 0, "van", "bike"))
    table["category"] = np.where(table["boxed"] | (blurred[:, 2] < 0), "bag", "crate")
    table = table.replace({True: 1, False: 0}).mask(random.random(table.shape) < 0.5)
    table[200:] = None
    table.to_csv("table.csv", index_label="id")
    Path("schema.yaml").write_text(RULES)
    np.savez("all.npz", ids=np.arange(400).astype(str), vectors=vectors)
    for source in ("schema.yaml", "table.csv", "all.npz"):
        cli("import", "p.annot", source)
    graph, found = applied(cli, "p.annot", "all.npz")
    graph.assert_agrees(graph.run(vectors=vectors), found, within=0.01)
    large = found[found["size"] == "large"]
    assert len(large) and (large["solid"] == 1).all() and (large["post"] == "van").all()
    with annotator.Project("p.annot") as project:
        own = project.frame(fields=True)[list(table)]
    assert (
        own[200:].astype(object).fillna(-1).to_numpy()
        == found[list(table)][200:].fillna(-1).to_numpy()
    ).mean() > 0.98


def test_the_classic_features_are_refused(taught, cli):
    cli("analyse", "taught.annot", "--encoder", "classic")
    assert "cannot run in a graph" in cli("train", "taught.annot", "p.onnx", fails=True)
    cli("train", "taught.annot", "p.model")
    assert (
        annotator.Model.load("p.model").predict("pictures/discs/13.png")["colour"].iloc[0] == "blue"
    )
