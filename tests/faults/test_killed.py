import random

import pytest

from tests.faults.victim import STEPS, kill_once, prepare


@pytest.mark.parametrize("step", STEPS)
def test_a_killed_program_loses_nothing_and_leaves_no_process(tmp_path, step):
    assert kill_once(prepare(tmp_path), step, random.uniform(0.6, 1)) > 0
