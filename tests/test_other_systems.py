"""What Windows and macOS do differently, simulated, and the first start."""

import importlib.util
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from annotator.project import ExportOptions, WouldOverwrite
from annotator.vision.installing import await_torch
from tests.helpers import load

ROOT = Path(__file__).parents[1]


@pytest.fixture
def bootstrap():
    spec = importlib.util.spec_from_file_location("bootstrap", ROOT / "packaging" / "bootstrap.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_output_survives_a_windows_code_page(project, tmp_path):
    load(project, "id,red\na,1\n")
    command = ["-m", "annotator", "export", project.path, tmp_path / "o.csv", "--values", "answers"]
    settings = os.environ | {"PYTHONIOENCODING": "cp1251"}
    done = subprocess.run([sys.executable, *command], env=settings, capture_output=True)
    assert done.returncode == 0 and b"1 answer" in done.stdout


def test_a_source_is_guarded_in_another_letter_case(project):
    load(project, "id,red\na,1\n")
    source = project.path.parent / project.labels.sources.path[0]
    # Two spellings of one file, as a disk that ignores letter case has them.
    os.link(source, other := source.with_name(source.name.upper()))
    with pytest.raises(WouldOverwrite):
        project.export(other, ExportOptions(values="answers"))


def test_a_missing_library_is_named_before_anything_is_installed(bootstrap, monkeypatch, tmp_path):
    monkeypatch.setattr(bootstrap, "VENV", tmp_path / "venv")
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("annotator.ui.app.system.ALWAYS", {"libnone.so.0": "libnone0"})
    with pytest.raises(SystemExit, match="apt-get install libnone0"):
        bootstrap.main("run", "demo")
    assert not (tmp_path / "venv").exists()


def test_the_window_is_installed_before_torch(bootstrap):
    early, late = bootstrap.requirements(with_tools=False)
    assert sorted(line.partition(">")[0] for line in late) == ["timm", "torch", "torchvision"]
    assert any(line.startswith("PySide6") for line in early)
    settings = "global.find-links='/a /b'\n:env:.timeout='9'"
    assert bootstrap.uv_options(settings)[2:] == ["--find-links=/a", "--find-links=/b"]


def test_models_wait_until_torch_is_installed(tmp_path, monkeypatch):
    (sign := tmp_path / "installing").mkdir()
    monkeypatch.setenv("ANNOTATOR_INSTALLING", str(sign))
    threading.Timer(0.3, sign.rmdir).start()
    await_torch()
    assert not sign.exists()
