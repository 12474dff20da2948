"""Check and time nikola beside its peers, and print its speed against the best of them."""

# This import comes first: it sets the environment that NumPy reads as it loads.
import run  # isort: skip

import argparse
import json
import platform
import statistics
import sys
import tempfile
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path

import cold
import measure
import precompiled
import scaling
from pairs import time_ratio
from run import Result
from rust_entries import ALONE, ENTRIES, Library
from workloads import WORKLOADS

Rows = dict[str, Result]
STREAMING = ("saxpy", "dot", "blur", "scan", "filter", "histogram", "softmax", "spmv")
"""The workloads that do little with each byte."""


@dataclass
class Extra:
    """What is measured of nikola alone, on one workload."""

    traffic_bytes: int
    fast_gain: float


def best_peer(rows: Rows) -> tuple[float, str] | None:
    """Find the least time of any peer that passed, and that peer."""
    times = [(r.min_ms, name) for name, r in rows.items() if r.min_ms and name in run.CPU_PEERS]
    return min(times, default=None)


def ratio(rows: Rows, name: str) -> float | None:
    """Give the speed of `name` as a multiple of the best peer's."""
    best, least = best_peer(rows), rows[name].min_ms if name in rows else None
    return best[0] / least if best and least else None


def cell(value: float | None, width: int) -> str:
    """Format a ratio, or the lack of one."""
    return f"{'-' if value is None else f'{value:.2f}':>{width}}"


def print_rows(workload: str, rows: Rows) -> None:
    """Print the times of one workload."""
    for name, r in rows.items():
        if r.error is None:
            row = f"{r.min_ms:10.2f}{r.median_ms:11.2f}{r.first_ms:10.0f}"
            row += cell(ratio(rows, name), 8)
        else:
            row = f"  FAILED {r.error}"
        print(f"{workload:<15}{name:<13}{row}", flush=True)


def print_ratios(results: dict[str, Rows]) -> None:
    """Print each entry's ratios. One that lacks a ratio gets no mean, lest a failure flatter it."""
    print("\nSpeed against the best peer (above 1 is faster)")
    print(f"{'workload':<15}{'best peer':<12}" + "".join(f"{entry:>13}" for entry in ENTRIES))
    for workload, rows in results.items():
        best = best_peer(rows)
        cells = "".join(cell(ratio(rows, entry), 13) for entry in ENTRIES)
        print(f"{workload:<15}{best[1] if best else '-':<12}{cells}")
    means = []
    for entry in ENTRIES:
        ratios = [r for rows in results.values() if (r := ratio(rows, entry)) is not None]
        means.append(statistics.geometric_mean(ratios) if len(ratios) == len(results) else None)
    print(f"{'geometric mean':<27}" + "".join(cell(mean, 13) for mean in means))


