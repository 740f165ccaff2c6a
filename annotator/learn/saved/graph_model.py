"""A fitted pipeline as a graph from measures to chances, which holds all its own constants."""

from collections.abc import Callable
from typing import Any

from annotator.common.arrays import Floats
from annotator.learn.graphs.onnx_graph import StoredGraph, graph_of
from annotator.learn.graphs.tracing import Recording
from annotator.learn.measures import OF_DETAIL, Judgement, Measures

REFERENCES = "references"
"""The one input that is no measure: `SavedModel.references`."""


class GraphModel:
    """A `SavedModel`, as model files hold it from format 2 on."""

    def __init__(self, content: bytes, references: Floats) -> None:
        self.content = content
        self.references = references
        self._graph = StoredGraph(content)
        names = [name for name in self._graph.input_names if name != REFERENCES]
        self.measure_names = [name for name in names if not name.startswith(OF_DETAIL)]
        """Those that come from a picture or a vector."""
        self.details = [own.removeprefix(OF_DETAIL) for own in names if own.startswith(OF_DETAIL)]

    @classmethod
    def traced(
        cls, judge: Callable[[Measures, Floats], Judgement], example: Measures, references: Floats
    ) -> "GraphModel":
        """Record what `judge` does with the measures of some rows, and with the references."""
        recording = Recording()

        def measure(name: str) -> Any:
            return recording.input(name, example(name))

        judgement = judge(measure, recording.input(REFERENCES, references))
        return cls(graph_of(recording, judgement._asdict()).SerializeToString(), references)

    def judge(self, measures: Measures) -> Judgement:
        return Judgement(
            *self._graph(lambda n: self.references if n == REFERENCES else measures(n))
        )
