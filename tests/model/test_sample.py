"""Model files of each format, with what the release that wrote them gave. Never made again.

All were taught on drawn pictures or random vectors, with simulated answers.

The one of format 2 has boxes, fields and tags. These are of format 1:

| Model | Was taught with |
|---|---|
| shapes | A start from another model |
| vectors | Supplied vectors with a wild value, a field with only yeses, and tags cell by cell |
| vectors-no-category | Supplied vectors, and no category |
| vectors-transductive, vectors-br | Those methods, and SSPLSA or PLSA-WORDS for the tags |
| classic | The classic features |
| pooling, propagation | ImageNet's posteriors as auxiliary labels |
| names | An encoder that reads names, and few answers |
| tuned | A tuned encoder |
"""

import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest
import torch

import annotator
from annotator.learn.evaluation import cuts
from annotator.learn.saved.graph_model import GraphModel
from annotator.model import loaded
from annotator.store.models.archive import ModelArchive
from annotator.training.earlier import read_saved_models
from annotator.vision.encoders import loading, neural
from annotator.vision.tuning import network

SAMPLE = Path(__file__).with_name("format-1")
RECORDED = sorted(path.stem for path in (SAMPLE / "recorded").glob("*.csv"))
WITHIN = 2e-4


@pytest.fixture
def full_precision(monkeypatch):
    """Some processors run the encoders in bfloat16, which would hide small changes."""
    monkeypatch.setattr(loading, "_loaded", {})
    for module in (neural, network):
        monkeypatch.setattr(module, "best_device", lambda: (torch.device("cpu"), torch.float32))


class AlsoAsGraph:
    """A project that starts from a model saves it as a graph, which must give the same."""

    def __init__(self, model):
        self._model = model

    def judge(self, measures):
        found = self._model.judge(measures)
        graph = GraphModel.traced(
            lambda traced, _: self._model.judge(traced),
            lambda name: measures(name)[:2],
            self._model.references,
        )
        for own, wanted in zip(graph.judge(measures), found, strict=True):
            np.testing.assert_allclose(own, wanted, atol=WITHIN)
        return found


@pytest.fixture
def also_as_graph(monkeypatch):
    def read(archive):
        return {what: AlsoAsGraph(own) for what, own in read_saved_models(archive).items()}

    monkeypatch.setattr(loaded, "read_saved_models", read)


@pytest.mark.parametrize("name", RECORDED)
def test_format_1_gives_the_chances_that_it_gave(cli, full_precision, also_as_graph, name):
    model = SAMPLE / f"{name.removesuffix('-tags')}.model"
    flags = ["--fill", "--images", SAMPLE / "pictures"]
    if name.endswith("-tags"):
        flags += ["--what", "tags"]
    if name.startswith("vectors"):
        flags += ["--embeddings", SAMPLE / "vectors.npz"]
    cli("apply", model, SAMPLE / "items.csv", "out.csv", *flags)
    expected = pandas.read_csv(SAMPLE / "recorded" / f"{name}.csv")
    found = pandas.read_csv("out.csv").drop(columns="estimated cells")
    pandas.testing.assert_frame_equal(found, expected, rtol=0, atol=WITHIN)


@pytest.mark.parametrize("what", ["attributes", "tags"])
def test_format_2_gives_the_chances_that_it_gave(cli, full_precision, what):
    shutil.copytree(SAMPLE / "encoder", "encoder")
    shutil.copy(SAMPLE.with_name("format-2") / "shapes.model", ".")
    flags = "--fill", "--images", SAMPLE / "pictures", "--what", what
    cli("apply", "shapes.model", SAMPLE / "items.csv", "out.csv", *flags)
    expected = pandas.read_csv(SAMPLE.with_name("format-2") / f"{what}.csv")
    found = pandas.read_csv("out.csv").drop(columns="estimated cells")
    pandas.testing.assert_frame_equal(found, expected, rtol=0, atol=WITHIN)


def test_format_1_gives_the_results_that_it_gave_in_python():
    expected = pandas.read_csv(SAMPLE / "results.csv", index_col=0)
    model = annotator.Model.load(SAMPLE / "shapes.model")
    found = model.predict(SAMPLE / "pictures" / name for name in expected.index)
    # These were recorded in whichever precision the processor preferred.
    pandas.testing.assert_frame_equal(
        found.set_axis(expected.index), expected, check_dtype=False, atol=0.05
    )


def test_a_start_from_format_1_is_saved_as_format_2_and_gives_the_same(cli, monkeypatch):
    # Format 1 says yes from one half.
    monkeypatch.setattr(cuts, "LOWEST_CUT", 0.5)
    shutil.copytree(SAMPLE / "encoder", "encoder")
    cli("import", "p.annot", SAMPLE / "shapes.model")
    cli("import", "p.annot", SAMPLE / "pictures", "--no-folder-categories")
    cli("train", "p.annot", "new.model")
    pictures = sorted((SAMPLE / "pictures").rglob("*.*"))
    old, new = (
        annotator.Model.load(own).predict(pictures)
        for own in (SAMPLE / "shapes.model", "new.model")
    )
    assert ModelArchive(Path("new.model")).format == 2
    pandas.testing.assert_frame_equal(new, old, rtol=0, atol=0.002)
