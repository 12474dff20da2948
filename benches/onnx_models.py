"""Times three models in nikola beside ONNX Runtime, on the same cores and the same inputs.

Usage: onnx_models.py NIKOLA_SIDE ROUNDS
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cases
import models
from measure import SETTLE_SECONDS, interleave

BURST_SECONDS = 0.6
SENTENCES = [(1, 16), (1, 128), (8, 64), (32, 32), (1, 512)]


def compare(side: str, name: str, folder: Path, feeds: Sequence[cases.Inputs], rounds: int) -> None:
    """Prints a row for each of `feeds`. Each round has a burst of calls from each side."""
    cases.write_judged(folder, feeds, rtol=0, atol=1e-4)
    peer = cases.session(folder / "model.onnx")
    cold = {**os.environ, "NIKOLA_CACHE_DIR": str(folder / "cache")}
    pipe = subprocess.PIPE
    with subprocess.Popen([side, folder], stdin=pipe, stdout=pipe, text=True, env=cold) as nikola:
        assert nikola.stdin is not None
        assert nikola.stdout is not None
        compiling = float(nikola.stdout.readline())
        for number, inputs in enumerate(feeds):
            ours, theirs = [], []
            for _ in range(rounds):
                time.sleep(SETTLE_SECONDS)
                print(number, BURST_SECONDS, file=nikola.stdin, flush=True)
                error, *times = json.loads(nikola.stdout.readline())
                ours += times
                call = partial(peer.run, None, dict(inputs))
                theirs += interleave({"peer": call}, 1, burst=BURST_SECONDS)["peer"]
            shape = "x".join(map(str, next(iter(inputs.values())).shape))
            by_median = statistics.median(theirs) / statistics.median(ours)
            speed = min(theirs) / min(ours)
            print(
                f"{name:<11}{shape:<13}{min(theirs):>10.2f}{min(ours):>10.2f}{speed:>7.2f}"
                f"{by_median:>10.2f}{error:>9.1e}{compiling:>11.1f}",
                flush=True,
            )


def main(side: str, rounds: int) -> None:
    """Prints the table."""
    print("model      input           ORT ms nikola ms  speed by median    error  compile s")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        models.minilm(folder / "minilm")
        sentences = [models.tokens(batch, length) for batch, length in SENTENCES]
        compare(side, "minilm", folder / "minilm", sentences, rounds)
        for name in ["resnet50", "squeezenet"]:
            compare(side, name, folder / name, [models.classifier(name, folder / name)[1]], rounds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
