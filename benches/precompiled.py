"""Hold each precompiled workload to the one that is compiled at run time."""

import statistics
from dataclasses import dataclass

import measure
from pairs import time_ratio
from rust_entries import PRECOMPILED, Library
from workloads import Workload


@dataclass
class Figures:
    """One workload, precompiled."""

    has_same_bits: bool
    speed: float
    load_ms: float
    """The first call, less a later one."""


def compare(library: Library, workload: Workload) -> Figures:
    """Run both on the same arrays, call by call."""
    late = library.prepare("nikola", workload.name, **workload.inputs())
    early = library.prepare_twin(PRECOMPILED, workload.name, of="nikola")
    outputs = list(late())
    wanted = [array.tobytes() for array in outputs]
    for array in outputs:
        array.fill(1)
    first, second = measure.milliseconds(early), measure.milliseconds(early)
    has_same_bits = [array.tobytes() for array in early()] == wanted
    return Figures(has_same_bits, time_ratio(late, early), first - second)


def report(results: dict[str, Figures]) -> None:
    """Print them."""
    print("\nPrecompiled, against compiled at run time")
    print(f"{'workload':<15}{'bits':>10}{'speed':>10}{'load ms':>10}")
    for name, r in results.items():
        bits = "same" if r.has_same_bits else "DIFFER"
        print(f"{name:<15}{bits:>10}{r.speed:10.2f}{r.load_ms:10.1f}")
    if results:
        mean = statistics.geometric_mean(r.speed for r in results.values())
        print(f"{'geometric mean':<25}{mean:10.2f}")
