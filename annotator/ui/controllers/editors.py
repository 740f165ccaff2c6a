"""Opens the dialogs that change a project's vocabulary, rules and models."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QWidget

from annotator.labels.fields.field import CATEGORY_FIELD, Field
from annotator.labels.settings import CLASSIC, reads_text
from annotator.labels.tables import NONE
from annotator.project.objects import torch_note
from annotator.ui.controllers.navigation import Navigation
from annotator.ui.controllers.views import Views
from annotator.ui.dialogs.levels_form import LevelsForm
from annotator.ui.dialogs.models_form import ModelsForm
from annotator.ui.dialogs.rules_dialog import RulesDialog
from annotator.ui.dialogs.vocabulary_dialog import VocabularyDialog
from annotator.ui.state import Document, LiveEstimates, Notices, Pictures, Processes, Selection
from annotator.ui.state.jobs.tuner import Tuner
from annotator.ui.widgets.docks import bring_forward
from annotator.ui.widgets.forms import Form

TUNING_NOTE = (
    "The encoder learns from your answers so far, which helps most with fine detail in unusual "
    "pictures. Each field uses the result only if held-out answers show that it helps.\n\n"
    "You can go on labelling. On two cores it takes a few minutes for 100 items, and up to 20 for "
    "many. An older processor, or the Accurate encoder, takes longer."
)


@dataclass(eq=False)
class Editors:
    """Opens the vocabulary, rules and models dialogs."""

    parent: QWidget
    document: Document
    estimates: LiveEstimates
    processes: Processes
    selection: Selection
    pictures: Pictures
    notices: Notices
    views: Views
    navigation: Navigation

    def __post_init__(self) -> None:
        self._known_options = self._options()
        self._item_count = len(self.document.labels.items)
        self.vocabulary: VocabularyDialog | None = None
        self.rules: RulesDialog | None = None
        self.shared_actions: list[QAction] = []
        """The window's actions that work in the dialogs too."""
        self.notices.failed.connect(self._complain)
        self.processes.lacks_network.connect(self._offer_classic)
        self.document.reshaped.connect(self._offer_to_look)

    def edit_vocabulary(self) -> None:
        if not self.vocabulary:
            self.vocabulary = VocabularyDialog(
                self.document,
                self.estimates,
                self.selection,
                self.pictures,
                self.notices,
                self.parent,
            )
            self.vocabulary.addActions(self.shared_actions)
            self.vocabulary.fields.look_for.connect(self._look_for)
            self.vocabulary.fields.split_begun.connect(self._sort_out_split)
        self.vocabulary.define(self.selection.field)

    def edit_rules(self) -> None:
        if not self.rules:
            self.rules = RulesDialog(self.document, self.notices, self.parent)
            self.rules.addActions(self.shared_actions)
        self.rules.show()
        self.rules.activateWindow()

    def choose_models(self) -> None:
        project = self.document.project
        form = ModelsForm(self.parent, project.settings, project.labels)
        if form.exec() and form.settings() != project.settings:
            self.processes.set_settings(form.settings())

    def choose_levels(self) -> None:
        project = self.document.project
        if not project.settings.levels.measured or self.selection.image == NONE:
            self.notices.announce("This is for pictures with more than 8 bits, or further bands.")
            return
        form = LevelsForm(self.parent, project.picture_file(self.selection.image))
        if form.exec() and form.levels() != project.settings.levels:
            project.set_levels(form.levels())
            self.pictures.forget()
            self.processes.start_over()

    def tune(self, tuner: Tuner) -> None:
        """Offer to tune the encoder or, while that is under way, to stop."""
        if tuner.progress:
            note = "The encoder is being tuned. Stopping leaves the model as it was."
            form = Form(self.parent, "Tune the encoder", "Stop tuning", {}, note)
            form.cancel.setText("Keep tuning")
            if form.exec():
                tuner.cancel()
        elif (
            tuner.can_start()
            and Form(
                self.parent, "Tune the encoder", "Tune", {}, f"{TUNING_NOTE} {torch_note()}"
            ).exec()
        ):
            tuner.start()

    def go_to_search(self, box: QWidget) -> None:
        """Focus the search box or, if the encoder cannot search by text, offer one that can."""
        if reads_text(self.document.project.settings.encoder):
            bring_forward(box)
        else:
            offer = "Models…", self.choose_models
            self.notices.warn("Search by text needs the Accurate encoder.", offer)

    def close(self) -> None:
        for dialog in self._dialogs():
            dialog.reject()

    def _look_for(self, field: Field, option: int) -> None:
        self.close()
        self.views.look_for(field, option)

    def _sort_out_split(self) -> None:
        self.close()
        self.navigation.show_picked()

    def _options(self) -> dict[int, set[int]]:
        return {
            field.key: set(field.terms.tolist()) for field in self.document.labels.fields.choices
        }

    def _offer_to_look(self) -> None:
        """When a field gains one option, offer to look for it among the items already estimated."""
        before = self._known_options
        self._known_options = self._options()
        # A category that came with an object's shape says nothing of the other items.
        is_drawn = self._item_count != len(self.document.labels.items)
        self._item_count = len(self.document.labels.items)
        for key, terms in self._known_options.items():
            if key == CATEGORY_FIELD and (is_drawn or not self._lacks_categories()):
                continue
            if len(new := terms - before.get(key, terms)) == 1:
                field = self.document.labels.fields[key]
                name = field.options[field.values_of(np.array(new.pop()))]
                offer = "Look for it", partial(self._look_for_named, key, name)
                self.notices.suggest(f"Open items may be “{name}” too.", offer)

    def _lacks_categories(self) -> bool:
        items = self.document.labels.items
        return NONE in items.category[items.included()]

    def _look_for_named(self, key: int, name: str) -> None:
        field = self.document.labels.fields.get(key)
        if field and (option := field.find(name)) is not None:
            self._look_for(field, option)

    def _dialogs(self) -> list[QDialog]:
        return [dialog for dialog in (self.vocabulary, self.rules) if dialog]

    def _offer_classic(self, reason: str) -> None:
        def use_classic() -> None:
            self.processes.set_settings(replace(self.document.project.settings, encoder=CLASSIC))

        advice = (
            "Reopen the project to try again. The classic features need no download, but are less "
            "accurate."
        )
        self.notices.warn(f"{reason}\n{advice}", ("Use classic features", use_classic))

    def _complain(self, text: str) -> None:
        # A dialog that is in use says it itself.
        if not any(dialog.isActiveWindow() for dialog in self._dialogs()):
            self.notices.warn(text)
