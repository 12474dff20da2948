"""Models that must be refused, as cases. Each says in which `words`.

Usage: mistakes.py FOLDER
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx

import cases
from graphs import parsed, table


def external(location: str, **numbers: int) -> Callable[[onnx.ModelProto], None]:
    """Gives a change that says the weights are in another file."""

    def change(model: onnx.ModelProto) -> None:
        for tensor in model.graph.initializer:
            tensor.ClearField("raw_data")
            tensor.data_location = onnx.TensorProto.EXTERNAL
            for key, value in {"location": location, **numbers}.items():
                tensor.external_data.add(key=key, value=str(value))

    return change


def claim(*extents: int) -> Callable[[onnx.ModelProto], None]:
    """Gives a change that adds axes to the weights, and no data."""
    return lambda model: model.graph.initializer[0].dims.extend(extents)


def opset(version: int) -> Callable[[onnx.ModelProto], None]:
    """Gives a change of the opset."""
    return lambda model: setattr(model.opset_import[0], "version", version)


def main(folder: Path) -> None:
    """Writes each case."""

    def write(name: str, words: list[str], model: onnx.ModelProto, *feeds: cases.Inputs) -> None:
        for number, node in enumerate(model.graph.node):
            node.name = f"n{number}"
        cases.save(model, folder / name)
        cases.write(folder / name, [(inputs, []) for inputs in feeds], words=words)

    for name, graph in table("mistakes.toml").items():
        given = graph.get("inputs", {}).items()
        inputs = {name: np.array(array["elements"], array["type"]) for name, array in given}
        feeds = [inputs] if "inputs" in graph else []
        write(name, graph["words"], parsed(graph["text"], 13, {}), *feeds)

    outside = folder / "outside.bin"
    outside.write_bytes(bytes(24))
    leaves = ["outside the model's folder"]
    for name, words, change in [
        ("size_lies", ['"W" is f32[2, 3, 1099511627776]', "its data has 24"], claim(1 << 40)),
        ("size_overflows", ["impossible shape"], claim(1 << 62, 4)),
        ("size_is_negative", ["impossible shape"], claim(-1)),
        ("opset_too_new", ["opset 99"], opset(99)),
        ("opset_too_old", ["Add in opset 6", '"n0"'], opset(6)),
        ("path_goes_up", leaves, external("../outside.bin")),
        ("path_is_absolute", leaves, external(str(outside.resolve()))),
        ("path_is_a_link", leaves, external("link.bin")),
        ("data_is_missing", ['"absent.bin", which cannot be read'], external("absent.bin")),
        ("data_is_a_folder", ["which is no file"], external(".")),
        ("data_is_short", ["from byte 8", "has only 24"], external("data.bin", offset=8)),
        ("length_lies", ["takes 24 bytes, but its data has 8"], external("data.bin", length=8)),
    ]:
        model = parsed("(float[2,3] x) => (float y) { y = Add(x, W) }", 13, {"W": [2, 3]})
        change(model)
        write(name, words, model)
        (folder / name / "data.bin").write_bytes(bytes(24))
        (folder / name / "link.bin").symlink_to(outside.resolve())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
