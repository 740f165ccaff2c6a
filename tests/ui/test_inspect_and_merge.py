import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QLineEdit, QMessageBox, QPushButton

from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, YES, How
from annotator.labels.views.filtering.filter import Filter
from annotator.project import ExportOptions, OpenProject
from annotator.ui.dialogs.files.figure_form import FigureForm
from annotator.ui.dialogs.filter_form import FilterForm
from annotator.ui.dialogs.why import WhyDialog
from annotator.ui.widgets.forms import Form
from tests.helpers import chosen, read_csv


@pytest.fixture
def answered(labelling):
    """`red` is answered on 16 items, wrongly on the first."""
    for value, rows in ((YES, np.arange(2, 16, 2)), (NO, np.append(0, np.arange(1, 16, 2)))):
        labelling.workspace.document.do(operations.answer, ATTRIBUTES, rows, np.array([0]), value)
    labelling.settle()
    labelling.press("F7")
    return labelling


def test_a_click_on_the_heatmap_shows_those_items(answered, tmp_path):
    user = answered
    heatmap = answered.window.parts.heatmap
    user.wait(lambda: heatmap.shown and heatmap.shown.counts[1, 0] == 6)
    point = heatmap.plot.mapFromScene(heatmap.plot.getViewBox().mapViewToScene(QPointF(1.5, 1.5)))
    QTest.mouseClick(heatmap.plot.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert sorted(user.parts.gallery.crops.order) == list(range(10, 20))
    assert (
        user.selection.fields.current == 1 and "squares" in user.parts.filter_bar.conditions.text()
    )
    for name in ("m.png", "m.svg", "m.pdf", "m.csv"):
        user.parts.exporting.save_plot_to(tmp_path / name, heatmap.numbers, (12.7, 7.62))
    user.on_dialog(FigureForm, lambda form: form.kind.setCurrentIndex(form.kind.findData(".csv")))
    typed = str(tmp_path / "from the menu")
    user.on_dialog(QFileDialog, lambda dialog: dialog.findChild(QLineEdit).setText(typed))
    next(a for a in heatmap.menu.actions() if a.text().startswith("Save")).trigger()
    assert (tmp_path / "from the menu.csv").read_text() == (tmp_path / "m.csv").read_text()
    assert Image.open(tmp_path / "m.png").size == (1500, 900)
    assert b"/MediaBox [ 0 0 360 216 ]" in (tmp_path / "m.pdf").read_bytes()
    for text in ("category", "share of items, %", heatmap.shown.cell_label(0, 0)):
        assert f">{text}</text>" in (tmp_path / "m.svg").read_text()
    assert (
        "&lt;b&gt;big" in (tmp_path / "m.svg").read_text()
        and len(read_csv(tmp_path / "m.csv")) == 6
    )
    heatmap.kind.setCurrentIndex(1)
    heatmap.orders.actions()[1].trigger()
    user.wait(lambda: heatmap.shown.row_names.tolist() == ["<b>big</b>", "red", "round"])
    heatmap.enlarge.emit()
    assert not user.parts.grid.isVisible()
    user.parts.navigation.escape()
    assert user.parts.canvas.isVisible()


def test_the_curve_sets_the_threshold_and_leads_to_the_errors(answered):
    user = answered
    curves = answered.window.parts.curves
    cells = user.workspace.estimates.cells(ATTRIBUTES, np.arange(16), np.array([0]))
    false = np.flatnonzero((cells.answers == NO) & (cells.estimates >= 0.5)).tolist()
    user.wait(
        lambda: curves.drawn and curves.drawn.own and curves.drawn.wrong[NO].tolist() == false
    )
    curves.errors[NO].click()
    assert user.selection.shown_items.tolist() == false
    user.selection.set_filter(Filter())
    curves.point.setPos(1, 0)
    curves.point.sigPositionChangeFinished.emit(curves.point)
    threshold = user.workspace.document.labels.attributes.threshold[0]
    assert threshold == curves.drawn.own.curve.thresholds[-1] < 0.5
    cells = user.workspace.estimates.cells(ATTRIBUTES, np.arange(16, 20), np.array([0]))
    assert (cells.completed == (cells.estimates >= threshold)).all()
    curves.aim_for(curves.drawn.own.curve.precision.max())
    assert user.workspace.document.labels.attributes.threshold[0] > threshold
    curves.compare.trigger()
    user.wait(lambda: len(curves.drawn.lines) == 6 and not curves.comparison.waiting)
    assert "Liang" in curves.legend.text()


def test_filtering_and_asking_why(answered):
    user = answered

    def choose(form):
        for name, text in (("category", "discs"), ("attribute", "red"), ("state", "answered yes")):
            form.boxes[name].setCurrentText(text)

    user.on_dialog(FilterForm, choose)
    user.press("Ctrl+Shift+F")
    assert user.selection.shown_items.tolist() == [2, 4, 6, 8]
    user.window.close()
    user.open(user.project.path)
    assert user.selection.shown_images.tolist() == [2, 4, 6, 8]
    user.settle()
    user.press("K H")
    why = user.window.findChild(WhyDialog)
    assert (
        "yes   ticked" in why.history.toPlainText() and "“discs” (9 answers)" in why.summary.text()
    )
    assert len(why.neighbours.rows) == 12 and user.parts.canvas.coloured
    why.reject()
    for wanted, count in (
        (Filter(author="nobody"), 0),
        (Filter(attribute=0, low=0.001, high=0.9999999), 4),
    ):
        user.selection.set_filter(wanted)
        assert len(user.selection.shown_items) == count


def test_a_precision_is_asked_for_in_a_dialog(answered):
    user = answered
    curves = answered.window.parts.curves
    user.wait(lambda: curves.drawn and curves.drawn.own)
    user.on_dialog(Form, lambda form: form.findChild(QDoubleSpinBox).setValue(0.01))
    next(a for a in curves.menu.actions() if "for a precision" in a.text()).trigger()
    assert (
        user.workspace.document.labels.attributes.threshold[0]
        == curves.drawn.own.curve.thresholds[-1]
    )


def test_comparing_with_a_reference_from_the_menu(answered, tmp_path, monkeypatch):
    user = answered
    names = answered.workspace.document.labels.items.id[16:]
    rows = (f"{name},{number % 2}" for number, name in enumerate(names))
    (truth := tmp_path / "truth.csv").write_text("\n".join(["id,red", *rows]))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(truth), ""))
    user.on_dialog(Form, lambda form: None)
    user.window.menus.actions["evaluate"].trigger()
    assert "the 4 open cells" in user.window.findChild(QMessageBox).text()


