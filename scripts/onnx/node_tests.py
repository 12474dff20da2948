"""Writes those of ONNX's own node tests that use only nikola's operators and types, as cases.

Usage: node_tests.py FOLDER OPERATOR...
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases

import cases

TYPES = {
    *(TensorProto.BOOL, TensorProto.FLOAT, TensorProto.DOUBLE),
    *(TensorProto.INT8, TensorProto.INT16, TensorProto.INT32, TensorProto.INT64),
    *(TensorProto.UINT8, TensorProto.UINT16, TensorProto.UINT32, TensorProto.UINT64),
}


def as_array(value: object) -> cases.Array:
    """Takes either of the forms in which a test gives a value."""
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)


def is_in_reach(graph: onnx.GraphProto, operators: set[str]) -> bool:
    """Says whether it has only those operators, and only tensors of nikola's types."""
    return all(node.op_type in operators and not node.domain for node in graph.node) and all(
        port.type.tensor_type.elem_type in TYPES for port in [*graph.input, *graph.output]
    )


def main(folder: Path, operators: set[str]) -> None:
    """Writes a case for each."""
    # Some of the tests overflow on purpose as they are made.
    warnings.simplefilter("ignore")
    for test in collect_testcases():
        if test.model and test.data_sets and is_in_reach(test.model.graph, operators):
            names = [port.name for port in test.model.graph.input]
            calls = [
                (dict(zip(names, map(as_array, inputs), strict=True)), [*map(as_array, outputs)])
                for inputs, outputs in test.data_sets
            ]
            cases.save(test.model, folder / test.name)
            cases.write(folder / test.name, calls, rtol=test.rtol, atol=test.atol)


if __name__ == "__main__":
    main(Path(sys.argv[1]), set(sys.argv[2:]))
