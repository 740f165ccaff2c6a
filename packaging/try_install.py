"""Drives an installed or bundled annotator through the demo, a tick and a completed export.

Needs xdotool, and an X screen with a window manager. It runs in a folder of its own.
"""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

PATIENCE = 600


def run(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, timeout=PATIENCE
    ).stdout


def wait(what: str, done: Callable[[], object]) -> None:
    end = time.monotonic() + PATIENCE
    while not done():
        if time.monotonic() > end:
            sys.exit(f"Failed: {what}")
        time.sleep(1)
    print(what, flush=True)


def keys_in(title: str, *keys: str) -> None:
    found = run("xdotool", "search", "--sync", "--onlyvisible", "--name", title).split()[-1]
    time.sleep(2)
    run("xdotool", "windowactivate", "--sync", found, "key", "--delay", 700, *keys)


def drive(program: Path, home: Path) -> None:
    project = home / "annotator" / "demo" / "Synthetic demo.annot"

    def answers() -> int:
        counts = json.loads(run(program, "info", project, "--json"))
        return counts["yes"] + counts["no"]

    with subprocess.Popen([program, "demo"]) as window:
        try:
            keys_in("^Synthetic demo", "i", "Delete")
            before = answers()
            keys_in("^Synthetic demo", "y")
            wait("A tick is stored", lambda: answers() == before + 1)
            print(run(program, "analyse", project), end="")
            keys_in("^Synthetic demo", "ctrl+e")
            keys_in("^Export$", "Return")
            keys_in("^Export$", "Return")
            out = project.with_name("Synthetic demo-fields-completed.csv")
            wait("The window's learner completed the matrix", out.exists)
            with open(out, encoding="utf-8-sig") as file:
                assert {row["striped"] for row in csv.DictReader(file)} == {"0", "1"}
            keys_in("^Synthetic demo", "ctrl+q")
            assert window.wait(10) == 0
        finally:
            window.kill()
    assert not list(home.rglob("annotator.log")), "the window logged an error"
    run(program, "complete", project, "--auxiliary", "propagation")
    run(program, "analyse", project)
    said = run(program, "complete", project)
    assert "dinov2-small" in said and "propagation" in said, said
    print("The encoder, the classifier and WordNet work")
    run(program, "report", project, "report.html")
    for ending in ("xlsx", "parquet", "json", "xml", "arff", "npz"):
        out = project.with_name(f"as-{ending}.{ending}")
        run(program, "export", project, out, "--values", "answers")
        run(program, "import", f"{ending}.annot", out)
    print("The report, and six formats out and in, work")


if __name__ == "__main__":
    given = Path(sys.argv[1]).absolute()
    with TemporaryDirectory() as folder:
        os.environ |= {f"XDG_{kind}_HOME": folder for kind in ("DATA", "CONFIG", "STATE")}
        os.chdir(folder)
        drive(given, Path(folder))
