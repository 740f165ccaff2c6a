"""Panels are given the models that they read, and work without the window."""

import inspect
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import YES
from annotator.project import OpenProject
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.canvas.canvas_panel import CanvasPanel
from annotator.ui.canvas.spotlight import Spotlight
from annotator.ui.panels.filter_bar import FilterBar
from annotator.ui.panels.grid import Grid
from annotator.ui.panels.item_panel import FieldList, ItemPanel
from annotator.ui.plots.curves import Curves
from annotator.ui.plots.heatmap import Heatmap
from annotator.ui.state.jobs.clicker import Clicker
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.state.workspace import Workspace
from tests.helpers import answers, load


@pytest.fixture
def workspace(user, tmp_path):
    project = OpenProject(tmp_path / "p.annot", create=True)
    load(project, "id,red,round\n" + "".join(f"{row},,\n" for row in range(30)))
    workspace = Workspace(project)
    yield workspace
    workspace.close({})


def build(kind, workspace, **others):
    """Gives a part the models that its parameters name."""
    given = vars(workspace) | others
    return kind(
        *(given[name] for name in inspect.signature(kind.__init__).parameters if name != "self")
    )


@pytest.mark.parametrize("kind", [Canvas, Curves, Heatmap, FilterBar, ItemPanel, Grid])
def test_a_panel_paints_without_the_window(workspace, qtbot, kind):
    finder = build(Finder, workspace)
    clicker = Clicker(workspace.selection, finder.objects)
    panel = build(
        kind, workspace, finder=finder, clicker=clicker, spotlight=build(Spotlight, workspace)
    )
    panel = CanvasPanel(panel) if kind is Canvas else panel
    qtbot.addWidget(panel)
    picture = panel.grab().toImage()
    colours = {picture.pixel(x, y) for x in range(0, 150, 3) for y in range(0, 120, 3)}
    assert len(colours) > 1


def test_a_click_on_a_lone_panel_is_stored(workspace, qtbot):
    attributes = build(FieldList, workspace)
    qtbot.addWidget(attributes)
    attributes.show()
    place = attributes.button(1, YES).center()
    QTest.mouseClick(attributes.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert answers(workspace.document.project) == {("0", "round"): YES}


def test_only_the_windows_thread_changes_the_labels(workspace, monkeypatch):
    threads = {"apply": set(), "revert": set(), "commit": set()}

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments):
            threads[name].add(threading.current_thread())
            return original(*arguments)

        monkeypatch.setattr(owner, name, watched)

    watch(workspace.document.labels, "apply")
    watch(workspace.document.labels, "revert")
    watch(workspace.document.project.file, "commit")
    assert workspace.document.do(operations.answer, ATTRIBUTES, np.arange(30), np.arange(2), YES)
    assert workspace.document.undo()
    assert workspace.document.redo()
    assert threads["apply"] == threads["revert"] == {threading.main_thread()}
    assert threading.main_thread() not in threads["commit"]
