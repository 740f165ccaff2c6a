"""A traced function's graph gives what numpy gives, on other rows than it was traced on."""

import os
import subprocess
import sys

import numpy as np
import onnx
import pytest

from annotator.learn.graphs.onnx_graph import StoredGraph, graph_of
from annotator.learn.graphs.tracing import Recording, column_of, looked_up, smallest
from annotator.learn.kernels import squared_distances
from annotator.learn.logits import log_odds, sigmoid, softmax

TABLE = np.random.default_rng(0).normal(size=(6, 400)).astype(np.float16).astype(np.float32)
FUNCTIONS = {
    "arithmetic": lambda x: np.arcsinh(-x / 3 + 2 * x) ** 2 - np.sqrt(abs(x)) * np.rint(x),
    "logits": lambda x: np.hstack([sigmoid(100 * x), softmax(x), log_odds(sigmoid(x))]),
    "halved constants": lambda x: squared_distances(x, TABLE.T),
    "booleans": lambda x: np.where((x > 0) & ~(x >= 1) | np.isnan(x), x < 0.5, x).clip(-1, 1),
    "indices": lambda x: np.concatenate([x[:, [4, -1]], x[..., 1:3], x[:, 0][:, None]], axis=-1),
    "three axes": lambda x: (x.reshape(-1, 2, 3) * x[:, None, :3]).sum(axis=1),
    "lookups": lambda x: looked_up(np.arange(6) * 3, x.argmax(axis=1) - 1),
    "reductions": lambda x: x.min(axis=1) + x.mean(axis=1) + (x > 1).any(axis=1),
    "smallest": lambda x: smallest(x, 3).max(axis=1),
    "no columns": lambda x: np.hstack([x[:, :0] @ TABLE[:0, :2], x[:, :0], column_of(2, x[:, :0])]),
}


def stored(function):
    recording = Recording()
    output = function(recording.input("x", np.ones((2, 6))))
    return graph_of(recording, {"y": output})


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("count", [1, 9])
def test_a_graph_gives_what_numpy_gives_alone_and_inside_another(name, count):
    rows = np.random.default_rng(count).normal(size=(count, 6)).astype(np.float32)
    inner = StoredGraph(stored(FUNCTIONS[name]).SerializeToString())
    outer = stored(lambda x: inner({"x": x * 1}.get)[0])
    onnx.checker.check_model(outer)
    for graph in (inner, StoredGraph(outer.SerializeToString())):
        np.testing.assert_allclose(graph({"x": rows}.get)[0], FUNCTIONS[name](rows), 1e-4, 1e-4)


def test_a_constant_takes_half_the_bytes_only_if_that_loses_nothing():
    sizes = [stored(lambda x, own=own: x @ own).ByteSize() for own in (TABLE, TABLE / 3)]
    assert sizes[0] < 0.6 * sizes[1]


def test_a_branch_on_a_value_is_refused():
    with pytest.raises(TypeError, match="cannot branch"):
        stored(lambda x: x if x.sum(axis=0) else -x)


def test_a_graph_that_would_read_a_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(stored(lambda x: x @ TABLE), "g.onnx", save_as_external_data=True, location="data")
    with pytest.raises(ValueError, match="refers to files"):
        StoredGraph((tmp_path / "g.onnx").read_bytes())


def test_the_runtime_keeps_no_record_to_send_to_its_maker(tmp_path):
    (tmp_path / "g.onnx").write_bytes(stored(lambda x: -x).SerializeToString())
    (tmp_path / "home").mkdir()
    code = "from annotator.learn.graphs.onnx_graph import StoredGraph\n"
    code += "StoredGraph(open('g.onnx', 'rb').read())"
    names = {"PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "SYSTEMROOT"}
    settings = {name: os.environ[name] for name in names & set(os.environ)}
    settings["HOME"] = str(tmp_path / "home")
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=settings, check=True)
    assert not list((tmp_path / "home").iterdir())
