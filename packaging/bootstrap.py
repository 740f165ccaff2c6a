"""Makes `.venv` with annotator in it, and runs it. It needs only Python's own library.

`bootstrap.py run ARGUMENTS` is what `./run` does; `bootstrap.py dev` adds the test and lint tools.
Nothing is installed again until pyproject.toml changes.
"""

import ast
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT_FILE = ROOT / "pyproject.toml"
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
# These are most of the download, and the window opens without them.
LATE = ("torch", "torchvision", "timm")
# uv reads none of pip's settings, so it is told of a mirror or of local wheels.
UV_FLAGS = {
    "index-url": "--default-index",
    "extra-index-url": "--index",
    "find-links": "--find-links",
    "constraint": "--constraint",
}
STARTED = time.monotonic()


def say(text: str) -> None:
    print(f"[{time.monotonic() - STARTED:3.0f} s] {text}", file=sys.stderr, flush=True)


def works(*command: object, quietly: bool = False) -> bool:
    """Standard output is left to annotator's own results."""
    out = subprocess.DEVNULL if quietly else sys.stderr
    return subprocess.call(list(map(str, command)), stdout=out, stderr=out) == 0


def check_machine(opens_window: bool, needs_qt: bool) -> None:
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        sys.exit("PyTorch has no release for Intel Macs that annotator can use.")
    sys.path.insert(0, str(ROOT))
    from annotator.common.errors import AnnotatorError
    from annotator.ui.app.system import check_system

    try:
        if needs_qt:
            check_system(needs_screen=opens_window)
    except AnnotatorError as error:
        sys.exit(str(error))


def requirements(with_tools: bool) -> tuple[list[str], list[str]]:
    """What the window needs, and what can come later."""
    import tomllib

    project = tomllib.loads(PROJECT_FILE.read_text("utf-8"))["project"]
    every = project["dependencies"] + project["optional-dependencies"]["dev"] * with_tools
    late = [line for line in every if re.split(r"[^\w-]", line)[0] in LATE]
    return [line for line in every if line not in late], late


def uv_options(pip_settings: str) -> list[str]:
    """uv's flags for the lines that `pip config list` prints."""
    options = ["--index-strategy", "unsafe-best-match"]
    for line in pip_settings.splitlines():
        key, _, value = line.partition("=")
        if flag := UV_FLAGS.get(key.rpartition(".")[2]):
            options += [f"{flag}={word}" for word in ast.literal_eval(value).split()]
    return options


class Installer:
    """Installs into `.venv` with uv, which is many times faster, or else with pip."""

    def __init__(self) -> None:
        if not shutil.which("pip", path=PROGRAMS):
            say("Making .venv")
            if not works(sys.executable, "-m", "venv", VENV):
                sys.exit("Python could not make .venv. On Debian or Ubuntu, install python3-venv.")
        self._pip = [PYTHON, "-m", "pip"]
        if not shutil.which("uv") and not shutil.which("uv", path=PROGRAMS):
            works(*self._pip, "install", "uv>=0.8", quietly=True)
        self._uv: list[str] = []
        if uv := shutil.which("uv", path=PROGRAMS) or shutil.which("uv"):
            settings = subprocess.check_output([*self._pip, "config", "list"], text=True)
            self._uv = [uv, "pip", "install", "--python", str(VENV), *uv_options(settings)]

    def install(self, *wanted: object) -> None:
        if not (self._uv and works(*self._uv, *wanted)) and not works(
            *self._pip, "install", *wanted
        ):
            sys.exit("The installation failed. The lines above say why.")

    def install_torch(self, wanted: list[str]) -> None:
        """PyTorch's own index has a build without CUDA, at a tenth of the size."""
        suited = [*self._uv, "--torch-backend=auto", *wanted]
        trial = {"env": os.environ | {"UV_HTTP_RETRIES": "0"}, "capture_output": True}
        is_offered = self._uv and subprocess.run([*suited, "--dry-run"], **trial).returncode == 0
        if is_offered and works(*suited):
            return
        say("PyTorch's own index cannot be used, so its usual build is taken. It is several GB.")
        self.install(*wanted)


def is_installed(kind: str) -> bool:
    stamp = VENV / f"installed-{kind}"
    return stamp.is_file() and stamp.read_bytes() == PROJECT_FILE.read_bytes()


def install(kind: str, window: list[str]) -> "subprocess.Popen[bytes] | None":
    """Install everything. If given, the `window` command starts as soon as it can."""
    early, late = requirements(with_tools=kind == "dev")
    installer = Installer()
    say("Step 1 of 2: installing the window and its libraries")
    installer.install(*early)
    installer.install("--no-deps", "--editable", ROOT)
    with tempfile.TemporaryDirectory() as sign:
        settings = os.environ | {"ANNOTATOR_INSTALLING": sign}
        opened = subprocess.Popen(window, env=settings) if window else None
        say("Step 2 of 2: installing PyTorch" + ". The window opens meanwhile" * bool(window))
        installer.install_torch(late)
    for name in {kind, "app"}:
        shutil.copyfile(PROJECT_FILE, VENV / f"installed-{name}")
    say("All is installed.")
    return opened


def main(mode: str, *arguments: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("annotator needs Python 3.11 or newer. Set PYTHON to one.")
    if mode == "dev":
        check_machine(opens_window=False, needs_qt=True)
        if not is_installed("dev"):
            install("dev", [])
        return 0
    command = [str(PROGRAMS / "annotator"), *arguments]
    if not is_installed("app"):
        is_path = len(arguments) == 1 and os.path.exists(arguments[0])
        opens_window = is_path or arguments in ((), ("demo",))
        check_machine(opens_window, needs_qt=opens_window)
        if opened := install("app", command if opens_window else []):
            return opened.wait()
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
