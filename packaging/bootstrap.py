"""Makes `.venv` with annotator in it, and runs it. It needs only Python's own library.

`bootstrap.py run ARGUMENTS` is what `./run` does. `bootstrap.py torch` adds PyTorch, and `dev` the
test and lint tools too. Nothing is installed again until pyproject.toml changes.
"""

import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pip_settings

ROOT = Path(__file__).resolve().parents[1]
PROJECT_FILE = ROOT / "pyproject.toml"
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
LOCK = ROOT / ".venv-lock"
# By what is asked for, the parts that it takes. All but the first are extras.
PARTS = {"app": ["app"], "torch": ["app", "torch"], "dev": ["app", "torch", "dev"]}
LARGEST_SCRIPT = 100_000
STARTED = time.monotonic()


def say(text: str) -> None:
    print(f"[{time.monotonic() - STARTED:3.0f} s] {text}", file=sys.stderr, flush=True)


def works(*command: object, quietly: bool = False, env: "dict[str, str] | None" = None) -> bool:
    """Standard output is left to annotator's own results."""
    out = subprocess.DEVNULL if quietly else sys.stderr
    try:
        return subprocess.call(list(map(str, command)), stdout=out, stderr=out, env=env) == 0
    except OSError:
        return False


def check_machine(opens_window: bool, needs_qt: bool) -> None:
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        sys.exit("Some libraries that annotator needs have no release for Intel Macs.")
    sys.path.insert(0, str(ROOT))
    from annotator.common.errors import AnnotatorError
    from annotator.ui.app.system import check_system

    try:
        if needs_qt:
            check_system(needs_screen=opens_window)
    except AnnotatorError as error:
        sys.exit(str(error))


def requirements(part: str) -> list[str]:
    import tomllib

    project = tomllib.loads(PROJECT_FILE.read_text("utf-8"))["project"]
    lines = project["dependencies"] if part == "app" else project["optional-dependencies"][part]
    return [line for line in lines if not line.startswith("annotator[")]


class Installer:
    """Installs into `.venv` with uv, which is many times faster, or else with pip."""

    def __init__(self, again: bool) -> None:
        """`again` installs also what seems to be there."""
        if not works(PYTHON, "-m", "pip", "--version", quietly=True):
            say("Making .venv")
            if not works(sys.executable, "-m", "venv", "--clear", VENV, quietly=True):
                sys.exit("Python could not make .venv. On Debian or Ubuntu, install python3-venv.")
        self._pip = [PYTHON, "-m", "pip", "install", *["--force-reinstall"] * again]
        if not works(self._find_uv(), "--version", quietly=True):
            works(*self._pip, "uv>=0.8", quietly=True)
        listing = subprocess.check_output([PYTHON, "-m", "pip", "config", "list"], text=True)
        self._settings = pip_settings.in_force(listing)
        flags = [*pip_settings.uv_flags(self._settings), *["--reinstall"] * again]
        self._uv = [self._find_uv(), "pip", "install", "--python", str(VENV), *flags]
        self._environment = pip_settings.uv_environment(self._settings)

    @staticmethod
    def _find_uv() -> str:
        return shutil.which("uv", path=PROGRAMS) or "uv"

    def install(self, *wanted: object) -> None:
        if not works(*self._uv, *wanted, env=self._environment) and not works(*self._pip, *wanted):
            sys.exit("The installation failed. The lines above say why.")

    def install_torch(self, wanted: list[str]) -> None:
        """PyTorch's own index has a build without CUDA, at a tenth of the size."""
        suited = [*self._uv, "--torch-backend=auto", *wanted]
        hasty = self._environment | {"UV_HTTP_RETRIES": "0"}
        may_ask = not pip_settings.is_offline(self._settings)
        is_offered = may_ask and works(*suited, "--dry-run", quietly=True, env=hasty)
        if not (is_offered and works(*suited, env=self._environment)):
            say(
                "PyTorch's own index cannot be used, so its usual build is taken. It is several GB."
            )
            self.install(*wanted)


