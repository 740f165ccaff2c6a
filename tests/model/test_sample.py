"""Model files of format 1, with what the release that wrote them gave. Never made again.

All were taught on drawn pictures or random vectors, with simulated answers.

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

import json
import re
import zipfile
from pathlib import Path

import pandas
import pytest
import torch

import annotator
from annotator.learn.saved.parts import PARTS, part_fields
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


@pytest.mark.parametrize("name", RECORDED)
def test_format_1_gives_the_chances_that_it_gave(cli, full_precision, name):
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


def test_format_1_gives_the_results_that_it_gave_in_python():
    expected = pandas.read_csv(SAMPLE / "results.csv", index_col=0)
    model = annotator.Model.load(SAMPLE / "shapes.model")
    found = model.predict(SAMPLE / "pictures" / name for name in expected.index)
    # These were recorded in whichever precision the processor preferred.
    pandas.testing.assert_frame_equal(
        found.set_axis(expected.index), expected, check_dtype=False, atol=0.05
    )


def test_every_part_of_format_1_is_in_a_sample_and_can_still_be_built():
    sampled = set()
    for path in SAMPLE.glob("*.model"):
        with zipfile.ZipFile(path) as archive:
            sampled.update(re.findall(r'"part": ?"(\w+)"', archive.read("fitted.json").decode()))
    for name, fields in json.loads((SAMPLE / "parts.json").read_text()).items():
        assert name in sampled and set(fields) <= set(part_fields(PARTS[name])), name
