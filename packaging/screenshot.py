"""Makes the manual's screenshots of the demo. Needs a screen of at least 1366 × 768."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings

from annotator.demo.build import build_demo
from annotator.labels.kinds import SheetKind
from annotator.ui.app.application import Application
from annotator.ui.app.desktop import Desktop
from annotator.ui.app.window import Window

OUT = Path(__file__).parents[1] / "docs" / "figures"
SCREENSHOTS = {"inspect": "window.png", "label": "label.png", "quality": "quality.png"}
IMAGE = 88
FIELD = "has windows"


def wait(ready: Callable[[], bool]) -> None:
    """And two seconds more, for the pictures and plots."""
    last = time.monotonic()
    while time.monotonic() < last + 2:
        Desktop.processEvents()
        time.sleep(0.01)
        last = last if ready() else time.monotonic()


def show_page(window: Window) -> None:
    choices = window.workspace.document.labels.fields.choices
    window.parts.views.sweep_best(SheetKind.ATTRIBUTES, [choices[-1].key])


def show_evidence(window: Window) -> None:
    window.workspace.selection.show_image(IMAGE)
    window.menus.trigger("suggestions")
    wait(lambda: window.parts.canvas.spotlight.evidence is not None)


def show_missed(window: Window) -> None:
    window.menus.trigger("missed")


JOBS = {
    "job-table.png": show_page,
    "job-keywords.png": show_evidence,
    "job-objects.png": show_missed,
}


def main() -> None:
    with TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        desktop = Desktop()
        application = Application()
        build_demo(path := Path(folder, "Synthetic demo.annot"))
        application.open(path)
        window: Window = application.window
        workspace = window.workspace
        wait(
            lambda: (
                not workspace.processes.progress.stage
                and all(map(workspace.estimates.up_to_date, SheetKind))
            )
        )
        workspace.selection.show_image(IMAGE)
        workspace.selection.pick_field(workspace.document.labels.fields.find(FIELD))
        for action, name in SCREENSHOTS.items():
            window.menus.trigger(action)
            wait(lambda: True)
            window.grab().save(str(OUT / name))
        for name, show in JOBS.items():
            window.menus.trigger("label")
            show(window)
            wait(lambda: True)
            window.grab().save(str(OUT / name))
        desktop.closeAllWindows()


if __name__ == "__main__":
    main()
