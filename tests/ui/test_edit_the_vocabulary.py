from tests.helpers import answers


def test_add_rename_reorder_define_and_delete(labelling):
    user = labelling
    terms = labelling.workspace.labels.attributes
    user.press("Y F2")
    dialog = user.parts.editors.vocabulary
    user.activate(dialog)
    page = dialog.pages["attributes"]
    user.enter("Mostly red")
    assert terms.definition[0] == "Mostly red"

    for name in ("crimson", "round"):
        user.push("Rename", dialog)
        user.enter(name)
        user.qtbot.wait(30)
    assert "exists already" in dialog.problem.text()
    assert answers(user.project) == {("discs/00.png", "crimson"): 1}

    user.push("Move down", dialog)
    page.adder.setFocus()
    user.enter("small, flat")
    assert list(terms.name[user.selection.columns]) == [
        "round",
        "crimson",
        "<b>big</b>",
        "small",
        "flat",
    ]
    page.show_term(0)
    user.push("Delete", dialog)
    assert not answers(user.project)
    page.names.setFocus()
    user.press("Ctrl+Z")
    assert answers(user.project) == {("discs/00.png", "crimson"): 1}
    assert page.names.count() == 5


def test_pick_another_sense_for_a_category(labelling):
    user = labelling
    user.press("F2")
    dialog = user.parts.editors.vocabulary
    dialog.tabs.setCurrentIndex(1)
    page = dialog.pages["categories"]
    user.activate(dialog)
    user.wait(lambda: page.senses.choices.count() > 1)
    first = page.senses.meaning.text()
    page.senses.choices.setFocus()
    user.press("Down")
    assert user.workspace.labels.categories.sense[0] == page.senses.choices.itemData(1)
    assert page.senses.meaning.text() != first
    page.adder.setFocus()
    user.enter("xqzw")
    user.wait(lambda: "no WordNet sense" in page.senses.meaning.text())
