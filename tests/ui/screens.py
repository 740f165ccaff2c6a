"""Every screen and dialog, opened one after another."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog

from annotator.project import ImportOptions
from annotator.ui.dialogs.import_form import ImportForm
from annotator.ui.waiting import Waiting
from annotator.ui.welcome import Welcome

DIALOGS = "export models conditions relink sign split keys about why vocabulary rules"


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
    for index in range(1, window.tables.count()):
        window.tables.setCurrentIndex(index)
        look(window.tables.tabText(index), window)
    window.tables.setCurrentIndex(0)
    for name in ("question", "sweep", "audit"):
        window.actions_by_name[name].trigger()
        look(name, window)
    window.views.audit.start()
    look("audit question", window)
    window.views.leave()
    window.heatmap.enlarge.emit()
    look("heatmap", window)
    window.views.shrink()
    for name in DIALOGS.split():
        dialog(name, window.actions_by_name[name].trigger)
    project = window.space.project
    options = ImportOptions()
    dialog("import", ImportForm(window, project, table, options, project.read(table, options)).exec)
    dialog("unreadable", window.status.list_problems)
    dialog("threshold", window.curves.menu.actions()[3].trigger)
    dialog("waiting", Waiting(window, "Reading a.json…", bool, lambda: True, lambda: 1200).exec)
    welcome = Welcome(window.application)
    welcome.show()
    look("welcome", welcome)
    welcome.close()
