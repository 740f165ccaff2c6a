"""Writes what a project has learnt as a model file, or as an ONNX graph."""

from pathlib import Path

from annotator.learn.saved.parts import flatten
from annotator.model.fitting import FittedProject
from annotator.store.models.archive import GRAPH_SUFFIX, write_model


def save_fitted(path: Path, fitted: FittedProject) -> list[str]:
    """The path's ending decides the kind of file. Returns warnings."""
    if path.suffix.lower() == GRAPH_SUFFIX:
        # Imported late, since a model of supplied vectors can do without torch.
        from annotator.model.graph.export import write_graph

        return fitted.warnings + write_graph(path, fitted)
    write_model(path, fitted.card, *flatten(fitted.learnt), fitted.tunings)
    return fitted.warnings
