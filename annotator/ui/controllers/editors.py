"""Opens the dialogs that change a project's vocabulary, rules and models."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QWidget

from annotator.labels.settings import reads_text
from annotator.ui.dialogs.models_form import ModelsForm
from annotator.ui.dialogs.rules_dialog import RulesDialog
from annotator.ui.dialogs.vocabulary_dialog import VocabularyDialog
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.docks import bring_forward


class Editors:
    """Opens the vocabulary, rules and models dialogs."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        self._parent = parent
        self._workspace = workspace
        self.vocabulary: VocabularyDialog | None = None
        self.rules: RulesDialog | None = None
        self.shared_actions: list[QAction] = []
        """The window's actions that work in the dialogs too."""
        workspace.failed.connect(self._complain)

    def edit_vocabulary(self) -> None:
        if not self.vocabulary:
            self.vocabulary = VocabularyDialog(self._workspace, self._parent)
            self.vocabulary.addActions(self.shared_actions)
        self.vocabulary.define(self._workspace.selection.attributes.current)

    def edit_rules(self) -> None:
        if not self.rules:
            self.rules = RulesDialog(self._workspace, self._parent)
            self.rules.addActions(self.shared_actions)
        self.rules.show()
        self.rules.activateWindow()

    def choose_models(self) -> None:
        project = self._workspace.project
        form = ModelsForm(self._parent, project.settings, project.labels)
        if form.exec() and form.settings() != project.settings:
            self._workspace.set_settings(form.settings())

    def go_to_search(self, box: QWidget) -> None:
        """Focus the search box or, if the encoder cannot search by text, offer one that can."""
        if reads_text(self._workspace.project.settings.encoder):
            bring_forward(box)
        else:
            offer = "Models…", self.choose_models
            self._workspace.notices.warn("Search by text needs the SigLIP encoder.", offer)

    def close(self) -> None:
        for dialog in self._dialogs():
            dialog.reject()

    def _dialogs(self) -> list[QDialog]:
        return [dialog for dialog in (self.vocabulary, self.rules) if dialog]

    def _complain(self, text: str) -> None:
        # A dialog that is in use says it itself.
        if not any(dialog.isActiveWindow() for dialog in self._dialogs()):
            self._workspace.notices.warn(text)