@contextmanager
def alone() -> Iterator[None]:
    """Wait for any other installer. SQLite's lock works everywhere, and dies with its holder."""
    with closing(sqlite3.connect(LOCK, timeout=0)) as lock:
        if not _locks(lock):
            say("Waiting for another start, which is installing")
            # In short turns, so that Ctrl+C is heard.
            while not _locks(lock):
                time.sleep(0.5)
        yield


def _locks(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def former_place() -> str:
    """Where `.venv` was made, if it has been moved or copied since. Else empty."""
    settings = VENV / "pyvenv.cfg"
    lines = settings.read_text("utf-8").splitlines() if settings.is_file() else []
    command = next((line for line in lines if line.startswith("command")), "")
    made = command.partition(" -m venv ")[2].removeprefix("--clear ")
    return made if made != str(VENV) and os.path.isabs(made) else ""


def follow_move() -> None:
    """Put the clone's new place into the files that name it. That needs no network."""
    if not (former := former_place()):
        return
    say("The folder has moved, so .venv is being mended")
    old, new = (os.fsencode(os.path.dirname(own)) for own in (former, VENV))
    libraries = [*VENV.glob("lib/*/site-packages"), VENV / "Lib" / "site-packages"]
    links = [file for folder in libraries for file in folder.glob("*annotator*.pth")]
    # The settings come last, as they show whether all is done.
    for file in [*PROGRAMS.iterdir(), *links, VENV / "pyvenv.cfg"]:
        if file.is_file() and not file.is_symlink() and file.stat().st_size < LARGEST_SCRIPT:
            text = file.read_bytes()
            # A mend that was cut short has put the new place, which may hold the old, in some.
            is_mended = old in new and new in text
            if old in text and b"\0" not in text and not is_mended:
                file.write_bytes(text.replace(old, new))


def lacking(wanted: str) -> list[str]:
    """The parts that are not installed as pyproject.toml now has them."""
    has_python = shutil.which("python", path=PROGRAMS)
    stamps = {part: VENV / f"installed-{part}" for part in PARTS[wanted]}
    return [
        part
        for part, stamp in stamps.items()
        if not (has_python and stamp.is_file() and stamp.read_bytes() == PROJECT_FILE.read_bytes())
    ]


def install(wanted: str) -> None:
    with alone():
        follow_move()
        if not lacking(wanted):
            return
        # It stays only if the installer is killed, which may leave a library half written.
        unfinished = VENV / "installing"
        installer = Installer(again=unfinished.exists())
        for part in lacking(wanted):
            unfinished.touch()
            try:
                _install_part(installer, part)
            except SystemExit:
                unfinished.unlink()
                raise
            shutil.copyfile(PROJECT_FILE, VENV / f"installed-{part}")
            unfinished.unlink()
        say("All is installed.")


def _install_part(installer: Installer, part: str) -> None:
    names = {"app": "annotator", "torch": "PyTorch, which this needs"}
    say(f"Installing {names.get(part, 'tools')}")
    if part == "torch":
        installer.install_torch(requirements(part))
        return
    installer.install(*requirements(part))
    if part == "app":
        installer.install("--no-deps", "--editable", ROOT)


def main(mode: str, *arguments: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("annotator needs Python 3.11 or newer. Set PYTHON to one.")
    wanted = "app" if mode == "run" else mode
    if lacking(wanted) or former_place():
        is_path = len(arguments) == 1 and os.path.exists(arguments[0])
        opens_window = mode == "run" and (is_path or arguments in ((), ("demo",)))
        check_machine(opens_window, needs_qt=opens_window or mode == "dev")
        install(wanted)
    if mode != "run":
        return 0
    # With this, annotator has PyTorch installed when it is first wanted.
    os.environ["ANNOTATOR_INSTALLER"] = str(ROOT / "packaging" / "bootstrap.py")
    # Not by its own script, whose first line a space in the path would break.
    command = [PYTHON, "-P", "-m", "annotator", *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
