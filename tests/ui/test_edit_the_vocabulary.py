import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotator.labels.edits import operations
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import TAGS
from annotator.ui.dialogs.fields.field_forms import ConditionsForm, MergeForm, SplitForm
from tests.helpers import answers, chosen


def open_dialog(user):
    user.press("F2")
    dialog = user.parts.editors.vocabulary
    user.activate(dialog)
    return dialog


def test_add_rename_reorder_define_and_delete(labelling):
    user = labelling
    labels = user.workspace.document.labels
    user.press("Y")
    dialog = open_dialog(user)
    page = dialog.fields
    QTest.keyClicks(page.details.guideline, "Mostly red")
    page.tree.setFocus()
    assert labels.attributes.definition[0] == "Mostly red"

    for name in ("crimson", "round"):
        user.push("Rename", dialog)
        user.enter(name)
        user.qtbot.wait(30)
    assert "exists already" in dialog.problem.text()
    assert answers(user.project) == {("discs/00.png", "crimson"): 1}

    user.push("Move down", dialog)
    page.adder.setFocus()
    user.enter("small, flat")
    names = [field.name for field in labels.fields]
    assert names == ["category", "round", "crimson", "<b>big</b>", "small", "flat"]
    page.tree.show_topic(Topic(attribute=0))
    user.push("Delete", dialog)
    assert not answers(user.project)
    page.tree.setFocus()
    user.press("Ctrl+Z")
    assert answers(user.project) == {("discs/00.png", "crimson"): 1}
    assert page.tree.topLevelItemCount() == 7


def test_options_are_added_merged_and_split_in_mid_work(labelling):
    user = labelling
    labels = user.workspace.document.labels
    user.press("Ctrl+N")
    user.enter("colour: red, blue")
    user.press("Return 1 D 2 D 2")
    dialog = open_dialog(user)
    page = dialog.fields
    page.option_adder.setFocus()
    user.enter("navy")
    assert "navy" in user.notices and page.tree.node.name == "navy"

    page.tree.show_topic(Topic.of(labels.fields.find("colour"), 1))
    user.on_dialog(MergeForm, lambda form: form.into.setCurrentText("navy"))
    user.push("Merge…", dialog)
    assert chosen(user.project, "colour")[:4] == ["red", "navy", "navy", None]

    user.on_dialog(SplitForm, lambda form: form.name.setText("sky"))
    user.push("Split…", dialog)
    assert not dialog.isVisible() and user.selection.shown_items.tolist() == [1, 2]
    user.activate(user.window)
    user.selection.reveal(2)
    user.press("3")
    assert chosen(user.project, "colour")[:3] == ["red", "navy", "sky"]


def test_a_field_is_limited_to_a_category(labelling):
    user = labelling
    dialog = open_dialog(user)

    def tick_squares(form):
        form.boxes[CATEGORY_FIELD][1].setCheckState(0, Qt.CheckState.Checked)

    user.on_dialog(ConditionsForm, tick_squares)
    user.push("Only for…", dialog)
    cells = user.workspace.estimates.field_cells(np.arange(20), np.array([0]))
    assert cells.askable[:, 0].tolist() == [False] * 10 + [True] * 10


def test_tags_are_added_renamed_and_defined(labelling):
    user = labelling
    tags = user.workspace.document.labels.tags
    dialog = open_dialog(user)
    dialog.tabs.setCurrentWidget(dialog.tags)
    dialog.tags.adder.setFocus()
    user.enter("grass, sand")
    user.push("Rename", dialog)
    user.enter("beach")
    user.wait(lambda: tags.name[1] == "beach")
    user.push("Move up", dialog)
    dialog.tags.definition.setFocus()
    user.enter("By the sea")
    assert tags.live().tolist() == [1, 0] and tags.definition.tolist() == ["", "By the sea"]


def test_tags_are_merged_by_the_button_and_by_renaming(labelling):
    user = labelling
    for image, name in enumerate(["sea", "ocean", "water"]):
        user.workspace.document.do(operations.tag, np.array([image]), [name])
    dialog = open_dialog(user)
    dialog.tabs.setCurrentWidget(dialog.tags)
    dialog.tags.show_term(1)
    user.on_dialog(MergeForm, lambda form: form.into.setCurrentText("water"))
    user.push("Merge…", dialog.tags)
    user.activate(dialog)
    user.push("Rename", dialog.tags)
    user.enter("Sea")
    user.wait(lambda: dialog.tags.names.count() == 1)
    assert [name for _, name in answers(user.project, TAGS)] == ["sea"] * 3


def test_pick_another_sense_for_a_category(labelling):
    user = labelling
    page = open_dialog(user).fields
    senses = page.details.senses
    page.tree.show_topic(Topic(category=0))
    user.wait(lambda: senses.choices.count() > 1)
    first = senses.meaning.text()
    senses.choices.setFocus()
    user.press("Down")
    assert user.workspace.document.labels.categories.sense[0] == senses.choices.itemData(1)
    assert senses.meaning.text() != first
    page.option_adder.setFocus()
    user.enter("xqzw")
    user.wait(lambda: "no WordNet sense" in senses.meaning.text())
