"""Makes the models and arrays in `files`. It needs onnx, onnxruntime and NumPy."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info

FILES = Path(__file__).parent / "files"

# Each would end a comment or a string, leave a folder, or clash with another once it is tidied.
AWKWARD = '*/ "x" \\ ??/\n#error oops\n`endif // verilator lint_on & <b>\\'
AWKWARD_INPUTS = [AWKWARD, "int", "a.b", "a/b", "a_b_length", "context", "v1", "NULL", "0", "ñ"]
AWKWARD_OUTPUTS = ["../../escaped", "/etc/escaped", "module", "Module"]


def floats(name: str, *shape: int | str) -> Any:
    return make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


def save(name: str, nodes: list[Any], inputs: list[Any], outputs: list[Any], **values: Any) -> None:
    weights = [onnx.numpy_helper.from_array(value, key) for key, value in values.items()]
    graph = make_graph(nodes, name, inputs, outputs, weights)
    model = make_model(graph, opset_imports=[make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model)
    onnx.save(model, FILES / f"{name}.onnx")


def make_mlps() -> None:
    random = np.random.default_rng(1)
    # Hardware keeps the first layer as a loop, and unrolls the second.
    shapes = [(3, 66), (66, 5), (5,), (5, 4), (4,)]
    x, w1, b1, w2, b2 = (random.uniform(-1, 1, shape).astype(np.float32) for shape in shapes)
    ports = [floats("x", "batch", 66)], [floats("y", "batch", 4)]
    relu = make_node("Relu", ["h"], ["r"], "relu")
    gemms = [
        make_node("Gemm", ["x", "w1", "b1"], ["h"], "hidden", transB=1),
        relu,
        make_node("Gemm", ["r", "w2", "b2"], ["y"], "last", transB=1),
    ]
    save("mlp", gemms, *ports, w1=w1.T, b1=b1, w2=w2.T, b2=b2)
    products = [
        make_node("MatMul", ["x", "w1"], ["p1"]),
        make_node("Add", ["p1", "b1"], ["h"]),
        relu,
        make_node("MatMul", ["r", "w2"], ["p2"]),
        make_node("Add", ["p2", "b2"], ["y"]),
    ]
    save("mlp_matmul", products, *ports, w1=w1, b1=b1, w2=w2, b2=b2)
    (y,) = onnxruntime.InferenceSession(FILES / "mlp.onnx").run(None, {"x": x})
    np.save(FILES / "mlp_x.npy", x)
    np.save(FILES / "mlp_y.npy", y)


def make_other_models() -> None:
    axes = make_tensor_value_info("axes", onnx.TensorProto.INT64, [1])
    reduce = make_node("ReduceSum", ["x", "axes"], ["total"], keepdims=0)
    save("axes", [reduce], [floats("x", "rows", "columns"), axes], [floats("total", "rest")])

    first, *others = AWKWARD_OUTPUTS
    nodes = [make_node("Sum", AWKWARD_INPUTS, [first], AWKWARD)]
    for kind, name in zip(["Neg", "Abs", "Relu"], others, strict=True):
        nodes.append(make_node(kind, [first], [name], kind + AWKWARD))
    inputs, outputs = ([floats(n, AWKWARD) for n in ns] for ns in (AWKWARD_INPUTS, AWKWARD_OUTPUTS))
    save("awkward", nodes, inputs, outputs)


def make_arrays() -> None:
    cube = np.arange(24).reshape(2, 3, 4)
    plain = cube.astype("<f4")
    np.save(FILES / "plain.npy", plain)
    np.save(FILES / "fortran.npy", np.asfortranarray(plain))
    np.save(FILES / "big_endian.npy", plain.astype(">f4"))
    np.save(FILES / "scalar.npy", np.float32(2.5))
    np.save(FILES / "empty.npy", np.zeros((2, 0, 4), "<f4"))
    with (FILES / "version_3.npy").open("wb") as file:
        np.lib.format.write_array(file, plain, (3, 0))

    codes = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "?"]
    types = [np.dtype(code) for code in codes]
    typed: dict[str, Any] = {ty.name: cube.astype(ty) for ty in types}
    np.savez(FILES / "stored.npz", **typed)
    turned: dict[str, Any] = {t.name: cube.astype(t.newbyteorder(">"), order="F") for t in types}
    np.savez_compressed(FILES / "deflated.npz", **turned)
    np.savez(FILES / "unnamed.npz", np.float32(2), np.ones(2, "<f4"), np.arange(2, dtype="<f4"))
    odd = {"half": "<f2", "complex": "<c8", "object": "O", "text": "<U2", "records": "<f4,<f4"}
    unsupported: dict[str, Any] = {name: np.zeros(1, code) for name, code in odd.items()}
    np.savez_compressed(FILES / "odd.npz", deep=np.zeros([1] * 7, "<f4"), **unsupported)


if __name__ == "__main__":
    make_mlps()
    make_other_models()
    make_arrays()
