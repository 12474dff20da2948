"""Small graphs that ONNX's node tests leave out, as cases that ONNX Runtime judges.

They have constant weights, symbolic dimensions, older opsets, and operators in company.
Usage: graphs.py FOLDER RANDOM_GRAPHS
"""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import cases
import numpy as np
import onnx
from onnx import numpy_helper

Sizes = Mapping[str, int]
Weights = Mapping[str, Sequence[int]]
RANDOM = np.random.default_rng(0)

# Each has a name, an opset, the shapes of its weights, and sizes for its calls. Then comes its text.
GRAPHS: list[tuple[str, int, Weights, list[Sizes], str]] = [
    ("attention", 17, {"Wq": [8, 8], "Wk": [8, 8], "G": [8], "B": [8]}, [{"b": 1, "s": 1}, {"b": 3, "s": 37}],
     """(float[b,s,8] x, float[b,s] mask) => (float y) <int64[4] heads = {0, 0, 2, -1}, int64[2] two = {1, 2}> {
        n = LayerNormalization(x, G, B)
        q0 = MatMul(n, Wq)  q1 = Reshape(q0, heads)  q = Transpose<perm = [0, 2, 1, 3]>(q1)
        k0 = MatMul(n, Wk)  k1 = Reshape(k0, heads)  k = Transpose<perm = [0, 2, 3, 1]>(k1)
        m = Unsqueeze(mask, two)  raw = MatMul(q, k)  scores = Add(raw, m)  p = Softmax(scores)
        h = MatMul(p, q)  back = Transpose<perm = [0, 2, 1, 3]>(h)  shape = Shape(x)
        flat = Reshape(back, shape)  y = Add(flat, x) }"""),
    ("image_of_any_size", 13, {"A": [8, 3, 3, 3], "C": [5, 8, 1, 1], "D": [6, 8, 3, 3], "F": [4, 11], "B": [8]},
     [{"n": 1, "h": 5, "w": 5}, {"n": 2, "h": 12, "w": 9}],
     """(float[n,3,h,w] x) => (float y, float joined) {
        a = Conv<pads = [1, 1, 1, 1]>(x, A, B)  r = Relu(a)
        p = MaxPool<kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1>(r)
        c = Conv(p, C)  d = Conv<auto_pad = "SAME_UPPER">(p, D)  joined = Concat<axis = 1>(c, d)
        g = GlobalAveragePool(joined)  f = Flatten(g)  y = Gemm<transB = 1>(f, F) }"""),
    ("unrelated_dimensions_broadcast", 13, {},
     [{"a": 1, "b": 40, "c": 3, "d": 1}, {"a": 3, "b": 40, "c": 3, "d": 40}, {"a": 2, "b": 1, "c": 1, "d": 1}, {"a": 0, "b": 1, "c": 1, "d": 5}],
     "(float[a,b] x, float[c,d] z) => (float y) { sum = Add(x, z)  y = Mul(sum, x) }"),
    ("causal_mask_from_shapes", 14, {"P": [16, 4]}, [{"b": 2, "s": 1}, {"b": 1, "s": 16}],
     """(float[b,s,4] x) => (float y, bool mask, int64 count) <int64 zero = {0}, int64 one = {1}, int64[1] last = {1}, int64[2] rows = {-1, 4}> {
        shape = Shape(x)  s = Gather(shape, one)  places = Range(zero, s, one)
        column = Unsqueeze(places, last)  mask = Less(column, places)  count = Size(x)
        p = Gather(P, places)  sum = Add(x, p)  flat = Reshape(sum, rows)  t = Tanh(flat)  y = Reshape(t, shape) }"""),
    ("slices_of_any_size", 13, {}, [{"n": 0}, {"n": 1}, {"n": 2}, {"n": 9}],
     """(int32[n,3] x) => (int32 y, int32 z) <int64[1] last = {-1}, int64[1] far = {-9223372036854775807}, int64[1] axis = {0}, int64[1] back = {-2}, int64[1] one = {1}> {
        y = Slice(x, last, far, axis, back)  z = Slice(x, one, last, axis) }"""),
    ("attributes_of_opset_9", 9, {"S": [4], "V": [4]}, [{"n": 3}],
     """(float[n,4,5] x) => (float y, float low, float soft, float log) {
        c = Clip<min = -0.5, max = 0.75>(x)  p = Pad<pads = [0, 0, 2, 0, 0, 1], value = 3.0>(c)
        s = Slice<starts = [1], ends = [-1], axes = [2]>(p)  low, high = Split<axis = 2, split = [2, 4]>(s)
        u = Unsqueeze<axes = [0]>(high)  r = ReduceSum<axes = [3]>(u)  y = Squeeze<axes = [0, 3]>(r)
        variance = Abs(V)  d = Dropout(x)  b = BatchNormalization(d, S, V, S, variance)
        soft = Softmax(b)  log = LogSoftmax<axis = 0>(b) }"""),
    ("reductions_of_a_transpose", 18, {}, [{"n": 1}, {"n": 19}],
     """(float[n,3,20] x) => (float y, float z, int64 best, float sums) <int64[2] axes = {2, 0}, int32 axis = {1}> {
        t = Transpose<perm = [2, 0, 1]>(x)  y = ReduceMean(t, axes)  z = Softmax<axis = 1>(t)
        best = ArgMin<axis = 1, keepdims = 0>(t)  sums = CumSum<reverse = 1>(t, axis) }"""),
    ("log_of_a_sum_of_powers", 13, {}, [{"n": 1}, {"n": 50}],
     """(float[2,n] x) => (float y, float e) <int64[1] axes = {1}> {
        e = Exp(x)  s = ReduceSum<keepdims = 0>(e, axes)  y = Log(s) }"""),
    ("constants_rearranged", 13, {"W": [2, 3, 35], "V": [7, 70]}, [{"n": 4}],
     """(float[n,3] x) => (float y, float same) <int64[2] to = {3, 70}> {
        t = Transpose<perm = [1, 2, 0]>(W)  r = Reshape(t, to)  h = MatMul(x, r)
        a = Abs(V)  v = Sqrt(a)  y = Gemm<transB = 1, alpha = 0.5>(h, v)  same = Identity(x) }"""),
    ("vector_times_a_large_matrix", 13, {"W": [300, 250], "B": [300]}, [{}],
     "(float[1,250] x) => (float y) { y = Gemm<transB = 1>(x, W, B) }"),
    ("casts_and_whole_powers", 15, {}, [{"n": 33}],
     """(int64[n] x, float[n] f) => (bool truth, int64 power, uint8 byte, float odd) {
        truth = Cast<to = 9>(x)  a = Abs(x)  power = Pow(x, a)  byte = Cast<to = 2>(x)  odd = Pow(f, a) }"""),
]  # fmt: skip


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
        made[port.name] = (RANDOM.uniform(-1, 1, shape) * (1 if dtype.kind == "f" else 6)).astype(dtype)
    return made


