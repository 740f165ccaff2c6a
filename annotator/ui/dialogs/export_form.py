"""The choices for an export."""

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from annotator.jobs.messages import REGIONS
from annotator.labels.answers import WHATS
from annotator.labels.filter import Filter
from annotator.project import ExportOptions
from annotator.ui.dialogs.forms import Fields, Form, Splits
from annotator.ui.tally import Totals
from annotator.ui.widgets import choice, described
from annotator.ui.workspace import Workspace

# By format and ending. labelme is a folder.
FORMATS = {
    "wide .csv": "CSV, a row per item",
    "wide .tsv": "TSV, a row per item",
    "wide .xlsx": "Excel, a row per item",
    "wide .parquet": "Parquet, a row per item",
    "long .csv": "CSV, a row per cell, with its source",
    "long .tsv": "TSV, a row per cell",
    "long .xlsx": "Excel, a row per cell",
    "long .parquet": "Parquet, a row per cell",
    "coco .json": "COCO",
    "cvat .xml": "CVAT for images 1.1",
    "labelme ": "labelme or X-AnyLabeling: a folder, with copies of the images",
    "huggingface .jsonl": "metadata.jsonl for Hugging Face",
    "arff .arff": "Mulan ARFF",
    "npz .npz": "NumPy archive",
    "mat .mat": "MATLAB",
}
VALUES = {
    "completed": "Completed: yes or no in every cell",
    "probabilities": "Probabilities for the open cells",
    "answers": "Answers only: open cells stay empty",
    "unconfirmed": "Answers only, without the confirmed guesses",
}


class ExportForm(Form):
    def __init__(self, parent: QWidget, space: Workspace, imported: str, totals: Totals) -> None:
        """`imported` is the format that the project came from, which is offered first."""
        self._selection = selection = space.selection
        self.what = choice(
            "What to export", {"attributes": "Items × attributes", "tags": "Images × tags"}
        )
        self.values = choice("What the cells hold", VALUES)
        usual = next((key for key in FORMATS if key.split()[0] == imported), "")
        self.format = choice("File format", FORMATS, usual)
        self.format.setMaxVisibleItems(len(FORMATS))
        self.confidence = described(
            QSpinBox(minimum=50, maximum=99, suffix=" % sure"),
            "Estimates that are less sure are left empty",
        )
        self.confidence.setSpecialValueText("All of them")
        self.sources = described(
            QCheckBox("Say which values are not answers"), "Adds a field “estimated”"
        )
        shown = f"Only the {len(selection.shown_items):,} items that pass the filter"
        self.filtered = described(QCheckBox(shown), "Otherwise the whole project")
        self.filtered.setEnabled(selection.filter != Filter())
        fields: Fields = {
            "Matrix": self.what,
            "Format": self.format,
            "Values": self.values,
            "Estimates to keep": self.confidence,
            "Sources": self.sources,
            "Filter": self.filtered,
        }
        self.bare = Splits(space.labels.splits())
        if self.bare.boxes:
            fields["Answers only for"] = self.bare
        notes = ["Excluded items are left out."]
        if totals.wrong >= 1:
            notes.append(f"Completed, about {totals.wrong:,.0f} attribute cells would be wrong.")
        if space.progress.stage not in ("", REGIONS):
            notes.append("Analysis is still running, so the estimates will get better.")
        super().__init__(parent, "Export", "Export…", fields, " ".join(notes))
        self.values.currentIndexChanged.connect(lambda index: self.confidence.setEnabled(index < 2))

    @property
    def suffix(self) -> str:
        return self.format.currentData().split(" ")[1]

    def options(self) -> ExportOptions:
        values = self.values.currentData()
        sure = self.confidence.value()
        return ExportOptions(
            self.what.currentData(),
            values.replace("unconfirmed", "answers"),
            self.format.currentData().split()[0],
            confirmed=values != "unconfirmed",
            confidence=sure / 100 if sure > self.confidence.minimum() else 0,
            sources=self.sources.isChecked(),
            answers_only=self.bare.chosen(),
            only={what: self._selection.shown(what) for what in WHATS}
            if self.filtered.isChecked()
            else None,
        )
