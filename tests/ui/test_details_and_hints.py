"""Details beside the picture, hints from a file, and hints from a mock server."""

from PySide6.QtCore import Qt

from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES
from annotator.ui.clues import guess_runner
from annotator.ui.clues.clues_dialog import CluesDialog
from annotator.ui.clues.guess_form import GuessForm
from annotator.ui.dialogs.files.import_form import ImportForm
from annotator.ui.dialogs.why import WhyDialog
from tests.clues.mock_server import serving
from tests.helpers import answers, field_cells


def guessed_colours(user):
    user.settle()
    estimates = user.workspace.estimates[ATTRIBUTES]
    return list(field_cells(user.project, "colour", estimates=estimates).completed[:, 0])


def import_table(user, path, header, values, hints=False):
    lines = [
        f"{id},{value}" for id, value in zip(user.project.labels.items.id, values, strict=True)
    ]
    path.write_text("\n".join([f"id,{header}", *lines]))
    user.on_dialog(ImportForm, lambda _: None)
    user.parts.importing.import_path(path, hints)


def test_a_detail_is_shown_as_text_learnt_from_sorted_by_and_switched_off(labelling, tmp_path):
    user = labelling
    user.workspace.document.do(apply_schema, typed_schema("colour: red, blue"))
    titles = [f"<i>{99 - n}</i> {'blue' if n % 2 else 'red'} thing for you" for n in range(20)]
    import_table(user, tmp_path / "titles.csv", "title", titles)
    assert "the detail “title”" in user.notices
    assert user.parts.item_panel.details.text() == f"title: {titles[0]}"
    assert guessed_colours(user) == [0, 1] * 10
    user.press("Ctrl+D")
    dialog = user.window.findChild(CluesDialog)
    dialog.details.item(0, 0).setCheckState(Qt.CheckState.Unchecked)
    user.push("Sort the items by it", dialog)
    assert list(user.selection.shown_items) == list(range(20))[::-1]
    assert len(set(guessed_colours(user))) == 1


def test_hints_come_from_a_file_and_a_server_and_can_be_removed(labelling, tmp_path, monkeypatch):
    user = labelling
    user.workspace.document.do(apply_schema, typed_schema("colour: red, blue"))
    import_table(user, tmp_path / "old.csv", "colour", ["blue"] * 20, hints=True)
    assert guessed_colours(user) == [1] * 20 and not answers(user.project)
    user.press("Ctrl+D")
    dialog = user.window.findChild(CluesDialog)
    user.wait(dialog.sources.rowCount)
    user.push("Remove the source", dialog)
    user.wait(lambda: not dialog.sources.rowCount())
    dialog.reject()

    with serving() as mock:
        asked = []

        def agree(_, text, verb):
            asked.append((text, verb, len(mock.requests)))
            return True

        def fill_in(form):
            form.guesser.setCurrentIndex(2)
            form.server.setText(mock.url)
            form.model.setText("eye")

        monkeypatch.setattr(guess_runner, "agree", agree)
        user.on_dialog(GuessForm, fill_in)
        user.press("Shift+G")
        user.wait(lambda: "hints from eye for 20 pictures" in user.notices)
        assert asked[0][0].startswith("20 pictures will go") and asked[0][1:] == ("Send", 0)
        assert guessed_colours(user) == [0, 1] * 10
        user.open(user.project.path)
        user.settle()
        assert len(mock.requests) == 20
    user.selection.pick_field(user.project.labels.fields.find("colour"))
    user.press("H")
    assert "eye hints at “red”" in user.window.findChild(WhyDialog).summary.text()
