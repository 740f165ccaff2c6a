"""The filter's further conditions."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from annotator.labels.labels import Labels
from annotator.labels.tables import NONE, Terms
from annotator.labels.views.batches import batch_names
from annotator.labels.views.filtering.filter import STATES, Filter
from annotator.ui.widgets.basic import choice, described, label, list_entries, narrow, row
from annotator.ui.widgets.forms import Form, FormRows


def _any_of(name: str, none: Any, options: dict[Any, str], current: Any) -> QComboBox:
    box = narrow(described(QComboBox(), name))
    list_entries(box, {none: "Any"} | options, current)
    return box


def _named(terms: Terms) -> dict[int, str]:
    return {term: terms.name[term] for term in terms.live().tolist()}


class FilterForm(Form):
    """Asks which batch, split, category, tag, author or attribute to filter by."""

    def __init__(self, parent: QWidget, labels: Labels, old: Filter) -> None:
        self._old = old
        splits = {name: name or "(none)" for name in labels.splits()}
        self.boxes = {
            "batch": _any_of("Batch", "", {name: name for name in batch_names(labels)}, old.batch),
            "split": _any_of("Split", None, splits, old.split),
            "category": _any_of("Category", NONE, _named(labels.categories), old.category),
            "tag": _any_of("Tag", NONE, _named(labels.tags), old.tag),
            "author": _any_of(
                "Answered by", "", {name: name for name in labels.authors()}, old.author
            ),
            "attribute": _any_of("Attribute", NONE, _named(labels.attributes), old.attribute),
            "state": choice("Its state", STATES, old.state),
        }
        self.low, self.high = (
            described(
                QSpinBox(maximum=100, suffix=" %", value=round(100 * share)), f"{end} probability"
            )
            for end, share in (("Lowest", old.low), ("Highest", old.high))
        )
        fields: FormRows = {box.accessibleName(): box for box in self.boxes.values()}
        fields["Its probability"] = row((self.low, 1), label("to"), (self.high, 1))
        note = "The filter holds for every panel, for the questions and, if you ask, for an export."
        super().__init__(parent, "Filter", "Apply", fields, note)
        self.boxes["attribute"].currentIndexChanged.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for widget in (self.boxes["state"], self.low, self.high):
            widget.setEnabled(self.boxes["attribute"].currentIndex() > 0)

    def filter(self) -> Filter:
        chosen = {name: box.currentData() for name, box in self.boxes.items()}
        low, high = sorted(box.value() / 100 for box in (self.low, self.high))
        return replace(self._old, low=low, high=high, **chosen)
