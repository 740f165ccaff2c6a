"""DINOv2 without PyTorch, and in whole numbers."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
from PIL import Image

from annotator.labels.settings import EXACT_ENCODER, QUICK_ENCODER
from annotator.project import OpenProject
from annotator.vision.encoders.dinov2 import Dinov2Encoder
from annotator.vision.encoders.loading import load_encoder
from tests.helpers import draw_pictures

WITHOUT_TORCH = """
import sys
from importlib.machinery import PathFinder
class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, *others):
        is_hidden = name in ("torch", "torchvision", "transformers", "timm", "onnxscript")
        return None if is_hidden else super().find_spec(name, *others)
sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
import annotator
with annotator.Project("p.annot", create=True) as project:
    project.add("x")
    project.analyse()
    project.train("m.model")
    project.analyse(encoder="facebook/dinov2-small")
    print(annotator.Model("m.model").predict(["x/discs/00.png"], fill=True)["category"].tolist())
    project.train("m.onnx")
"""


def cosines(first, second):
    first, second = (own.reshape(len(own), -1) for own in map(np.array, (first, second)))
    return (first * second).sum(1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


def test_the_graph_gives_what_pytorch_gives(tmp_path):
    import torch

    from annotator.vision.encoders.neural import TransformerEncoder

    images = [Image.open(path) for path in sorted(draw_pictures(tmp_path, 1).rglob("*.png"))]
    halves = np.tile(np.arange(20) // 10, (20, 1))
    given = images, [halves, halves], [None, images[0].convert("1")]
    exact = torch.device("cpu"), torch.float32
    wanted = TransformerEncoder(EXACT_ENCODER, exact).encode_in_detail(*given)
    for own, theirs in zip(
        Dinov2Encoder(EXACT_ENCODER).encode_in_detail(*given), wanted, strict=True
    ):
        np.testing.assert_allclose(own, theirs, atol=1e-3)
    wanted = TransformerEncoder(QUICK_ENCODER, exact).encode_in_detail(*given)
    quick = load_encoder(QUICK_ENCODER)
    vectors = quick.encode_in_detail(*given)[0]
    assert 0.98 < cosines(vectors, wanted[0]).min() < 0.99999
    assert (quick.encode(images[:1], [halves])[0] == vectors[0]).all()


def test_the_usual_job_needs_no_pytorch(tmp_path):
    draw_pictures(tmp_path / "x", 3)
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_TORCH], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "['discs']\n", done.stderr
    assert done.stderr.endswith('pip install "annotator[torch]"\n')


def test_a_project_keeps_to_the_pass_that_it_began_with(project, cli, tmp_path):
    cli("import", "p.annot", draw_pictures(tmp_path / "x", 1))
    project.reload()
    project.settings = replace(project.settings, usual_encoder=QUICK_ENCODER)
    list(project.analyse())
    assert project.feature_set().items().known.all()
    # As the last release left it.
    project.file.set_setting("models", {"encoder": ""})
    with OpenProject(project.path) as earlier:
        assert earlier.analysis_plan().encoder == EXACT_ENCODER
        assert not earlier.feature_set().items().known.any()
