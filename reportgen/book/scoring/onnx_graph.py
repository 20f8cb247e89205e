"""ONNX, whose graph holds its own link, and often the coding of its categories."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import count, islice
from typing import Any

import numpy as np
import polars as pl

from reportgen.book.scoring.fitted import Fitted, Input, matrix
from reportgen.errors import needs_extra
from reportgen.stats.cells import Floats

_TYPES = {"float": np.float32, "double": np.float64, "int64": np.int64, "int32": np.int32, "string": object}
_LEVELS = ("cats_strings", "cats_int64s", "keys_strings", "keys_int64s")
"""The attributes in which an encoder lists its levels."""
_PASSES_ON = ("Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze")


def read_onnx(content: bytes, file: str, named: int) -> Fitted:
    """Each input is one column, or else one matrix holds them all. `named` is how many the spec lists."""
    with needs_extra("onnx", f"Scoring with {file}"):
        import onnx

        session = _session(content)
    widths, kinds = {}, []
    for own in session.get_inputs():
        width, kind = _width(own) or named or 1, own.type.removeprefix("tensor(").removesuffix(")")
        if kind not in _TYPES or len(own.shape) > 2:
            raise ValueError(f"its input '{own.name}' is no column of numbers or text")
        widths[own.name] = width
        kinds += [(own.name if width == 1 else "", kind)] * width
    found, inputs = dict(_encoded(onnx.load_model_from_string(content).graph, widths)), []
    for at, (name, kind) in enumerate(kinds):
        levels = found.get(at)
        codes = [int(level) for level in levels] if levels and kind != "string" else None
        inputs.append(Input(name, levels, codes, is_text=kind == "string", is_whole=kind.startswith("int")))
    return Fitted("ONNX", inputs, "identity", partial(_output, content))


@lru_cache(8)
def _session(content: bytes) -> Any:
    """Made where it is used, since it cannot be sent to a Spark partition."""
    # ONNX Runtime would report its own use to its makers, and reads this as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnx
    import onnxruntime

    if any(map(onnx.external_data_helper.uses_external_data, onnx.load_model_from_string(content).graph.initializer)):
        raise ValueError("its weights are in another file, which its hash would not cover")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])


def _width(tensor: Any) -> int | None:
    width = tensor.shape[1] if len(tensor.shape) > 1 else 1
    return width if isinstance(width, int) else None


def _encoded(graph: Any, widths: Mapping[str, int]) -> Iterator[tuple[int, list[str]]]:
    """Each column that reaches an encoder by way of nodes that only join, pick or reshape; and its levels."""
    from onnx import helper, numpy_helper

    constants = {own.name: own for own in graph.initializer}
    positions = count()
    held: dict[str, list[int | None]] = {name: list(islice(positions, width)) for name, width in widths.items()}
    for node in (node for node in graph.node if node.input and node.input[0] in held):
        columns = held[node.input[0]]
        if node.op_type in _PASSES_ON:
            held[node.output[0]] = columns
        elif node.op_type == "Concat" and all(name in held for name in node.input):
            held[node.output[0]] = [column for name in node.input for column in held[name]]
        elif node.op_type in ("Gather", "ArrayFeatureExtractor") and node.input[1] in constants:
            picked = numpy_helper.to_array(constants[node.input[1]]).ravel()
            held[node.output[0]] = [columns[at] if abs(at) < len(columns) else None for at in picked]
        elif listed := [helper.get_attribute_value(own) for own in node.attribute if own.name in _LEVELS]:
            levels = [level.decode() if isinstance(level, bytes) else str(level) for level in listed[0]]
            yield from ((column, levels) for column in columns if column is not None)


def _output(content: bytes, columns: Sequence[pl.Series]) -> Floats:
    """Of a classifier, the probability of the second class."""
    session, feed, rest = _session(content), {}, list(columns)
    for own in session.get_inputs():
        width = _width(own) or len(rest)
        taken, rest, kind = rest[:width], rest[width:], _TYPES[own.type[len("tensor(") : -1]]
        values = np.column_stack([column.to_numpy() for column in taken]) if kind is object else matrix(taken)
        values = (np.nan_to_num(values) if kind in (np.int32, np.int64) else values).astype(kind)
        feed[own.name] = values if len(own.shape) > 1 else values[:, 0]
    outputs = [own.name for own in session.get_outputs() if "float" in own.type or "double" in own.type]
    if len(outputs) != 1:
        raise ValueError(f"it has {len(outputs)} outputs that could be the prediction")
    (values,) = session.run(outputs, feed)
    values = np.array([list(row.values()) for row in values]) if isinstance(values, list) else values
    is_classifier = values.ndim == 2 and values.shape[1] == 2 and np.allclose(values.sum(axis=1), 1, atol=1e-4)
    return values[:, 1] if is_classifier else values