def test_an_export_names_the_attributes_that_nobody_has_seen(answered, tmp_path):
    user = answered
    export = answered.window.parts.exporting.export_to
    export(tmp_path / "answers.csv", ExportOptions(values="answers"))
    assert [notice.good for notice in user.parts.notices.bars] == [True]
    export(tmp_path / "completed.csv", ExportOptions())
    assert [notice.good for notice in user.parts.notices.bars] == [False]
    assert "“round”, “<b>big</b>”." in user.notices.partition("left empty where open: ")[2]


def test_splitting_and_signing_from_the_menu(labelling, tmp_path):
    user = labelling
    for action, typed in (("sign", "cy"), ("split", "ann, bob")):
        user.on_dialog(Form, lambda form, typed=typed: form.findChild(QLineEdit).setText(typed))
        user.window.menus.actions[action].trigger()
    assert user.project.author == "cy" and len(list(tmp_path.glob("*.annot"))) == 3


def test_the_whole_report_of_a_merge_can_be_read(labelling, tmp_path):
    user = labelling
    with OpenProject(shutil.copy(user.project.path, tmp_path / "bob.annot")) as bob:
        bob.author = "bob"
        bob.edit(operations.answer, ATTRIBUTES, bob.labels.items.live(), np.array([0]), NO)
        bob.edit(apply_schema, typed_schema("fit: slim, loose"))
    user.workspace.document.do(operations.delete_terms, ATTRIBUTES, [0])
    user.workspace.document.do(apply_schema, typed_schema("fit"))
    user.parts.team.merge_in([tmp_path / "bob.annot"])
    user.push("Read all")
    report = user.window.findChild(QMessageBox).text()
    assert "“fit (2)”" in report and report.count("(not red, by bob)") == 20


def test_merging_and_settling(labelling, tmp_path):
    user = labelling
    with OpenProject(shutil.copy(user.project.path, tmp_path / "bob.annot")) as bob:
        bob.author = "<i>bob"
        bob.edit(operations.answer, ATTRIBUTES, np.arange(2), np.array([0]), NO)
    user.press("Y")
    user.parts.team.merge_in([tmp_path / "bob.annot"])
    tiles = user.parts.disputes.tiles
    sheet = user.workspace.document.labels.sheets["attributes"]
    user.activate(user.window)
    user.wait(lambda: tiles.current() == 0)
    assert "<i>bob no" in tiles.tip_at(tiles.tile(0).center()) and "1 cell" in user.notices
    user.press("Return N")
    assert (sheet.values[0, 0], sheet.hows[0, 0]) == (NO, How.SETTLED)


def test_a_disputed_choice_offers_digits_in_place_of_yes_and_no(labelling, tmp_path):
    user = labelling
    document = user.workspace.document
    document.do(apply_schema, typed_schema("fit: slim, loose"))
    with OpenProject(shutil.copy(user.project.path, tmp_path / "bob.annot")) as bob:
        bob.author = "bob"
        bob.edit(field_answers.choose, bob.labels.fields.find("fit"), np.arange(1), 0)
    document.do(field_answers.choose, document.labels.fields.find("fit"), np.arange(1), 1)
    user.parts.team.merge_in([tmp_path / "bob.annot"])
    disputes = user.parts.disputes
    user.activate(user.window)
    user.wait(lambda: disputes.tiles.current() == 0)
    shown = [own.text() for own in disputes.findChildren(QPushButton) if own.isVisible()]
    assert shown == ["Refresh"]
    user.press("1")
    assert chosen(user.project, "fit")[0] == "slim"


def test_pages_go_on_with_other_fields_once_theirs_is_undone(labelling):
    user = labelling
    document = user.workspace.document
    sweep = user.parts.views.sweep
    document.do(apply_schema, typed_schema("fit: slim, loose"))
    key = document.labels.fields.find("fit").key
    user.parts.views.sweep_best(ATTRIBUTES, [key])
    user.wait(lambda: sweep.tiles.page and sweep.tiles.page.key == key)
    document.undo()
    user.wait(lambda: sweep.tiles.page)
    assert sweep.tiles.page.key in document.labels.fields.keys


def test_why_counts_a_tag_among_the_tagged_images(labelling):
    workspace = labelling.workspace
    workspace.document.do(operations.tag, np.arange(3), ["grass"])
    workspace.document.do(operations.tag, np.arange(3, 8), ["sand"])
    why = WhyDialog(
        labelling.window, workspace.document, workspace.estimates, workspace.pictures, TAGS, 12, 0
    )
    assert "Yes for 3 of 8 other tagged images" in why.summary.text()
