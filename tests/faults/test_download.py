"""A model hub of our own, on this machine, that changes, cuts its connections or falls silent."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load, save

from annotator.project import OpenProject
from tests.helpers import draw_pictures, tiny_model

FIRST = "a" * 40
SECOND = "b" * 40
# One process runs a whole story, since loading torch takes most of the time.
COMMANDS = """
import sys
from annotator.cli.main import main
from annotator.vision import hub
from annotator.vision.encoders import loading

hub.PATIENCE_SECONDS = 0.5
for line in sys.stdin:
    sys.argv = ["annotator", *line.split()]
    loading._loaded.clear()
    loading.resolved.cache_clear()
    try:
        main()
    except SystemExit as end:
        print(end.code or "", "<end>", sep="\\n", flush=True)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        if self.server.is_silent:
            time.sleep(2)
            return b""
        *_, revision, name = self.path.split("/")
        commit = self.server.main if revision == "main" else revision
        data = self.server.commits.get(commit, {}).get(name)
        self.send_response(404 if data is None else 200)
        self.send_header("X-Repo-Commit", commit)
        if data is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("ETag", f'"{hashlib.sha256(data or b"").hexdigest()}"')
        self.send_header("Content-Length", str(len(data or b"")))
        self.end_headers()
        return data or b""

    def do_GET(self):
        data = self.do_HEAD()
        cut = self.server.is_cutting and self.path.endswith(".safetensors")
        self.wfile.write(data[:1000] if cut else data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    """Has `our/tiny` at two commits. `run` gives what a command printed."""
    first = tiny_model(tmp_path / "model")
    weights = {name: -own for name, own in load(first["model.safetensors"]).items()}
    second = first | {"model.safetensors": save(weights, {"format": "pt"})}
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        vars(hub).update(asked=[], is_silent=False, is_cutting=False, main=FIRST)
        hub.commits = {FIRST: first, SECOND: second}
        threading.Thread(target=hub.serve_forever).start()
        settings = {
            k: v for k, v in os.environ.items() if not k.upper().startswith(("HF_", "HTTP"))
        }
        settings |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [sys.executable, "-c", COMMANDS]
        with subprocess.Popen(command, env=settings, cwd=tmp_path, text=True, **pipes) as process:

            def run(line):
                print(line, file=process.stdin, flush=True)
                return "".join(iter(lambda: process.stdout.readline() or "<end>\n", "<end>\n"))

            hub.run = run
            draw_pictures(tmp_path / "pictures", 2)
            (tmp_path / "t.csv").write_text("image,red\ndiscs/00.png,1\ndiscs/01.png,0\n")
            run("import p.annot pictures")
            run("import p.annot t.csv")
            yield hub
        hub.shutdown()


def vectors(path):
    with OpenProject(path) as project:
        described = project.feature_set().items()
        return described.vectors[described.known]


def test_without_its_network_analysis_stops_and_offers_the_classic_features(hub, tmp_path):
    hub.is_silent = True
    said = hub.run("analyse p.annot --encoder our/tiny")
    assert "our/tiny could not be loaded" in said and "--encoder classic" in said
    assert "Analysed" not in said and len(hub.asked) == 1

    hub.is_silent = False
    hub.is_cutting = True
    assert "could not be loaded" in hub.run("analyse p.annot --encoder our/tiny")
    assert not len(vectors(tmp_path / "p.annot"))

    hub.is_cutting = False
    weights = hub.commits[FIRST].pop("model.safetensors")
    hub.commits[FIRST]["pytorch_model.bin"] = weights
    assert "could not be loaded" in hub.run("analyse p.annot --encoder our/tiny")
    # The converter would be asked through the hub's API.
    assert all("/resolve/" in path for path in hub.asked)

    hub.commits[FIRST]["model.safetensors"] = weights
    shutil.rmtree(tmp_path / "hub")
    assert "Analysed 4 of 4" in hub.run("analyse p.annot --encoder our/tiny")


def test_a_project_and_its_model_keep_their_commit_and_load_it_from_the_disk(hub, tmp_path):
    hub.run("analyse p.annot --encoder our/tiny")
    first = vectors(tmp_path / "p.annot")
    assert "Wrote" in hub.run("train p.annot p.model")

    hub.is_silent = True
    hub.asked.clear()
    shutil.rmtree(tmp_path / "p.annot-cache")
    assert "Analysed 4 of 4" in hub.run("analyse p.annot")
    assert "Wrote" in hub.run("apply p.model pictures out.csv")
    assert hub.asked == []

    hub.is_silent = False
    hub.main = SECOND
    for name, lines in {
        "p": [],
        "started": ["import started.annot p.model", "import started.annot pictures"],
        "new": ["import new.annot pictures", "analyse new.annot --encoder our/tiny"],
    }.items():
        # As on a fresh machine.
        for folder in ("hub", f"{name}.annot-cache"):
            shutil.rmtree(tmp_path / folder, ignore_errors=True)
        for line in [*lines, f"analyse {name}.annot"]:
            assert "Error" not in hub.run(line)
        is_same = np.allclose(vectors(Path(tmp_path, f"{name}.annot")), first, atol=0.02)
        assert is_same == (name != "new"), name