def random_window(number: int) -> tuple[str, Weights, list[Sizes]]:
    """Makes up a convolution, which some pool follows. Their forms take turns."""

    def pick(low: int, high: int, count: int) -> list[int]:
        return [int(value) for value in RANDOM.integers(low, high + 1, count)]

    axes = [2, 1, 2, 3, 2][number % 5]
    groups, depth, filters = [(1, 5, 37), (1, 1, 3), (6, 1, 6), (3, 4, 9), (1, 16, 32), (2, 1, 4), (1, 2, 1)][number % 7]
    sizes, dilations = pick(1, 3, axes), pick(1, 1 + (number % 3 == 2), axes)
    margins = f"pads = {pick(0, 2, 2 * axes)}"
    if number % 4 == 3 and max(dilations) == 1:
        margins = f'auto_pad = "{RANDOM.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}"'
    pool = ["MaxPool<", "AveragePool<", "AveragePool<count_include_pad = 1, "][number // 2 % 3]
    names = [f"d{axis}" for axis in range(axes)]
    calls: list[Sizes] = [dict(zip(["n", *names], pick(1, 2, 1) + pick(7, 10, axes), strict=True)) for _ in range(2)]
    text = f"""(float[n,{groups * depth},{",".join(names)}] x) => (float c, float y) {{
        c = Conv<group = {groups}, strides = {pick(1, 2, axes)}, dilations = {dilations}, {margins}>(x, W, B)
        y = {pool}kernel_shape = {[2] * axes}, strides = {pick(1, 3, axes)}, pads = {pick(0, 1, 2 * axes)},
            ceil_mode = {pick(0, 1, 1)[0]}>(c) }}"""
    if number % 2:
        text = re.sub(r"\b(n|d\d)\b", lambda name: str(calls[0][name[0]]), text)
    return text, {"W": [filters, depth, *sizes], "B": [filters]}, calls


def main(folder: Path, random_graphs: int) -> None:
    """Writes the graphs above, one with its data in another file, and the random ones."""
    graphs = [*GRAPHS, ("external_data", *GRAPHS[1][1:])]
    for number in range(random_graphs):
        text, weights, calls = random_window(number)
        graphs.append((f"window_{number}", 22, weights, calls, text))
    for name, opset, weights, calls, text in graphs:
        model = parsed(text, opset, weights)
        path = cases.save(model, folder / name)
        if name == "external_data":
            onnx.save(model, path, save_as_external_data=True, location="weights.bin", size_threshold=0)
        cases.write_judged(folder / name, [inputs(model, sizes) for sizes in calls], rtol=1e-4, atol=1e-5)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
