"""Three whole models: MiniLM as it is published, and two image classifiers with random weights."""

import math
import sys
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import numpy_helper

import cases

MINILM = "Xenova/all-MiniLM-L6-v2"
LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"


def minilm(folder: Path) -> Path:
    """Links the model and its vocabulary into `folder`, from Hugging Face's cache."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ["onnx/model.onnx", "vocab.txt"]:
        (folder / Path(name).name).symlink_to(hf_hub_download(MINILM, name))
    return folder / "model.onnx"


def tokens(batch: int, length: int, *, is_ragged: bool = False) -> cases.Inputs:
    """Makes up a batch of sentences. Ragged ones end in padding, which is masked."""
    random = np.random.default_rng(batch * length)
    lengths = random.integers(1, length + 1, (batch, 1)) if is_ragged else length
    mask = np.broadcast_to(np.arange(length) < lengths, (batch, length)).astype(np.int64)
    return {
        "input_ids": random.integers(1000, 30000, (batch, length)) * mask,
        "attention_mask": mask,
        "token_type_ids": random.integers(0, 2, (batch, length)),
    }


def classifier(name: str, folder: Path) -> tuple[Path, cases.Inputs]:
    """Saves one of onnx's light graphs with weights in place of its constants, and makes an image.

    The scores before the softmax become an output too: probabilities alone would hide errors.
    """
    model = onnx.load(LIGHT / f"light_{name}.onnx")
    graph, random = model.graph, np.random.default_rng(0)
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    kept = [node for node in graph.node if node.op_type != "ConstantOfShape"]
    shapes = {name: array.shape for name, array in stored.items()}
    shapes |= {
        node.output[0]: tuple(stored[node.input[0]])
        for node in graph.node
        if node.op_type == "ConstantOfShape"
    }
    tensors = {}
    for node in kept:
        for position, source in enumerate(node.input):
            if source not in shapes:
                continue
            shape = shapes[source]
            if node.op_type == "Reshape":
                array = stored[source]
            elif len(shape) > 1:
                # This keeps the activations near 1 through every layer.
                array = random.standard_normal(shape, np.float32) * math.sqrt(
                    2 / math.prod(shape[1:])
                )
            elif node.op_type == "BatchNormalization" and position in {1, 4}:
                array = random.uniform(0.5, 1, shape).astype(np.float32) * position**0.5
            else:
                array = random.uniform(-0.1, 0.1, shape).astype(np.float32)
            tensors[source] = numpy_helper.from_array(array, source)
    image = next(port for port in graph.input if port.name not in stored)
    scores = onnx.helper.make_tensor_value_info(kept[-1].input[0], onnx.TensorProto.FLOAT, None)
    graph = onnx.helper.make_graph(
        kept, name, [image], [*graph.output, scores], list(tensors.values())
    )
    model = onnx.helper.make_model(graph, opset_imports=model.opset_import, ir_version=4)
    pixels = random.standard_normal((1, 3, 224, 224), np.float32)
    return cases.save(model, folder), {image.name: pixels}


def main(folder: Path, name: str) -> None:
    """Writes the case of one model."""
    if name == "minilm":
        minilm(folder)
        sizes = [(1, 1), (1, 7), (3, 33), (2, 128), (9, 16), (1, 512)]
        feeds = [tokens(batch, length, is_ragged=batch > 1) for batch, length in sizes]
    else:
        feeds = [classifier(name, folder)[1]]
    cases.write_judged(folder, feeds, rtol=0, atol=1e-4)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
