"""What the example `embed` should find, by the model's own tokenizer and ONNX Runtime.

Usage: similarities.py FOLDER QUERY SENTENCE...
It puts the model in the folder, and prints the cosine of each sentence with the query.
"""

import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import cases
import models


def main(folder: Path, sentences: list[str]) -> None:
    """Embeds each sentence by itself, so that no padding is involved."""
    judge = cases.session(models.minilm(folder))
    tokenizer = Tokenizer.from_file(hf_hub_download(models.MINILM, "tokenizer.json")).compile()
    directions = []
    for sentence in sentences:
        encoded = tokenizer.encode(sentence)
        ids = np.array([encoded.ids])[:, : sum(encoded.attention_mask)]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean = judge.run(None, inputs)[0][0].mean(axis=0)
        directions.append(mean / np.linalg.norm(mean))
    for direction in directions[1:]:
        print(direction @ directions[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
