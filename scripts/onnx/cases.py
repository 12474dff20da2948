"""The form in which tests and benchmarks hand a model, its inputs and its outputs to Rust.

A case is a folder with `model.onnx`, `case.json`, and `arrays.bin`, in which the arrays that the
JSON lists lie end to end.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = Mapping[str, Array]
Call = tuple[Inputs, Sequence[Array]]


def type_name(array: Array) -> str:
    """Gives the name that Rust has for the type of the elements."""
    return "bool" if array.dtype.kind == "b" else f"{array.dtype.kind}{8 * array.dtype.itemsize}"


def write(folder: Path, calls: Sequence[Call], **facts: object) -> None:
    """Writes all but the model. `facts` go into the JSON as they are."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "arrays.bin").open("wb") as arrays:

        def add(name: str, value: Array) -> dict[str, object]:
            array = np.asarray(value)
            arrays.write(array.tobytes())
            return {"name": name, "type": type_name(array), "shape": array.shape}

        listed = [
            {
                "inputs": [add(name, array) for name, array in inputs.items()],
                "outputs": [add("", array) for array in outputs],
            }
            for inputs, outputs in calls
        ]
    (folder / "case.json").write_text(json.dumps({"calls": listed, **facts}))


def save(model: onnx.ModelProto, folder: Path) -> Path:
    """Writes the model of a case, and gives its path."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


def session(path: Path, *, optimised: bool = True) -> onnxruntime.InferenceSession:
    """Loads a model in ONNX Runtime, with its default settings unless told."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    if not optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def write_judged(folder: Path, feeds: Sequence[Inputs], **facts: object) -> None:
    """Writes a case whose model is saved, with the outputs that ONNX Runtime gives."""
    judge = session(folder / "model.onnx", optimised=False)
    write(folder, [(inputs, judge.run(None, dict(inputs))) for inputs in feeds], **facts)
