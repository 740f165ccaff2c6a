"""An array that records what numpy code does to it, as ONNX operators.

Pass a `Traced` array to a function, and its `Recording` gains that function as nodes, with every
array and number that it used as a constant. Such a function must not branch on values, assign into
an array or ask for `len`, as the graph has to hold for any rows.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from annotator.common.arrays import Array, Floats, batches
from annotator.common.tasks import checkpoint

ARITHMETIC = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "power": "Pow",
    "matmul": "MatMul",
    "maximum": "Max",
    "minimum": "Min",
    "negative": "Neg",
    "absolute": "Abs",
    "exp": "Exp",
    "log": "Log",
    "sqrt": "Sqrt",
    "arcsinh": "Asinh",
    "rint": "Round",
    "bitwise_and": "And",
    "bitwise_or": "Or",
    "invert": "Not",
}
COMPARISONS = {
    "equal": "Equal",
    "greater": "Greater",
    "greater_equal": "GreaterOrEqual",
    "less": "Less",
    "less_equal": "LessOrEqual",
    "isnan": "IsNaN",
}
# ONNX's numbers for the only types that a graph computes in.
TYPE_CODES: dict[type, int] = {np.float32: 1, np.int64: 7, np.bool_: 9}
FEWEST_HALVED = 1000
END = np.iinfo(np.int64).max


class GraphNode(NamedTuple):
    operator: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


class Recording:
    """The inputs, constants and nodes of a graph so far."""

    def __init__(self) -> None:
        self.inputs: dict[str, Traced] = {}
        self.constants: dict[str, Array] = {}
        self.nodes: list[GraphNode] = []

    def input(self, name: str, example: Array) -> Any:
        """A `Traced` array, to pass wherever an array is asked for."""
        return self.inputs.setdefault(name, Traced(self, name, example.astype(_type_of(example))))

    def traced(self, value: Any) -> "Traced":
        """An array or number as a constant, in half precision where that loses nothing."""
        if isinstance(value, Traced):
            return value
        array: Array = np.array(value, _type_of(value))
        name = f"constant {len(self.constants)}"
        self.constants[name] = smallest_floats(array) if array.dtype == np.float32 else array
        constant = Traced(self, name, array)
        if self.constants[name].dtype == array.dtype:
            return constant
        return self.node("Cast", array, constant, to=TYPE_CODES[np.float32])

    def node(self, operator: str, example: Any, *operands: Any, **attributes: Any) -> "Traced":
        """Add a node. `example` is what numpy gives for the operands' examples."""
        inputs = [self.traced(operand).name for operand in operands]
        name = f"value {len(self.nodes)}"
        self.nodes.append(GraphNode(operator, inputs, [name], attributes))
        return Traced(self, name, np.asarray(example, _type_of(example)))

    def typed(self, values: Sequence[Any], like: Any) -> list["Traced"]:
        """ONNX wants an operator's operands in one type."""
        wanted = _type_of(like)
        return [
            value.astype(wanted)
            if isinstance(value, Traced)
            else self.traced(np.asarray(value, wanted))
            for value in values
        ]


