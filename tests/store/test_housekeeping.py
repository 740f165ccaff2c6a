import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from annotator.common.errors import AnnotatorError
from annotator.project import OpenProject, is_project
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


def test_a_picture_that_was_replaced_since_analysis_has_no_features(cli, tmp_path):
    cli("import", "p.annot", draw_pictures(tmp_path / "pictures", 2))
    Path("s.yaml").write_text("fields: {red: yes/no}")
    cli("import", "p.annot", "s.yaml")
    cli("analyse", "p.annot", "--encoder", "classic")
    Path("pictures/discs/00.png").touch()
    Image.new("RGB", (9, 9)).save("pictures/discs/01.png")
    assert "no features: 1 item (discs/01.png)" in cli("export", "p.annot", "out.csv")
    cli("analyse", "p.annot")
    assert "no features" not in cli("export", "p.annot", "out.csv")
