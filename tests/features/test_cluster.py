import os
import shutil
import signal

import numpy as np
import pytest
from distributed import LocalCluster

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import shape_operations
from annotator.labels.settings import CLASSIC, QUICK_ENCODER, Settings
from annotator.project import ImportOptions
from tests.helpers import draw_pictures, read_csv

QUIET = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, **QUIET) as cluster:
        yield cluster


def take_cache(project, encoder):
    found = {(digest, part): rows for _, digest, part, rows in project.cache.vectors(encoder)}
    found |= {path: project.cache.region_map(path) for path in project.cache.files()}
    shutil.rmtree(project.cache.folder)
    return found


def test_a_killed_worker_changes_nothing(project, tmp_path, cluster):
    project.commit(project.read_source(draw_pictures(tmp_path / "x", 24), ImportOptions())[0])
    project.settings = Settings(CLASSIC)
    list(project.analyse())
    alone = take_cache(project, CLASSIC)
    run = project.analyse(cluster.scheduler_address)
    assert next(progress for progress in run if progress.done).done < 48
    os.kill(next(iter(cluster.workers.values())).pid, signal.SIGKILL)
    *_, last = run
    assert not last.problems and len(alone) > 90
    np.testing.assert_equal(take_cache(project, CLASSIC), alone)


def test_the_command_gives_the_same_embeddings(cli, project, tmp_path, cluster):
    project.commit(project.read_source(draw_pictures(tmp_path / "x", 2), ImportOptions())[0])
    project.edit(shape_operations.draw_item, 1, (10, 10, 40, 40))
    cli("analyse", project.path)
    alone = take_cache(project, QUICK_ENCODER)
    assert "4 of 4" in cli("analyse", project.path, "--scheduler", cluster.scheduler_address)
    assert len(alone) == 9
    np.testing.assert_equal(take_cache(project, QUICK_ENCODER), alone)


def test_an_address_that_makes_no_sense_is_named(cli, project):
    assert "no Dask scheduler" in cli(
        "analyse", project.path, "--scheduler", "what://x", fails=True
    )


def test_a_model_is_applied_alike_on_a_cluster(cli, tmp_path, cluster):
    cli("import", "p.annot", draw_pictures(tmp_path / "x", 12))
    cli("analyse", "p.annot", "--encoder", CLASSIC)
    cli("train", "p.annot", "p.model")
    (tmp_path / "x" / "broken.png").write_text("no picture")
    cli("apply", "p.model", "x", "here.csv")
    printed = cli("apply", "p.model", "x", "there.csv", "--scheduler", cluster.scheduler_address)
    assert "broken.png" in printed and len(read_csv("there.csv")) == 25
    assert read_csv("there.csv") == read_csv("here.csv")


def test_a_cluster_without_workers_is_one_message(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.features.cluster.WORKERLESS_SECONDS", 1)
    cli("import", "p.annot", draw_pictures(tmp_path / "x", 1))
    with LocalCluster(n_workers=0, **QUIET) as empty:
        said = cli("analyse", "p.annot", "--scheduler", empty.scheduler_address, fails=True)
    assert "has had no workers" in said and "Traceback" not in said


def test_a_lost_scheduler_is_one_message_and_finished_work_stays(project, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.features.cluster.CONNECT_SECONDS", 1)
    project.commit(project.read_source(draw_pictures(tmp_path / "x", 24), ImportOptions())[0])
    project.settings = Settings(CLASSIC)
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **QUIET
    ) as brief:
        run = project.analyse(brief.scheduler_address)
        done = next(progress for progress in run if progress.done).done
    with pytest.raises(
        AnnotatorError, match=r"connection to the Dask scheduler was lost\. What is"
    ):
        list(run)
    assert done <= len(project.cache.parts(CLASSIC)) < 48
