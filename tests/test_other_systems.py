"""What Windows and macOS do differently, simulated, and the first start."""

import importlib.util
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from annotator.common.errors import AnnotatorError
from annotator.project import ExportOptions, WouldOverwrite
from annotator.vision import installing
from tests.helpers import load

ROOT = Path(__file__).parents[1]


@pytest.fixture
def bootstrap(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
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


def test_pytorch_is_no_part_of_the_first_installation(bootstrap):
    def names(part):
        return {line.partition(">")[0] for line in bootstrap.requirements(part)}

    assert names("torch") == set(installing.PACKAGES)
    assert "PySide6-Essentials" in names("app") and not names("app") & names("torch")


def test_pytorch_is_installed_when_it_is_wanted_or_else_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(installing, "PACKAGES", ("made_on_demand",))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(AnnotatorError, match=r'pip install "annotator\[torch\]"'):
        installing.need_torch.__wrapped__()
    script = tmp_path / "installer.py"
    script.write_text(f"open({str(tmp_path / 'made_on_demand.py')!r}, 'w')")
    monkeypatch.setenv(installing.INSTALLER, str(script))
    installing.need_torch.__wrapped__()
    assert installing.has_torch()


def test_uv_follows_pips_settings_by_pips_precedence(bootstrap):
    listing = """:env:.index-url='https://me:secret@first.example/simple'
:env:.proxy='http://proxy.example:1'
download.find-links='/unused'
global.cert='/own.pem'
global.find-links='/old'
global.index-url='https://second.example/simple'
global.trusted-host='\\none.example\\ntwo.example'
install.find-links='/a /b'"""
    pip = bootstrap.pip_settings
    settings = pip.in_force(listing)
    assert (
        pip.uv_environment(settings).items()
        >= {
            "UV_DEFAULT_INDEX": "https://me:secret@first.example/simple",
            "UV_FIND_LINKS": "/a,/b",
            "UV_INSECURE_HOST": "one.example two.example",
            "SSL_CERT_FILE": "/own.pem",
            "HTTPS_PROXY": "http://proxy.example:1",
        }.items()
    )
    assert "secret" not in str(pip.uv_flags(settings)) and "--no-index" not in pip.uv_flags(
        settings
    )
    assert "--no-index" in pip.uv_flags(pip.in_force(listing + "\n:env:.no-index='1'"))


@pytest.fixture
def clone(bootstrap, tmp_path, monkeypatch):
    """Its installer only notes what it is asked for."""
    venv = tmp_path / "clone moved" / ".venv"
    (venv / "bin").mkdir(parents=True)
    (venv / "bin/python").symlink_to(sys.executable)
    for name, path in {"VENV": venv, "PROGRAMS": venv / "bin", "LOCK": tmp_path / "lock"}.items():
        monkeypatch.setattr(bootstrap, name, path)
    bootstrap.installed = []
    monkeypatch.setattr(bootstrap, "Installer", lambda again: again)
    monkeypatch.setattr(bootstrap, "_install_part", lambda *own: bootstrap.installed.append(own))
    return bootstrap


def test_a_moved_clone_is_mended_without_installing(clone, tmp_path):
    clone.install("app")
    old = tmp_path / "clone"
    (clone.VENV / "lib/python3/site-packages").mkdir(parents=True)
    files = {
        "pyvenv.cfg": "command = python -m venv {}/.venv",
        "bin/annotator": "#!{}/.venv/bin/python",
        "lib/python3/site-packages/_editable_impl_annotator.pth": "{}",
    }
    for name, text in files.items():
        (clone.VENV / name).write_text(text.format(old))
    assert clone.former_place()
    clone.install("app")
    for name, text in files.items():
        assert (clone.VENV / name).read_text() == text.format(clone.VENV.parent)
    assert not clone.former_place() and len(clone.installed) == 1


def test_an_interrupted_installation_is_done_again(clone, monkeypatch):
    with monkeypatch.context() as brief, pytest.raises(KeyboardInterrupt):
        brief.setattr(clone, "_install_part", lambda *_: signal.raise_signal(signal.SIGINT))
        clone.install("app")
    clone.install("app")
    clone.install("torch")
    assert clone.installed == [(True, "app"), (False, "torch")]


def test_of_two_starts_at_once_one_waits_for_the_other(clone):
    starts = [threading.Thread(target=clone.install, args=["app"]) for _ in range(2)]
    with clone.alone():
        for start in starts:
            start.start()
        starts[0].join(0.2)
        assert not clone.installed
    for start in starts:
        start.join()
    assert clone.installed == [(False, "app")]


def test_a_project_asks_macos_for_a_full_sync(project):
    with project.file.transaction() as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)
