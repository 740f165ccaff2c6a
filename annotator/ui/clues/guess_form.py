"""Asks which vision-language model is to guess, and says what that will send."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QSpinBox, QWidget

from annotator.common.errors import AnnotatorError
from annotator.project.hints.guessing import SMALL_MODEL, GuesserAddress
from annotator.ui.widgets.basic import choice, described, line_edit
from annotator.ui.widgets.forms import Form, FormRows

ON_SERVER = "server"
GUESSERS = {
    "": "On this computer: SigLIP 2, quick and best on everyday things",
    SMALL_MODEL: "On this computer: SmolVLM, a small language model",
    ON_SERVER: "On a server, such as Ollama, vLLM or llama.cpp",
}
NOTE = (
    "The model reads your fields and guidelines, and looks at each item. What it says are hints, "
    "never answers: your answers show how far they can be trusted."
)
KEY_NOTE = " A server's key is read from the environment variable OPENAI_API_KEY."


class GuessForm(Form):
    """The server is remembered with this person's settings, and never in the project."""

    def __init__(self, parent: QWidget) -> None:
        saved = QSettings()
        self.guesser = choice("Which model", GUESSERS)
        self.server = line_edit("http://localhost:11434/v1", "An OpenAI-compatible address")
        self.model = line_edit("Its name there", "The name of the server's model")
        self.server.setText(str(saved.value("guess/server", "")))
        self.model.setText(str(saved.value("guess/model", "")))
        self.count = described(
            QSpinBox(maximum=10_000_000, singleStep=100), "How many items, the most useful first"
        )
        self.count.setSpecialValueText("All")
        fields: FormRows = {
            "Model": self.guesser,
            "Server": self.server,
            "Model's name": self.model,
            "Items": self.count,
        }
        super().__init__(parent, "Ask a model to guess", "Guess…", fields, NOTE)
        self.guesser.currentIndexChanged.connect(self._show_rows)
        self._show_rows()

    def address(self) -> GuesserAddress:
        """Raises an error that says what is wrong with a server's."""
        if self.guesser.currentData() != ON_SERVER:
            return GuesserAddress.of(None, self.guesser.currentData())
        server = self.server.text().strip() or self.server.placeholderText()
        address = GuesserAddress.of(server, self.model.text().strip())
        saved = QSettings()
        saved.setValue("guess/server", address.server)
        saved.setValue("guess/model", address.model)
        return address

    def accept(self) -> None:
        try:
            self.address()
        except AnnotatorError as error:
            self.note.setText(str(error))
        else:
            super().accept()

    def _show_rows(self) -> None:
        is_on_server = self.guesser.currentData() == ON_SERVER
        for box in (self.server, self.model):
            self.form.setRowVisible(box, is_on_server)
        self.note.setText(NOTE + KEY_NOTE * is_on_server)
