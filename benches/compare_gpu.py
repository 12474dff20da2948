"""Check and time nikola on a GPU beside its peers there."""

# This import comes first: it sets the environment that NumPy and JAX read as they load.
import run  # isort: skip

import argparse
import gc
import json
import platform
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

import measure
from compare import STREAMING, Rows, cell, choose, parse_arguments
from cuda_driver import COPY_BYTES, DriverError, Gpu
from peer import Peer
from run import Result
from rust_entries import GPU_ENTRIES, Library
from sizes import FAMILIES, GPU_SHAPES, Shape
from workloads import WORKLOADS, Arrays

BURST_SECONDS = 0.08
LIBRARIES = {
    "dot": "cuBLAS",
    "scan": "CUB",
    "spmv": "cuSPARSE",
    "matmul": "cuBLAS",
    "sort": "Thrust",
}
"""The workloads for which CuPy calls one of NVIDIA's libraries. Thrust sorts with CUB."""
LONGER_SUMS = ("nbody", "matmul")
"""The workloads whose rounding errors grow with their size, against an absolute tolerance."""


@dataclass
class Speeds:
    """One entry's speed on one workload, as a multiple of each yardstick's."""

    best_peer: float | None
    library: float | None
    copy: float | None


@dataclass
class Contest:
    """One workload."""

    shape: Shape
    traffic_bytes: int
    results: Rows
    best_peer: str | None = None
    library: str | None = None
    speeds: dict[str, Speeds] = field(default_factory=dict)


def reference(library: Library, name: str, inputs: Arrays) -> Arrays:
    """Compute the outputs in plain Rust, since most of NumPy's references would take minutes."""
    if name == "matmul":
        return WORKLOADS[name].expected(inputs)
    outputs = library.prepare("rust-rayon", name, **inputs)()
    return {f"output {number}": array for number, array in enumerate(outputs)}


def contest(
    library: Library, name: str, shape: Shape, peers: dict[str, Peer], rounds: int
) -> Contest:
    """Check every entry and peer. Unless `rounds` is zero, time those that pass."""
    inputs = FAMILIES[name].make(np.random.default_rng(0), shape)
    expected = reference(library, name, inputs)
    # The reference may be as far from the truth as the tolerance allows.
    tolerance = WORKLOADS[name].tolerance.widened(4 if name in LONGER_SUMS else 2)
    workload = replace(WORKLOADS[name], tolerance=tolerance)
    admitted = {
        entry: run.admit(workload, peer, inputs, expected)
        for entry, peer in peers.items()
        if name in peer.cases
    }
    results = {
        entry: result if rounds else Result(error=result.error)
        for entry, (result, _) in admitted.items()
    }
    if rounds:
        runs = {entry: call for entry, (_, call) in admitted.items() if call}
        for entry, samples in measure.interleave(runs, rounds, 0, BURST_SECONDS).items():
            results[entry].record(samples)
    # Every output of a streaming workload has the reference's type.
    traffic = sum(array.nbytes for array in (*inputs.values(), *expected.values()))
    return Contest(shape, traffic, results)


def rate(name: str, outcome: Contest, copy_rate: float) -> None:
    """Fill in the speeds of the entries that were timed."""
    times = {entry: r.min_ms for entry, r in outcome.results.items() if r.min_ms}
    peers = [entry for entry in times if entry in run.GPU_PEERS]
    outcome.best_peer = min(peers, key=times.__getitem__, default=None)
    outcome.library = LIBRARIES.get(name)
    yardsticks = (
        times[outcome.best_peer] if outcome.best_peer else None,
        times.get("cupy-gpu") if outcome.library else None,
        outcome.traffic_bytes / copy_rate / 1e6 if name in STREAMING else None,
    )
    for entry in GPU_ENTRIES:
        if entry in times:
            outcome.speeds[entry] = Speeds(*(ms and ms / times[entry] for ms in yardsticks))


def geometric_mean(contests: dict[str, Contest], entry: str) -> float | None:
    """Average the speeds against the best peer, unless one is missing and so might flatter it."""
    speeds = (outcome.speeds.get(entry) for outcome in contests.values())
    ratios = [speed.best_peer for speed in speeds if speed and speed.best_peer]
    return statistics.geometric_mean(ratios) if len(ratios) == len(contests) else None


def print_rows(name: str, results: Rows) -> None:
    """Print the times of one workload."""
    for entry, r in results.items():
        if r.error is not None:
            row = f"  FAILED {r.error}"
        elif r.min_ms is None:
            row = "  correct (emulated)"
        else:
            row = f"{r.min_ms:10.3f}{r.median_ms:11.3f}{r.first_ms:10.0f}"
        print(f"{name:<15}{entry:<16}{row}", flush=True)


