import pytest

from annotator.common.tasks import Cancelled, Task, checkpoint, no_return, with_time_limit
from annotator.store.backups import list_backups
from tests.helpers import load


def test_a_cancelled_task_stops_at_its_next_checkpoint():
    task = Task()
    steps = []

    def work():
        for step in range(5):
            checkpoint(10)
            steps.append(step)
            if step == 1:
                task.cancel()

    with pytest.raises(Cancelled):
        task.run(work)
    assert steps == [0, 1]
    checkpoint()


def test_a_cancelled_task_delivers_nothing_even_without_a_checkpoint():
    task = Task()
    with pytest.raises(Cancelled):
        task.run(task.cancel)


def test_past_the_point_of_no_return_a_task_finishes():
    task = Task()

    def work():
        no_return()
        too_late = not task.cancel()
        checkpoint()
        return too_late

    assert task.run(work)


def test_a_backup_that_runs_out_of_time_stays_as_it_was(project):
    load(project, "id,a\np,1\n")
    project.back_up()
    before = list_backups(project.path)[0].read_bytes()
    load(project, "id,a\nq,1\n")
    with pytest.raises(Cancelled):
        with_time_limit(-1).run(project.back_up)
    assert list_backups(project.path)[0].read_bytes() == before
