"""Every screen and dialog, opened one after another."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog

from annotator.project import ImportOptions
from annotator.ui.app.welcome import Welcome
from annotator.ui.dialogs.files.import_form import ImportForm
from annotator.ui.widgets.waiting import ProgressDialog

DIALOGS = "export models conditions relink sign split keys about commands why vocabulary rules"
DIALOGS += " clues guess recent"


def visit_screens(window, table, look):
    """Calls `look(name, widget)` on each. `table` is a file to import."""

    def dialog(name, opening):
        seen = []

        def close():
            for found in QApplication.topLevelWidgets():
                if isinstance(found, QDialog) and found.isVisible():
                    try:
                        look(name, found)
                        seen.append(found)
                    finally:
                        found.reject()

        timer = QTimer(singleShot=True, interval=0, timeout=close)
        timer.start()
        opening()
        QApplication.processEvents()
        assert seen, name

    look("main", window)
    for title, dock in window.parts.docks.by_title.items():
        dock.requested.emit()
        look(title, window)
    window.menus.actions["label"].trigger()
    for name in ("question", "sweep", "checks", "quality"):
        window.menus.actions[name].trigger()
        look(name, window)
    window.parts.views.leave()
    window.parts.heatmap.enlarge.emit()
    look("heatmap", window)
    window.parts.views.shrink()
    for name in DIALOGS.split():
        dialog(name, window.menus.actions[name].trigger)
    project = window.workspace.document.project
    options = ImportOptions()
    dialog("import", ImportForm(window, project, table, options, project.read(table, options)).exec)
    dialog("unreadable", window.parts.status.list_problems)
    dialog("threshold", window.parts.curves.menu.actions()[3].trigger)
    dialog(
        "waiting", ProgressDialog(window, "Reading a.json…", bool, lambda: True, lambda: 1200).exec
    )
    welcome = Welcome(window.parts.opener)
    welcome.show()
    look("welcome", welcome)
    welcome.close()
