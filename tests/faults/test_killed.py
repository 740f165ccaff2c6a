import random
import subprocess
import sys

import pytest

from tests.faults.victim import STEPS, kill_once, prepare
from tests.helpers import draw_pictures

ENDLESS_BATCH = """
import signal, threading, time
from annotator.__main__ import main
from annotator.features import analysis

def endless(batch):
    time.sleep(0.2)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    threading.Event().wait()

analysis.analyse_batch = endless
main()
"""


@pytest.mark.parametrize("step", STEPS)
def test_a_killed_program_loses_nothing_and_leaves_no_process(tmp_path, step):
    assert kill_once(prepare(tmp_path), step, random.uniform(0.6, 1)) > 0


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signal")
def test_ctrl_c_does_not_wait_for_a_batch_of_pictures(cli, tmp_path):
    draw_pictures(tmp_path / "pictures", 1)
    cli("import", "p.annot", "pictures")
    command = [sys.executable, "-c", ENDLESS_BATCH, "analyse", "p.annot", "--encoder", "classic"]
    ended = subprocess.run(command, timeout=100, capture_output=True, text=True)
    assert ended.returncode == 130 and "Traceback" not in ended.stderr
    assert "What was finished is kept" in ended.stderr
    assert "Analysed 2 of 2" in cli("analyse", "p.annot", "--encoder", "classic")
