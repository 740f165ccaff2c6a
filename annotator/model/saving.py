"""Writes what a project has learnt as a model file, or as an ONNX graph."""

from pathlib import Path

from annotator.model.fitting import FittedProject
from annotator.model.graph.export import write_graph
from annotator.store.models.archive import GRAPH_SUFFIX, write_model


def save_fitted(path: Path, fitted: FittedProject) -> list[str]:
    """The path's ending decides the kind of file. Returns warnings."""
    if path.suffix.lower() == GRAPH_SUFFIX:
        write_graph(path, fitted)
        lost = "A graph takes no details, so it is less accurate than a .model file."
        return fitted.warnings + [lost] * bool(fitted.card.details)
    graphs = {what: (own.content, own.references) for what, own in fitted.models.items()}
    write_model(path, fitted.card, graphs, fitted.tunings, fitted.lookalikes)
    return fitted.warnings
