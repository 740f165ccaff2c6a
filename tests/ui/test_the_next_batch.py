from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFileDialog, QLineEdit

import annotator
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import NO, YES
from annotator.labels.settings import CLASSIC
from annotator.ui.dialogs.batches_dialog import BatchesDialog
from tests.helpers import answers, chosen, draw_copies
from tests.model.shapes import draw_noise


def teach_red(user):
    for value in (NO, YES):
        user.workspace.document.do(
            operations.answer, ATTRIBUTES, np.arange(1 - value, 20, 2), np.array([0]), value
        )


def test_a_new_batch_says_what_it_needs_and_is_asked_first(labelling, tmp_path):
    user = labelling
    teach_red(user)
    user.settle()
    draw_noise(tmp_path / "pictures" / "noise")
    user.parts.importing.import_path(tmp_path / "pictures")
    user.wait(lambda: "“pictures (2)” has 6 items" in user.notices)
    assert "expected wrong. 6 are unlike anything answered" in user.notices
    user.push("Ask about it")
    user.wait(lambda: user.parts.guide.asked)
    assert user.parts.guide.asked[0] >= 20 and len(user.selection.shown_items) == 6
    user.press("Esc Ctrl+B")
    dialog = user.window.findChild(BatchesDialog)
    user.wait(dialog.table.rowCount)
    assert [dialog.table.item(row, 4).text() for row in (0, 1)] == ["0", "6"]
    dialog.table.selectRow(0)
    user.push("Show", dialog)
    assert list(user.selection.shown_items) == list(range(20))


def test_a_model_is_saved_and_another_project_starts_from_it(labelling, tmp_path):
    user = labelling
    teach_red(user)
    user.on_dialog(QFileDialog, lambda dialog: None)
    user.window.menus.trigger("save_model")
    assert "Saved p.model: 4 fields" in user.notices
    user.open(Path(tmp_path / "pictures" / "discs"))
    typed = str(tmp_path / "p.model")
    user.on_dialog(QFileDialog, lambda dialog: dialog.findChild(QLineEdit).setText(typed))
    user.window.menus.trigger("use_model")
    assert user.project.settings.encoder == CLASSIC
    user.wait(lambda: "“discs” has 10 items" in user.notices)
    assert list(user.beliefs(np.arange(10)) > 0.5) == [True, False] * 5
    assert answers(user.project) == {}
    user.wait(lambda: any(not own.is_early for own in user.workspace.quality.now.fields))
    early = {own.name: own.is_early for own in user.workspace.quality.now.fields}
    assert early == {"category": False, "red": False, "round": True, "<b>big</b>": True}


def test_near_copies_are_warned_of_answered_together_and_excluded(user, tmp_path):
    draw_copies(tmp_path / "pictures")
    names = ["0.png", "0-small.jpg", "1.png", "1-cropped.jpg", "3.png"]
    rows = (f"{name},{'test' if 'small' in name else 'train'}," for name in names)
    (tmp_path / "t.csv").write_text("\n".join(["image,split,big", *rows]))
    with annotator.Project(tmp_path / "p.annot", create=True) as project:
        project.add(tmp_path / "t.csv", images=tmp_path / "pictures")
        project.analyse(encoder=CLASSIC)
    user.open(tmp_path / "p.annot")
    user.wait(lambda: "straddle the splits" in user.notices)
    user.push("Show them")
    panel = user.parts.copies
    assert panel.status.text().startswith("2 groups, 1 across splits")
    user.click(panel.tiles, panel.tiles.tile(0).center())
    user.press("Y")
    assert chosen(user.project, "big") == ["yes", "yes", None, None, None]
    user.press("Right Space")
    user.push("Keep this one")
    assert list(user.project.labels.items.excluded) == [False, False, True, False, False]
    user.push("Keep one of each")
    assert list(user.project.labels.items.excluded) == [False, True, True, False, False]
    assert "across splits" not in panel.status.text()
