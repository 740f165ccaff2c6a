"""The choice of encoder and models."""

from dataclasses import replace
from typing import get_args

import numpy as np
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QWidget,
)

from annotator.labels.labels import Labels
from annotator.labels.settings import (
    CLASSIC,
    DEFAULT_CLASSIFIER,
    EXACT_ENCODER,
    QUICK_ENCODER,
    TEXT_ENCODER,
    Method,
    Settings,
    Tagger,
    encoder_name,
)
from annotator.labels.splits import ALL_SPLITS, learnt_splits
from annotator.project.objects import torch_note
from annotator.project.summaries import METHOD_NAMES
from annotator.ui.widgets.basic import button, choice, described, line_edit, row
from annotator.ui.widgets.forms import Form, FormRows, Splits

# With crops a second on two older cores, and on two with bfloat16.
ENCODERS = {
    QUICK_ENCODER: ("Fast (DINOv2 small): 88 MB", 10, 40),
    EXACT_ENCODER: ("The same at full precision, for graphics cards", 5, 30),
    TEXT_ENCODER: ("Accurate (SigLIP 2), which also reads names: 1.5 GB", 1.5, 6),
    CLASSIC: ("Classic features, least accurate: no download", 7, 15),
}


def _duration(least: float, most: float) -> str:
    """A range of seconds in round words."""
    if most < 90:
        return "about a minute"
    unit, name = (60, "minutes") if most < 3 * 3600 else (3600, "hours")
    return f"{max(1, round(least / unit)):,} to {round(most / unit):,} {name}"


class ModelsForm(Form):
    """Asks which encoder and models the project uses."""

    def __init__(self, parent: QWidget, settings: Settings, labels: Labels) -> None:
        own_vectors = bool(labels.vectors)
        self._settings = settings
        learnt = learnt_splits(labels, settings.learn_from) or tuple(labels.splits())
        self.splits = Splits(labels.splits(), learnt)
        self._shown_splits = self.splits.chosen()
        encoders = {"": "Your own vectors"} if own_vectors else {}
        boxes = np.count_nonzero(~np.isnan(labels.items.x[labels.items.live()]))
        crops = len(labels.images.live()) + int(boxes)
        for name, (title, slow, quick) in ENCODERS.items():
            key = "" if name == settings.usual_encoder and not own_vectors else name
            encoders[key] = f"{title}, {_duration(crops / quick, crops / slow)}"
        encoders.setdefault(settings.encoder, settings.encoder)
        self.encoder = choice("What describes the pictures", encoders, settings.encoder)
        methods = {name: METHOD_NAMES[name] for name in get_args(Method)}
        self.method = choice("The model for fields", methods, settings.method)
        sources = {
            "auto": "Automatic",
            "categories": "The categories",
            "pooling": "What an ImageNet classifier sees",
            "propagation": "The same, matched to the category names",
        }
        self.auxiliary = choice(
            "What else the model is told of each item", sources, settings.auxiliary
        )
        self.classifier = line_edit(
            f"{DEFAULT_CLASSIFIER} (47 MB), when needed", "A timm model's name or folder"
        )
        self.classifier.setText(settings.classifier)
        taggers = {name: METHOD_NAMES[name] for name in get_args(Tagger)}
        self.tagger = choice("The model for tags", taggers, settings.tagger)
        words = {"embeddings": "The encoder", "classic": "Classic features"}
        self.vocabulary = choice("What describes the regions, for tags", words, settings.vocabulary)
        browse = button("Folder…", "Use a model saved in a local folder", self._browse)
        self.tuned = described(QCheckBox("Use the tuned encoder"), "Use the tuned encoder")
        self.tuned.setChecked(settings.use_tuning)
        self.encoder.currentIndexChanged.connect(
            lambda: self.tuned.setChecked(
                settings.use_tuning and self.encoder.currentData() == settings.encoder
            )
        )
        fields: FormRows = {"Encoder": row((self.encoder, 1), browse)}
        if settings.tuning:
            fields["Tuning"] = self.tuned
        fields |= {
            "Fields": self.method,
            "Helped by": self.auxiliary,
            "ImageNet classifier": self.classifier,
            "Tags": self.tagger,
            "Regions described by": self.vocabulary,
        }
        if self.splits.boxes:
            fields["Learn from"] = self.splits
        super().__init__(
            parent,
            "Models",
            "Apply",
            fields,
            "Times are for two processor cores. Estimates are made again; answers never change. "
            + (torch_note() and f"For the Accurate encoder, or a classifier: {torch_note()}"),
        )

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A model's folder"):
            self.encoder.addItem(folder, encoder_name(folder))
            self.encoder.setCurrentIndex(self.encoder.count() - 1)

    def settings(self) -> Settings:
        names = ("encoder", "method", "auxiliary", "tagger", "vocabulary")
        chosen = {name: getattr(self, name).currentData() for name in names}
        splits = self.splits.chosen()
        if splits == self._shown_splits:
            splits = self._settings.learn_from
        elif len(splits) == len(self.splits.boxes):
            splits = ALL_SPLITS
        return replace(
            self._settings,
            classifier=encoder_name(self.classifier.text().strip()),
            learn_from=splits,
            use_tuning=self.tuned.isChecked() or not self._settings.tuning,
            **chosen,
        )
