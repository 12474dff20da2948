"""Time first calls as a user meets them: each in a fresh process, with nothing compiled before."""

# This import comes first: it sets the environment that NumPy reads as it loads.
import run  # isort: skip

import subprocess
import sys
import tempfile
from pathlib import Path

import measure
from rust_entries import Library
from workloads import WORKLOADS

COMPILING_PEERS = ("halide", "numba")
ROUNDS = 2
"""The first may also pay for reading a compiler from the disk."""


def first_call(library: Path, entry: str, workload: str) -> float | None:
    """Give the least time of the first call in a fresh process, if `entry` has the workload."""
    command = [sys.executable, __file__, str(library), entry, workload]
    printed = [subprocess.check_output(command, text=True) for _ in range(ROUNDS)]
    return min((float(text) for text in printed if text), default=None)


def report(library: Path, names: list[str], peers: list[str]) -> dict[str, dict[str, float | None]]:
    """Measure and print them."""
    entries = ["nikola", *(peer for peer in COMPILING_PEERS if peer in peers)]
    print("\nFirst calls in ms, each in a fresh process, without imports")
    print(f"{'workload':<15}" + "".join(f"{entry:>10}" for entry in entries))
    results = {}
    for name in names:
        results[name] = {entry: first_call(library, entry, name) for entry in entries}
        cells = ("-" if ms is None else round(ms) for ms in results[name].values())
        print(f"{name:<15}" + "".join(f"{cell:>10}" for cell in cells), flush=True)
    return results


def main(library: str, entry: str, workload: str) -> None:
    """Be that fresh process."""
    with tempfile.TemporaryDirectory(prefix="nikola-bench-") as scratch:
        is_peer = entry in COMPILING_PEERS
        peer = run.load(entry) if is_peer else Library(Path(library), Path(scratch)).peer(entry)
        if workload in peer.cases:
            inputs = WORKLOADS[workload].inputs()
            print(measure.milliseconds(peer.cases[workload](**inputs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
