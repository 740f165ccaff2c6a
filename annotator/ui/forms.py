"""The dialogs that ask for a few choices: import, export and models."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLayout, QWidget

from annotator.labels.settings import (
    CLASSIC,
    DEFAULT_CLASSIFIER,
    DEFAULT_ENCODER,
    TEXT_ENCODER,
    Settings,
    encoder_name,
)
from annotator.project import ImportOptions
from annotator.ui.widgets import button, choice, column, label, line_edit, row


class Form(QDialog):
    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        verb: str,
        fields: dict[str, QWidget | QLayout],
        note: str,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        form, self.note = QFormLayout(), label(note)
        for name, field in fields.items():
            form.addRow(name, field)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.note, None, buttons, margin=12))
        self.setMinimumWidth(500)


class ImportForm(Form):
    def __init__(self, parent: QWidget | None, table: Path) -> None:
        self.images = line_edit("Folder of the images")
        # Tables often stand beside a folder of their images.
        beside = table.parent / "images"
        self.images.setText(str(beside if beside.is_dir() else table.parent))
        self.absent = choice(
            "What unsaid cells mean", {"open": "Open: nobody has looked", "no": "No"}
        )
        columns = {"": "Attributes, unless all are tags already", "tags": "Tags"}
        self.what = choice("What the columns of 1 and 0 are", columns)
        browse = button("Browse…", "Choose the folder", self._browse)
        fields: dict[str, QWidget | QLayout] = {
            "Images are in": row((self.images, 1), browse),
            "Empty cells and unlisted tags are": self.absent,
            "Columns of 1 and 0 are": self.what,
        }
        super().__init__(
            parent, f"Import {table.name}", "Import", fields, "Undo takes a whole import back."
        )

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "Folder of the images", self.images.text()
        ):
            self.images.setText(folder)

    def options(self) -> ImportOptions:
        return ImportOptions(
            images=Path(self.images.text()).expanduser() if self.images.text() else None,
            absent_is_no=self.absent.currentData() == "no",
            what=self.what.currentData() or None,
        )


class ExportForm(Form):
    def __init__(self, parent: QWidget) -> None:
        self.what = choice(
            "What to export", {"attributes": "Items × attributes", "tags": "Images × tags"}
        )
        values = {
            "completed": "Completed: 1 or 0 in every cell",
            "probabilities": "Probabilities for the open cells",
            "answers": "Answers only: open cells stay empty",
            "unconfirmed": "Answers only, without the confirmed guesses",
        }
        self.values = choice("What the cells hold", values)
        formats = {
            "wide": "CSV, a row per item",
            "long": "CSV, a row per cell, with its source",
            "npz": "NumPy archive",
        }
        self.format = choice("File format", formats)
        fields: dict[str, QWidget | QLayout] = {
            "Matrix": self.what,
            "Values": self.values,
            "Format": self.format,
        }
        super().__init__(
            parent,
            "Export",
            "Export…",
            fields,
            "Excluded items are left out. The filter does not apply.",
        )


class ModelsForm(Form):
    def __init__(self, parent: QWidget, settings: Settings, own_vectors: bool) -> None:
        encoders = {"": "Your own vectors"} if own_vectors else {}
        encoders[DEFAULT_ENCODER if own_vectors else ""] = (
            "DINOv2 small: 88 MB, about 10 pictures/s"
        )
        encoders[TEXT_ENCODER] = "SigLIP, also reads names and searches: 813 MB, about 4 pictures/s"
        encoders[CLASSIC] = "Classic features, less accurate: no download, about 15 pictures/s"
        encoders.setdefault(settings.encoder, settings.encoder)
        self.encoder = choice("What describes the pictures", encoders, settings.encoder)
        methods = {
            "auto": "Automatic blend",
            "transductive": "Transductive (Liang et al.)",
            "concat": "Concat: logistic on features and categories",
            "br": "BR: logistic on features alone",
        }
        self.method = choice("The model for attributes", methods, settings.method)
        sources = {
            "auto": "Automatic: categories, or ImageNet without them",
            "categories": "Categories",
            "pooling": "Semantic pooling of ImageNet classes",
            "propagation": "Semantic propagation to the category names",
        }
        self.auxiliary = choice("The source of auxiliary labels", sources, settings.auxiliary)
        self.classifier = line_edit(
            f"{DEFAULT_CLASSIFIER} (47 MB), when needed", "A timm model's name or folder"
        )
        self.classifier.setText(settings.classifier)
        taggers = {"auto": "Automatic blend", "ssplsa": "SSPLSA (Tian)", "plsa-words": "PLSA-WORDS"}
        self.tagger = choice("The model for tags", taggers, settings.tagger)
        words = {"embeddings": "The encoder's embeddings", "classic": "The 809 classic features"}
        self.vocabulary = choice("What visual words are made of", words, settings.vocabulary)
        browse = button("Folder…", "Use a model saved in a local folder", self._browse)
        fields: dict[str, QWidget | QLayout] = {
            "Encoder": row((self.encoder, 1), browse),
            "Attributes": self.method,
            "Auxiliary labels": self.auxiliary,
            "ImageNet classifier": self.classifier,
            "Tags": self.tagger,
            "Visual words": self.vocabulary,
        }
        super().__init__(
            parent,
            "Models",
            "Apply",
            fields,
            "Speeds are for two processor cores. Estimates are made again; answers never change.",
        )

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A model's folder"):
            self.encoder.addItem(folder, encoder_name(folder))
            self.encoder.setCurrentIndex(self.encoder.count() - 1)

    def settings(self) -> Settings:
        names = ("encoder", "method", "auxiliary", "tagger", "vocabulary")
        chosen = {name: getattr(self, name).currentData() for name in names}
        return Settings(classifier=encoder_name(self.classifier.text().strip()), **chosen)
