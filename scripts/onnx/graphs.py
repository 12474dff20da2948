"""Small graphs that ONNX's node tests leave out, as cases that ONNX Runtime judges.

They have constant weights, symbolic dimensions, older opsets, and operators in company.
Usage: graphs.py FOLDER RANDOM_GRAPHS
"""

import re
import sys
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

import cases

Sizes = Mapping[str, int]
Weights = Mapping[str, Sequence[int]]
RANDOM = np.random.default_rng(0)


def table(name: str) -> dict[str, Any]:
    """Reads the graphs of a file beside this one."""
    return tomllib.loads(Path(__file__).with_name(name).read_text())


def parsed(text: str, opset: int, weights: Weights) -> onnx.ModelProto:
    """Makes a model of a graph's text, with random weights. Its outputs declare no shape."""
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": {opset}]> graph {text}')
    for port in model.graph.output:
        port.type.tensor_type.ClearField("shape")
    for name, shape in weights.items():
        array = RANDOM.uniform(-1, 1, shape).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def inputs(model: onnx.ModelProto, sizes: Sizes) -> cases.Inputs:
    """Makes up an array for each input."""
    made = {}
    for port in model.graph.input:
        tensor = port.type.tensor_type
        shape = [sizes.get(axis.dim_param, axis.dim_value) for axis in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        made[port.name] = (RANDOM.uniform(-1, 1, shape) * (1 if dtype.kind == "f" else 6)).astype(
            dtype
        )
    return made


def random_window(number: int) -> dict[str, Any]:
    """Makes up a convolution, which some pool follows. Their forms take turns."""

    def pick(low: int, high: int, count: int) -> list[int]:
        return [int(value) for value in RANDOM.integers(low, high + 1, count)]

    axes = [2, 1, 2, 3, 2][number % 5]
    groups, depth, filters = [
        (1, 5, 37),
        (1, 1, 3),
        (6, 1, 6),
        (3, 4, 9),
        (1, 16, 32),
        (2, 1, 4),
        (1, 2, 1),
    ][number % 7]
    sizes, dilations = pick(1, 3, axes), pick(1, 1 + (number % 3 == 2), axes)
    margins = f"pads = {pick(0, 2, 2 * axes)}"
    if number % 4 == 3 and max(dilations) == 1:
        margins = f'auto_pad = "{RANDOM.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}"'
    pool = ["MaxPool<", "AveragePool<", "AveragePool<count_include_pad = 1, "][number // 2 % 3]
    names = [f"d{axis}" for axis in range(axes)]
    calls: list[Sizes] = [
        dict(zip(["n", *names], pick(1, 2, 1) + pick(7, 10, axes), strict=True)) for _ in range(2)
    ]
    steps = f"strides = {pick(1, 2, axes)}, dilations = {dilations}"
    text = f"""(float[n,{groups * depth},{",".join(names)}] x) => (float c, float y) {{
        c = Conv<group = {groups}, {steps}, {margins}>(x, W, B)
        y = {pool}kernel_shape = {[2] * axes}, strides = {pick(1, 3, axes)},
            pads = {pick(0, 1, 2 * axes)}, ceil_mode = {pick(0, 1, 1)[0]}>(c) }}"""
    if number % 2:
        text = re.sub(r"\b(n|d\d)\b", lambda name: str(calls[0][name[0]]), text)
    weights = {"W": [filters, depth, *sizes], "B": [filters]}
    return {"opset": 22, "weights": weights, "calls": calls, "text": text}


def main(folder: Path, random_graphs: int) -> None:
    """Writes the graphs of the table, one with its data in another file, and the random ones."""
    graphs = table("graphs.toml")
    graphs["external_data"] = graphs["image_of_any_size"]
    for number in range(random_graphs):
        graphs[f"random_{number}"] = random_window(number)
    for name, graph in graphs.items():
        model = parsed(graph["text"], graph["opset"], graph["weights"])
        path = cases.save(model, folder / name)
        if name == "external_data":
            onnx.save(
                model, path, save_as_external_data=True, location="weights.bin", size_threshold=0
            )
        cases.write_judged(
            folder / name, [inputs(model, sizes) for sizes in graph["calls"]], rtol=1e-4, atol=1e-5
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
