"""From a fresh clone to the demo's window, beside installing everything with pip first.

Neither has a download cache. It needs a screen, and xdotool.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import publish

ROOT = Path(__file__).parents[1]
PLAIN_PIP = "python3 -m venv .venv && .venv/bin/pip install -q -e . && .venv/bin/annotator demo"


def has_window() -> bool:
    search = ["xdotool", "search", "--onlyvisible", "--name", "Synthetic demo"]
    return subprocess.run(search, capture_output=True).returncode == 0


def start(command: str, is_installed: str) -> list[str]:
    """Seconds to the window, and until the file `is_installed` is there too."""
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", ROOT, clone := Path(folder, "clone")], check=True)
        homes = ("UV_CACHE_DIR", "PIP_CACHE_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
        settings = os.environ | {name: str(Path(folder, name)) for name in homes}
        began = time.monotonic()
        program = subprocess.Popen(command, shell=True, cwd=clone, env=settings, process_group=0)
        seconds = []
        for is_reached in (has_window, (clone / is_installed).exists):
            while not is_reached():
                if program.poll() is not None:
                    sys.exit(f"{command} ended early")
                time.sleep(0.5)
            seconds.append(f"{time.monotonic() - began:.0f}")
        os.killpg(program.pid, signal.SIGKILL)
        program.wait()
    return seconds


if __name__ == "__main__":
    rows = [
        ["`./run demo`", *start("./run demo", ".venv/installed-app")],
        ["`pip install`, then `annotator demo`", *start(PLAIN_PIP, ".venv")],
    ]
    publish("first-start", ["Seconds from a clone", "To the window", "To all installed"], rows)
