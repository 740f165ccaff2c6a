"""The choices for an export."""

from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from annotator.common.wording import first_few
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.views.filtering.filter import Filter
from annotator.project import ExportOptions
from annotator.project.file_kinds import EXPORT_CHOICES, ExportChoice, first_rows, usual_format
from annotator.project.quality import Quality, proven_so_far
from annotator.project.workers.background import REGIONS_STAGE
from annotator.ui.state import Document, LiveEstimates, Processes, Selection
from annotator.ui.widgets.basic import SheetChoice, choice, described, fill_table, label, text_table
from annotator.ui.widgets.forms import Form, FormRows, Splits

VALUES = {
    "completed": "Your answers, and the model's guesses for the rest",
    "probabilities": "The same, with how sure each guess is",
    "answers": "Your answers only",
    "unconfirmed": "Your answers only, without guesses that you confirmed",
}


class ExportForm(Form):
    """Asks what to export, and in which format."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        estimates: LiveEstimates,
        processes: Processes,
        selection: Selection,
        quality: Quality,
    ) -> None:
        self._selection = selection
        self._labels = document.labels
        self._estimates = {
            what: quality.with_proven(document.labels, what, estimates[what]) for what in SheetKind
        }
        self.what = SheetChoice("What to export", ("Each item's fields", "Each image's tags"))
        labels = document.labels
        self.what.setCurrentIndex(int(not len(labels.fields) and len(labels.tags.live()) > 0))
        self.values = choice("What the cells hold", VALUES)
        self.format = described(QComboBox(), "File format")
        self._list_formats(usual_format(document.labels))
        self.confidence = described(
            QSpinBox(minimum=50, maximum=99, suffix=" % sure"),
            "Estimates that are less sure are left empty",
        )
        self.confidence.setSpecialValueText("All of them")
        self.by_field = described(
            QCheckBox("One for each field, with the option's name"),
            "Otherwise each option is a yes/no attribute, such as colour=red",
        )
        self.by_field.setChecked(True)
        self.sources = described(
            QCheckBox("Say which values are guesses"), "Adds a field “estimated”"
        )
        self.sources.setChecked(True)
        self.fill = described(
            QCheckBox("Guess anyway where nothing is learnt"),
            "Otherwise such cells stay empty, as do those of pictures that are not analysed",
        )
        shown = f"Only the {len(selection.shown_items):,} items that pass the filter"
        self.filtered = described(QCheckBox(shown), "Otherwise the whole project")
        self.filtered.setEnabled(selection.filter != Filter())
        fields: FormRows = {
            "What": self.what,
            "Format": self.format,
            "Contents": self.values,
            "Guesses to keep": self.confidence,
            "Empty cells": self.fill,
            "Marks": self.sources,
            "Columns": self.by_field,
            "Rows": self.filtered,
        }
        self.bare = Splits(document.labels.splits())
        if self.bare.boxes:
            fields["Answers only for"] = self.bare
        notes = [proven_so_far(quality), "Excluded items are left out."]
        unlearnt = (own for own in quality.of_sheet(ATTRIBUTES) if not own.is_exported)
        if names := [own.name for own in unlearnt if own.doubts.askable]:
            notes.append(f"Not learnt yet, so left empty where open: {first_few(names, 8)}.")
        if processes.progress.stage not in ("", REGIONS_STAGE):
            notes.append("Analysis is still running. Pictures that it has not reached stay empty.")
        super().__init__(parent, "Export", "Export…", fields, " ".join(notes).strip())
        self.preview = text_table([["item"]])
        self.preview.setTabKeyNavigation(False)
        self.preview.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.page.insertWidget(
            1, label("The first rows. A guess has a “?” here, but not in the file.")
        )
        self.page.insertWidget(2, self.preview, 1)
        self.setMinimumWidth(640)
        self.form.setRowVisible(self.filtered, self.filtered.isEnabled())
        for box in (self.what, self.format, self.values):
            box.currentIndexChanged.connect(self._enable)
        for tick in (self.fill, self.filtered, *self.bare.boxes.values()):
            tick.toggled.connect(self._show_first_rows)
        self.confidence.valueChanged.connect(self._show_first_rows)
        self._enable()

    def _list_formats(self, usual: str) -> None:
        """List the formats in groups, and choose the `usual` one, if any."""
        for _, alike in groupby(EXPORT_CHOICES, lambda kind: kind.writer.holds_fields):
            if self.format.count():
                self.format.insertSeparator(self.format.count())
            for kind in alike:
                self.format.addItem(kind.caption, EXPORT_CHOICES.index(kind))
        self.format.setMaxVisibleItems(self.format.count())
        if usual:
            place = [kind.format for kind in EXPORT_CHOICES].index(usual)
            self.format.setCurrentIndex(self.format.findData(place))

    def _enable(self) -> None:
        values = self.values.currentData()
        holds = self.kind.writer.holds_fields
        self.what.setEnabled(self.kind.writer.sheets in ("either", "both"))
        self.fill.setEnabled(values == "completed")
        self.sources.setEnabled(values in ("completed", "probabilities"))
        self.confidence.setEnabled(values in ("completed", "probabilities"))
        fits = holds == "confidences" or (holds == "values" and values != "probabilities")
        self.by_field.setEnabled(fits and self.what.chosen.has_items)
        self._show_first_rows()

    def _show_first_rows(self) -> None:
        header, *rows = first_rows(self._labels, self._estimates, self.options(), self.kind.writer)
        self.preview.setColumnCount(len(header))
        self.preview.setHorizontalHeaderLabels(header)
        fill_table(self.preview, rows)

    @property
    def kind(self) -> ExportChoice:
        return EXPORT_CHOICES[self.format.currentData()]

    def options(self) -> ExportOptions:
        values = self.values.currentData()
        sure = self.confidence.value()
        return ExportOptions(
            self.what.chosen,
            values.replace("unconfirmed", "answers"),
            self.kind.format,
            confirmed=values != "unconfirmed",
            confidence=sure / 100 if sure > self.confidence.minimum() else 0,
            sources=self.sources.isChecked(),
            fill=self.fill.isChecked(),
            answers_only=self.bare.chosen(),
            fields=self.by_field.isEnabled() and self.by_field.isChecked(),
            only={what: self._selection.shown(what) for what in SheetKind}
            if self.filtered.isChecked()
            else None,
        )