def print_speeds(contests: dict[str, Contest]) -> None:
    """Print each entry's speed against each yardstick."""
    heads = "".join(f"{head:>9}" for head in ("peer", "library", "copy"))
    print("\nSpeed against the best peer, NVIDIA's library and a copy (above 1 is faster)")
    print(" " * 36 + "".join(f"{entry:>27}" for entry in GPU_ENTRIES))
    print(f"{'workload':<15}{'best peer':<12}{'library':<9}" + heads * len(GPU_ENTRIES))
    for name, outcome in contests.items():
        speeds = (outcome.speeds.get(entry, Speeds(None, None, None)) for entry in GPU_ENTRIES)
        cells = "".join(cell(value, 9) for speed in speeds for value in asdict(speed).values())
        print(f"{name:<15}{outcome.best_peer or '-':<12}{outcome.library or '-':<9}{cells}")
    means = (cell(geometric_mean(contests, entry), 9) for entry in GPU_ENTRIES)
    print(f"{'geometric mean':<36}" + (" " * 18).join(means))


def load_peers(text: str | None) -> tuple[dict[str, Peer], dict[str, str]]:
    """Import the chosen peers. One that cannot run is a failure, but does not stop the rest."""
    names = list(run.GPU_PEERS)
    if text is not None:
        names = [] if text == "none" else choose("peer", text, run.GPU_PEERS)
    peers, absent = {}, {}
    for name in names:
        try:
            peers[name] = run.load(name)
        except SystemExit as refusal:
            absent[name] = str(refusal)
            print(f"FAILED {refusal}", flush=True)
    return peers, absent


def compare(args: argparse.Namespace, library: Library, gpu: Gpu) -> bool:
    """Run the benchmark, and say whether every entry and peer ran and was right."""
    names = library.workloads if args.only is None else choose("workload", args.only, WORKLOADS)
    if gpu.is_emulated and not (args.small and args.peers == "none"):
        sys.exit("this GPU is emulated, so it needs --small and --peers none")
    others, absent = load_peers(args.peers)
    peers = {entry: library.peer(entry) for entry in GPU_ENTRIES} | others

    copy_rate = gpu.copy_bandwidth(COPY_BYTES >> 10 if gpu.is_emulated else COPY_BYTES)
    if gpu.is_emulated:
        print("The GPU is emulated: results are checked, and nothing is timed.")
    else:
        print(f"{gpu.name}; device memory copy: {copy_rate:.0f} GB/s read + written")
        print(f"{'workload':<15}{'entry':<16}{'min ms':>10}{'median ms':>11}{'first ms':>10}")
    setting = {
        "machine": {"platform": platform.platform(), "gpu": gpu.name, "emulated": gpu.is_emulated},
        "versions": run.versions(),
        "sizes": "small" if args.small else "large",
        "copy_gb_per_s": None if gpu.is_emulated else copy_rate,
        "absent_peers": absent,
    }
    contests: dict[str, Contest] = {}
    for name in dict.fromkeys(names):
        large, small = GPU_SHAPES[name]
        rounds = 0 if gpu.is_emulated else args.rounds
        contests[name] = contest(library, name, small if args.small else large, peers, rounds)
        rate(name, contests[name], copy_rate)
        print_rows(name, contests[name].results)
        for entry in GPU_ENTRIES:
            if args.listings and (listing := library.listing(entry)):
                (args.listings / f"{name}.{entry}.cu").write_text(listing)
        # It is written each time, so that a run that is cut short keeps what it has.
        if args.json:
            remaining = [later for later in names if later not in contests]
            means = {e: None if remaining else geometric_mean(contests, e) for e in GPU_ENTRIES}
            workloads = {done: asdict(outcome) for done, outcome in contests.items()}
            figures = {"workloads": workloads, "not_run": remaining, "geometric_mean": means}
            args.json.write_text(json.dumps(setting | figures, indent=2) + "\n")
        library.release()
        gc.collect()
        for peer in others.values():
            peer.release()
    if not gpu.is_emulated:
        print_speeds(contests)
    return not absent and not any(r.error for c in contests.values() for r in c.results.values())


def main() -> int:
    """Run the command; the exit status is 1 if anything failed or gave a wrong result."""
    parser = argparse.ArgumentParser(prog="scripts/bench --gpu", description=__doc__)
    parser.add_argument("--small", action="store_true")
    args = parse_arguments(parser)
    with tempfile.TemporaryDirectory(prefix="nikola-bench-") as scratch:
        try:
            return 0 if compare(args, Library(args.library, Path(scratch)), Gpu()) else 1
        except DriverError as error:
            sys.exit(f"cannot use the GPU: {error}")


if __name__ == "__main__":
    sys.exit(main())
