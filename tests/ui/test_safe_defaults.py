"""The window's ways out of the refusals that keep a table right."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from annotator.common.tasks import Cancelled
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, YES
from annotator.labels.settings import CLASSIC
from annotator.learn.quality import texts
from annotator.project import ExportOptions, OpenProject
from annotator.ui.dialogs.files.import_form import ImportForm
from tests.helpers import answers, load


def reply(user, verb):
    """Presses a button of the next question, and returns a list that gets its text."""
    asked = []

    def look():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            user.push(verb, box)
        else:
            QTimer.singleShot(20, look)

    look()
    return asked


def test_an_import_asks_for_its_encoding_and_about_unknown_options(labelling, tmp_path):
    user = labelling
    (tmp_path / "s.yaml").write_text("fields: {colour: [red, blue]}")
    user.on_dialog(ImportForm, lambda form: None)
    user.parts.importing.import_path(tmp_path / "s.yaml")
    (tmp_path / "t.csv").write_bytes("id,colour\ndiscs/00.png,красный\n".encode("cp1251"))

    def choose_what_reads_right(form):
        assert not form.verb.isEnabled()
        texts = map(form.encoding.itemText, range(form.encoding.count()))
        form.encoding.setCurrentIndex(next(n for n, text in enumerate(texts) if "красный" in text))

    user.on_dialog(ImportForm, choose_what_reads_right)
    asked = reply(user, "Add them")
    user.parts.importing.import_path(tmp_path / "t.csv")
    assert "“красный”" in asked[0]
    assert answers(user.project)["discs/00.png", "colour=красный"] == 1


def test_an_export_asks_before_it_replaces_somebodys_work(labelling, tmp_path):
    user = labelling
    out = tmp_path / "out.csv"
    out.write_text("my notes")
    options = ExportOptions(values="answers")
    reply(user, "Cancel")
    with pytest.raises(Cancelled):
        user.parts.exporting.export_to(out, options)
    assert out.read_text() == "my notes"
    reply(user, "Replace it")
    for _ in range(2):
        user.parts.exporting.export_to(out, options)
    assert out.read_text().startswith("id,image")


def test_the_export_dialog_starts_on_tags_in_a_project_without_fields(user, tmp_path):
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        load(project, "image,tags\na.jpg,sky\n")
    user.open(project.path)
    form = user.export_form()
    assert form.options().what is TAGS and form.options().sources and not form.options().fill


def test_without_its_encoder_the_window_stops_and_offers_the_classic_features(labelling, tmp_path):
    user = labelling
    user.workspace.processes.set_settings(
        replace(user.project.settings, encoder=str(tmp_path / "gone"))
    )
    user.wait(lambda: "gone could not be loaded" in user.notices)
    user.settle()
    assert len(user.workspace.estimates["attributes"].featureless) == 20
    user.push("Use classic features")
    user.wait(lambda: not len(user.workspace.estimates["attributes"].featureless))
    assert user.project.settings.encoder == CLASSIC


def test_a_caution_goes_once_its_cause_is_mended(labelling, monkeypatch):
    monkeypatch.setattr(texts, "YESES_WITHOUT_NOES", 5)
    user = labelling
    red = np.array([0])
    user.workspace.document.do(operations.answer, ATTRIBUTES, np.arange(0, 20, 2), red, YES)
    user.wait(lambda: "“red” has yeses but no noes" in user.notices)
    user.workspace.document.do(operations.answer, ATTRIBUTES, np.arange(1, 18, 2), red, NO)
    user.wait(lambda: "“red”" not in user.notices)
