import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from annotator.common.errors import AnnotatorError
from annotator.project import OpenProject, is_project
from annotator.store.cache.row_store import RowStore
from annotator.store.files import backup_folder, staging
from tests.helpers import answers, draw_pictures, load

TRY_TO_WRITE = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"


def test_looking_at_an_open_project_keeps_its_lock(project):
    with project.file.transaction() as db:
        db.execute("UPDATE project SET revision = revision")
        assert is_project(project.path)
        other = subprocess.run(
            [sys.executable, "-c", TRY_TO_WRITE, project.path], capture_output=True
        )
    assert b"locked" in other.stderr


def test_an_export_clears_away_what_killed_ones_left(tmp_path):
    with staging(tmp_path / "out.csv") as temporary:
        same_file = temporary.parent
    old, at_work = (tmp_path / f".export-{name}" for name in ("old", "at-work"))
    for folder in (same_file, old, at_work):
        folder.mkdir()
    os.utime(old, (0, 0))
    with staging(tmp_path / "out.csv"):
        pass
    assert list(tmp_path.glob(".export-*")) == [at_work]


def test_an_older_backup_can_be_restored(cli, tmp_path):
    path = tmp_path / "p.annot"
    with OpenProject(path, create=True) as project:
        load(project, "id,lid\na,1")
    shutil.copy(
        backup_folder(path) / "latest.backup", backup_folder(path) / "2020-01-02-030405.backup"
    )
    with OpenProject(path) as project:
        load(project, "id,lid\na,0")
    assert "2020-01-02-030405" in cli("restore", path, "--backup", "2019", fails=True)
    cli("restore", path, "--backup", "2020-01-02")
    with OpenProject(path) as project:
        assert answers(project) == {("a", "lid"): 1}


def test_a_merge_keeps_to_the_limit_on_attributes(project, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.exchange.team.MAX_TERMS", 3)
    load(project, "id,a,b\nx,1,1")
    with OpenProject(tmp_path / "other.annot", create=True) as other:
        load(other, "id,c,d\nx,1,1", "other.csv")
    with pytest.raises(AnnotatorError, match="over 3 attributes"):
        project.plan_merge([other.path])


def test_a_picture_that_was_replaced_since_analysis_is_named(cli, tmp_path):
    cli("import", "p.annot", draw_pictures(tmp_path / "pictures", 2))
    cli("analyse", "p.annot", "--encoder", "classic")
    Path("pictures/discs/00.png").touch()
    Image.new("RGB", (9, 9)).save("pictures/discs/01.png")
    assert "since analysis: discs/01.png." in cli("export", "p.annot", "out.csv")
    cli("analyse", "p.annot")
    assert "since analysis" not in cli("export", "p.annot", "out.csv")


def test_a_store_that_is_damaged_inside_starts_afresh(tmp_path):
    with RowStore(path := tmp_path / "rows.sqlite") as store:
        store.put([(bytes([n]), bytes(3000)) for n in range(20)])
    whole = path.read_bytes()
    path.write_bytes(whole[:4096] + b"\7" * (len(whole) - 4096))
    with RowStore(path) as store:
        assert store.get(b"\1") is None
        store.put([(b"\1", b"new")])
        assert store.get(b"\1") == b"new"


def test_a_full_disk_during_an_excel_export_gets_one_message(project):
    load(project, "id,lid\n" + "".join(f"{n},1\n" for n in range(5000)))
    command = ["export", project.path, project.path.with_name("out.xlsx"), "--values", "answers"]
    ended = subprocess.run(
        [sys.executable, "-m", "annotator", *command],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert ended.stderr.startswith(b"Error: ") and len(ended.stderr.splitlines()) == 1