class Traced(NDArrayOperatorsMixin):
    """A value in a graph. Its example, computed alongside, gives its type and its fixed sizes."""

    def __init__(self, recording: Recording, name: str, example: Array) -> None:
        self.recording = recording
        self.name = name
        self.example = example
        self.shape = example.shape

    def __bool__(self) -> bool:
        raise TypeError("a graph cannot branch on a value")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **_: Any) -> "Traced":
        examples = [_example(operand) for operand in operands]
        example = ufunc(*examples)
        is_comparison = ufunc.__name__ in COMPARISONS
        like = np.empty(0, np.result_type(*examples)) if is_comparison else example
        operator = (ARITHMETIC | COMPARISONS)[ufunc.__name__]
        return self.recording.node(operator, example, *self.recording.typed(operands, like))

    def __array_function__(
        self, function: Callable[..., Any], _: Any, arguments: Any, options: dict[str, Any]
    ) -> "Traced":
        recording = self.recording
        example = function(*_example(arguments), **options)
        match function.__name__, arguments:
            case "where", (condition, *choices):
                return recording.node(
                    "Where", example, condition, *recording.typed(choices, example)
                )
            case "concatenate" | "hstack", (parts,):
                axis = options.get("axis", 1)
                return recording.node(
                    "Concat", example, *recording.typed(parts, example), axis=axis
                )
        return NotImplemented

    def __getitem__(self, index: Any) -> "Traced":
        """Takes slices, None, and one number or array of numbers."""
        parts = list(index) if isinstance(index, tuple) else [index]
        if parts[0] is Ellipsis:
            skipped = len(self.shape) - sum(part is not None for part in parts[1:])
            parts[:1] = [slice(None)] * skipped
        found = self
        node = self.recording.node
        for axis, part in enumerate(parts):
            example = found.example[(*[slice(None)] * axis, part)]
            if part is None:
                found = node("Unsqueeze", example, found, [axis])
            elif not isinstance(part, slice):
                found = node("Gather", example, found, part, axis=axis)
            elif part != slice(None):
                end = END if part.stop is None else part.stop
                found = node("Slice", example, found, [part.start or 0], [end], [axis])
        return found

    @property
    def T(self) -> "Traced":
        return self.recording.node("Transpose", self.example.T, self)

    def astype(self, kind: Any, copy: bool = True) -> "Traced":
        example = self.example.astype(kind)
        if _type_of(example) == self.example.dtype:
            return self
        return self.recording.node("Cast", example, self, to=TYPE_CODES[_type_of(example)])

    def reshape(self, *shape: int) -> "Traced":
        return self.recording.node("Reshape", self.example.reshape(shape), self, shape)

    def clip(self, lowest: Any, highest: Any = np.inf) -> Any:
        values: Any = self
        return np.minimum(np.maximum(values, lowest), highest)

    def sum(self, axis: int, keepdims: bool = False) -> "Traced":
        return self.astype(np.float32)._reduced("ReduceSum", np.sum, axis, keepdims)

    def mean(self, axis: int, keepdims: bool = False) -> "Traced":
        return self._reduced("ReduceMean", np.mean, axis, keepdims)

    def max(self, axis: int, keepdims: bool = False) -> "Traced":
        return self._reduced("ReduceMax", np.max, axis, keepdims)

    def min(self, axis: int, keepdims: bool = False) -> "Traced":
        return self._reduced("ReduceMin", np.min, axis, keepdims)

    def any(self, axis: int, keepdims: bool = False) -> Any:
        return abs(self.astype(np.float32)).sum(axis, keepdims) > 0

    def argmax(self, axis: int, keepdims: bool = False) -> "Traced":
        example = self.example.argmax(axis, keepdims=keepdims)
        return self.recording.node("ArgMax", example, self, axis=axis, keepdims=int(keepdims))

    def _reduced(
        self, operator: str, reduce: Callable[..., Any], axis: int, keepdims: bool
    ) -> "Traced":
        example = reduce(self.example, axis=axis, keepdims=keepdims)
        axes = [axis % len(self.shape)]
        return self.recording.node(operator, example, self, axes, keepdims=int(keepdims))


def in_batches(function: Callable[[Floats], Floats], rows: Floats, size_each: int) -> Floats:
    """`function(rows)`, holding at once only a batch of what takes `size_each` numbers a row."""
    if isinstance(rows, Traced) or len(parts := batches(len(rows), size_each, 2_000_000)) < 2:
        return function(rows)
    results = np.empty((len(rows), *function(rows[:1]).shape[1:]), np.float32)
    for part in parts:
        checkpoint()
        results[part] = function(rows[part])
    return results


def smallest_floats(array: Floats) -> Floats:
    """A large array in half precision, if that loses nothing."""
    with np.errstate(over="ignore"):
        halved = array.astype(np.float16)
    return halved if array.size >= FEWEST_HALVED and np.array_equal(halved, array) else array


def column_of(value: float, rows: Floats) -> Floats:
    """A column of one value, as long as `rows`."""
    return rows[:, :1].sum(axis=1, keepdims=True) * 0 + value


def looked_up(table: Array, places: Any) -> Any:
    """`table[places]`."""
    if not isinstance(places, Traced):
        return table[places]
    return places.recording.node("Gather", table[places.example], table, places, axis=0)


def smallest(values: Any, count: int) -> Any:
    """The `count` smallest values along the last axis, in any order."""
    if not isinstance(values, Traced):
        return np.partition(values, count - 1)[..., :count]
    example = smallest(values.example, count)
    found = values.recording.node("TopK", example, values, [count], largest=0)
    values.recording.nodes[-1].outputs.append(f"places of {found.name}")
    return found


def _example(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_example(part) for part in value]
    return value.example if isinstance(value, Traced) else value


def _type_of(value: Any) -> type:
    return {"f": np.float32, "b": np.bool_}.get(np.asarray(value).dtype.kind, np.int64)