def print_efficiency(results: dict[str, Rows], extras: dict[str, Extra], copy_rate: float) -> None:
    """Print how well nikola uses the memory and the threads, and how soon it first answers."""
    print(
        "\nnikola's share of the copy rate, its gains by threads and by Fast, and first calls in ms"
    )
    heads = ("of copy", "threads", "Fast", "nikola", "halide", "numba")
    print(f"{'workload':<15}" + "".join(f"{head:>10}" for head in heads))
    for workload, extra in extras.items():
        rows = results[workload]
        least, alone = rows["nikola"].min_ms, rows[ALONE].min_ms
        share = extra.traffic_bytes / least / 1e6 / copy_rate if least else None
        row = cell(share if workload in STREAMING else None, 10)
        row += cell(alone / least if alone and least else None, 10) + cell(extra.fast_gain, 10)
        for first in (rows[name].first_ms if name in rows else None for name in heads[3:]):
            row += f"{'-' if first is None else round(first):>10}"
        print(f"{workload:<15}{row}")


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Read the command line, which `scripts/bench --help` describes."""
    parser.add_argument("library", type=Path)
    parser.add_argument("--only")
    parser.add_argument("--peers")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", type=Path)
    parser.add_argument("--listings", type=Path)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.json and (args.json.is_dir() or not args.json.parent.is_dir()):
        parser.error(f"--json: {args.json} is not a file name in a folder that exists")
    if args.listings and not args.listings.is_dir():
        parser.error(f"--listings: no folder {args.listings}")
    return args


def choose(kind: str, text: str, known: Collection[str]) -> list[str]:
    """Split a list of names, or exit saying which is unknown."""
    names = text.split(",")
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"unknown {kind} {unknown[0]!r}; choose from {', '.join(known)}")
    return names


def compare(args: argparse.Namespace, library: Library) -> bool:
    """Run the benchmark, and say whether every result was right."""
    names = library.workloads if args.only is None else choose("workload", args.only, WORKLOADS)
    chosen = list(run.CPU_PEERS)
    if args.peers is not None:
        chosen = [] if args.peers == "none" else choose("peer", args.peers, run.CPU_PEERS)
    peers = {name: run.load(name) for name in chosen}
    peers |= {entry: library.peer(entry) for entry in (*ENTRIES, ALONE)}

    cores = measure.usable_cores()
    copy = {threads: measure.copy_bandwidth(threads) for threads in sorted({1, cores})}
    for threads, rate in copy.items():
        print(f"host memory copy on {threads} thread(s): {rate:.1f} GB/s read + written")
    print(f"{'workload':<15}{'entry':<13}{'min ms':>10}{'median ms':>11}{'first ms':>10}   speed")
    results: dict[str, Rows] = {}
    extras: dict[str, Extra] = {}
    ahead: dict[str, precompiled.Figures] = {}
    for name in names:
        results[name] = run.benchmark(WORKLOADS[name], peers, args.rounds)
        print_rows(name, results[name])
        if not any(results[name][entry].error for entry in ENTRIES):
            fast_gain = time_ratio(library.runs["nikola"], library.runs["nikola-fast"])
            extras[name] = Extra(library.traffic("nikola"), fast_gain)
            ahead[name] = precompiled.compare(library, WORKLOADS[name])
        for entry in ENTRIES:
            if args.listings and entry in results[name] and (listing := library.listing(entry)):
                (args.listings / f"{name}.{entry}.c").write_text(listing)
    print_ratios(results)
    print_efficiency(results, extras, max(copy.values()))
    precompiled.report(ahead)
    starts = {} if args.no_cold else cold.report(args.library, names, chosen)
    sizes = {} if args.no_sizes else scaling.report(library, names, args.rounds)

    if args.json:
        document = {
            "machine": {"platform": platform.platform(), "cores": cores},
            "versions": run.versions(),
            "copy_gb_per_s_by_threads": copy,
            "results": {w: {p: asdict(r) for p, r in rows.items()} for w, rows in results.items()},
            "extras": {name: asdict(extra) for name, extra in extras.items()},
            "precompiled": {name: asdict(figures) for name, figures in ahead.items()},
            "cold_ms": starts,
            "sizes": {name: figures and asdict(figures) for name, figures in sizes.items()},
        }
        args.json.write_text(json.dumps(document, indent=2) + "\n")
    has_error = any(r.error for rows in results.values() for r in rows.values())
    has_same_bits = all(figures.has_same_bits for figures in ahead.values())
    return not has_error and has_same_bits and all(sizes.values())


def main() -> int:
    """Run the command; the exit status is 1 if anything failed or gave a wrong result."""
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--no-sizes", action="store_true")
    parser.add_argument("--no-cold", action="store_true")
    args = parse_arguments(parser)
    with tempfile.TemporaryDirectory(prefix="nikola-bench-") as scratch:
        return 0 if compare(args, Library(args.library, Path(scratch))) else 1


if __name__ == "__main__":
    sys.exit(main())
