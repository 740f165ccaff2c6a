"""The choice of encoder and models."""

from PySide6.QtWidgets import (
    QFileDialog,
    QWidget,
)

from annotator.labels.labels import Labels
from annotator.labels.settings import (
    CLASSIC,
    DEFAULT_CLASSIFIER,
    DEFAULT_ENCODER,
    TEXT_ENCODER,
    Settings,
    encoder_name,
)
from annotator.ui.widgets.basic import button, choice, line_edit, row
from annotator.ui.widgets.forms import Form, FormRows, Splits


class ModelsForm(Form):
    """Asks which encoder and models the project uses."""

    def __init__(self, parent: QWidget, settings: Settings, labels: Labels) -> None:
        own_vectors = bool(labels.vectors)
        self.splits = Splits(labels.splits(), settings.learn_from)
        encoders = {"": "Your own vectors"} if own_vectors else {}
        encoders[DEFAULT_ENCODER if own_vectors else ""] = "DINOv2 small: 88 MB, 5 to 15 pictures/s"
        encoders[TEXT_ENCODER] = "SigLIP, also reads names and searches: 813 MB, about 2 pictures/s"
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
        fields: FormRows = {
            "Encoder": row((self.encoder, 1), browse),
            "Attributes": self.method,
            "Auxiliary labels": self.auxiliary,
            "ImageNet classifier": self.classifier,
            "Tags": self.tagger,
            "Visual words": self.vocabulary,
        }
        if self.splits.boxes:
            fields["Learn only from"] = self.splits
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
        return Settings(
            classifier=encoder_name(self.classifier.text().strip()),
            learn_from=self.splits.chosen(),
            **chosen,
        )
