"""Models that must be refused, as cases. Each says in which `words`.

Usage: mistakes.py FOLDER
"""

import sys
from collections.abc import Callable
from pathlib import Path

import cases
import numpy as np
import onnx
from graphs import parsed

X = "(float[2,3] x) => (float y)"

# Each has a name, the words of its error, and its text.
GRAPHS = [
    ("unsupported_operators", ["3 operator(s)", 'Cos, in node "n0", "n2"', 'Sin, in node "n1"', 'my.Relu, in node "n3"'],
     X + "{ a = Cos(x)  b = Sin(a)  c = Cos(b)  y = my.Relu(c) }"),
    ("cycle", ["a cycle", 'Add node "n0"', 'Neg node "n1"'], X + "{ y = Add(x, z)  z = Neg(y) }"),
    ("own_input", ["a cycle", 'Add node "n0"'], X + "{ y = Add(x, y) }"),
    ("unknown_value", ['Neg node "n0" reads "z", which nothing gives'], X + "{ y = Neg(z) }"),
    ("unknown_output", ['an output reads "y"'], X + "{ z = Neg(x) }"),
    ("value_twice", ['"y" is given twice'], X + "{ y = Neg(x)  y = Abs(x) }"),
    ("unknown_attribute", ['Neg node "n0" has the attribute "twice"'], X + "{ y = Neg<twice = 1>(x) }"),
    ("attribute_of_another_kind", ['"axis" must be an integer'], X + "{ y = Softmax<axis = 1.0>(x) }"),
    ("half_floats", ['input "x" has the element type float16'], "(float16[2] x) => (float y) { y = Cast<to = 1>(x) }"),
    ("mixed_types", ['Add node "n0"', "f32 and i64"], X + "<int64 one = {1}> { y = Add(x, one) }"),
    ("wrong_output_type", ['output "y"', "declared as f32, but is i64"], X + "{ y = Shape(x) }"),
    ("missing_input", ['MatMul node "n0"', "lacks its input 1"], X + "{ y = MatMul(x) }"),
    ("no_such_axis", ["rank 2 has no axis 2"], X + "{ y = Concat<axis = 2>(x, x) }"),
    ("no_broadcast", ['Add node "n0"', "cannot broadcast the shape [2] to [2, 3]"], X + "<float[2] w = {1, 2}> { y = Add(x, w) }"),
    ("no_product", ["cannot multiply the shapes [2, 3] and [2, 3]"], X + "{ y = MatMul(x, x) }"),
    ("no_reshape", ["cannot reshape 6 elements to the shape [4, -1]"], X + "<int64[2] to = {4, -1}> { y = Reshape(x, to) }"),
    ("too_large", ["too large"], X + "<int64[2] to = {4000000000, 4000000000}> { y = ConstantOfShape(to) }"),
    ("no_rank", ['"x"', "must declare a rank"], "(float[] x) => (float y) { y = Neg(x) }"),
    ("axes_not_fixed", ['["axes"]', "fix them"], "(float[2,3] x, int64[1] axes) => (float y) { y = ReduceSum(x, axes) }"),
]  # fmt: skip

# These compile, and fail on the inputs that follow their text.
CALLS = [
    ("index_out_of_range", ['Gather node "n0"', "index -4 is out of range"],
     "(int64[2] x) => (float y) <float[3] table = {1, 2, 3}> { y = Gather(table, x) }", {"x": np.array([0, -4])}),
    ("index_into_one_row", ['Gather node "n0"', "index 1 is out of range"],
     "(int64[1] x) => (float y) <float[1] table = {1}> { y = Gather(table, x) }", {"x": np.array([1])}),
    ("sizes_do_not_broadcast", ['Add node "n0"', "cannot broadcast the shape [3] to [2]"],
     "(int64[n] x, int64[m] z) => (int64 y) { y = Add(x, z) }", {"x": np.arange(2), "z": np.arange(3)}),
    ("one_name_two_sizes", ['"n" is 2 in the input "x", but 3 in "z"'],
     "(int64[n] x, int64[n] z) => (int64 y) { y = Add(x, z) }", {"x": np.arange(2), "z": np.arange(3)}),
    ("wrong_type", ['"x" must be f32[2, 3], but is f64[2, 3]'], X + "{ y = Neg(x) }", {"x": np.zeros((2, 3))}),
    ("wrong_shape", ["must be f32[2, 3], but is f32[3, 2]"], X + "{ y = Neg(x) }", {"x": np.zeros((3, 2), np.float32)}),
    ("wrong_name", ['no input "z"; it takes ["x"]'], X + "{ y = Neg(x) }", {"z": np.zeros(1)}),
    ("input_left_out", ['"x": f32[2, 3] is not given'], X + "{ y = Neg(x) }", {}),
]  # fmt: skip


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

    for name, words, text in GRAPHS:
        write(name, words, parsed(text, 13, {}))
    for name, words, text, inputs in CALLS:
        write(name, words, parsed(text, 13, {}), inputs)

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
        model = parsed(X + "{ y = Add(x, W) }", 13, {"W": [2, 3]})
        change(model)
        write(name, words, model)
        (folder / name / "data.bin").write_bytes(bytes(24))
        (folder / name / "link.bin").symlink_to(outside.resolve())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
