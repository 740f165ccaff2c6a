"""Asks which kinds of object to find."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QWidget

from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.project.objects import ObjectSearch, ProjectObjects, download_note
from annotator.ui.widgets.basic import described, line_edit, typed_names
from annotator.ui.widgets.forms import Form

PACE = "It takes a second or two for each new picture. You can review while it runs."


class FindForm(Form):
    def __init__(self, parent: QWidget, objects: ProjectObjects) -> None:
        settings = objects.settings
        self.kinds = line_edit("Your categories", "Names with commas between, such as “car, dog”")
        self.everything = described(
            QCheckBox("Also all 80 everyday kinds"), "People, vehicles, animals, furniture and more"
        )
        self.detector = described(
            QCheckBox("Use the detector for the kinds that it knows"),
            "Switch it off for unusual pictures, to find every kind from your examples",
        )
        fields: dict[str, QWidget] = {"Find": self.kinds, "": self.everything, " ": self.detector}
        super().__init__(parent, "Find objects", "Find", {**fields}, "")
        self._objects = objects
        self.search: ObjectSearch | None = None
        self.kinds.setText(", ".join(settings.kinds))
        self.everything.setChecked(settings.everything)
        self.detector.setChecked(settings.use_detector)
        self.note.setMinimumHeight(6 * self.fontMetrics().lineSpacing())
        for signal in (self.kinds.textChanged, self.everything.toggled, self.detector.toggled):
            signal.connect(self._plan)
        self._plan()
        if self.search:
            self.everything.setChecked(self.search.settings.everything)

    def _plan(self) -> None:
        settings = replace(
            self._objects.settings,
            kinds=tuple(typed_names(self.kinds.text())),
            everything=self.everything.isChecked(),
            use_detector=self.detector.isChecked(),
        )
        self.form.setRowVisible(self.everything, settings.use_detector and not settings.kinds)
        try:
            self.search = self._objects.search(settings)
            self.note.setText(_explained(self.search))
        except AnnotatorError as error:
            self.search = None
            self.note.setText(str(error))
        self.verb.setEnabled(self.search is not None)


def _explained(search: ObjectSearch) -> str:
    asked = [kind for kind in search.kinds if kind.is_asked_for]
    detected = [kind.name for kind in asked if kind.detected_as is not None]
    if others := len(search.kinds) - len(asked):
        detected.insert(0, counted(others, "everyday kind"))
    learnt = [kind.name for kind in asked if kind.detected_as is None]
    lines = [
        f"By the detector: {first_few(detected)}." if detected else "",
        f"From your examples: {first_few(learnt)}." if learnt else "",
        *search.warnings,
        download_note(search.networks),
        PACE,
    ]
    return "\n".join(filter(None, lines))
