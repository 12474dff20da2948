"""Time nikola at a hundredth of each workload's size, at ten times it, and at odd sizes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

import measure
from pairs import time_ratio
from peer import Run
from rust_entries import Library
from sizes import FAMILIES, Shape
from workloads import WORKLOADS


class WrongResultError(Exception):
    """nikola and plain Rust disagree."""


@dataclass
class Scaling:
    """One workload. Each cost is a time for each step of work, over that at another size."""

    small_speed: float
    """Plain Rust's time over nikola's, at a hundredth of the work."""
    large_cost: float
    rust_large_cost: float
    odd_cost: float
    usual_bytes: int
    """The most memory that a call holds, beside its inputs and outputs."""
    large_bytes: int


def _prepare(library: Library, name: str, size: str, shape: Shape) -> dict[str, Run]:
    """Bind nikola and plain Rust to inputs of `shape`, and check the one against the other."""
    inputs = FAMILIES[name].make(np.random.default_rng(0), shape)
    slots = (f"{entry}/{size}" for entry in ("nikola", "rust-rayon"))
    runs = {slot: library.prepare(slot, name, **inputs) for slot in slots}
    # Each may be as far from the truth as the tolerance allows.
    tolerance = WORKLOADS[name].tolerance.widened(2)
    for got, want in zip(*(run() for run in runs.values()), strict=True):
        if violation := tolerance.violation(got, want):
            message = f"at {shape}: {violation}"
            raise WrongResultError(message)
    return runs


def _costs(library: Library, name: str, shapes: dict[str, Shape], rounds: int) -> dict[str, float]:
    """Find the least time for each step of work, of each entry at each of `shapes`."""
    runs: dict[str, Run] = {}
    for size, shape in shapes.items():
        runs |= _prepare(library, name, size, shape)
    return {
        slot: min(samples) / FAMILIES[name].work(shapes[slot.split("/")[1]])
        for slot, samples in measure.interleave(runs, rounds).items()
    }


def _peak_bytes(library: Library, name: str, shape: Shape) -> int:
    """Find the most memory of a first call. A later one may use what the first has kept."""
    library.prepare("nikola/a", name, **FAMILIES[name].make(np.random.default_rng(0), shape))
    return library.peak_bytes("nikola/a")


def scale(library: Library, name: str, rounds: int) -> Scaling:
    """Measure one workload."""
    family = FAMILIES[name]
    small = _costs(library, name, {"a": family.scaled(0.01)}, rounds)
    odd = _prepare(library, name, "a", family.odd)["nikola/a"]
    even = _prepare(library, name, "b", family.even)["nikola/b"]
    odd_cost = time_ratio(odd, even) * family.work(family.even) / family.work(family.odd)
    large = _costs(library, name, {"a": family.usual, "b": family.scaled(10)}, rounds)
    return Scaling(
        small_speed=small["rust-rayon/a"] / small["nikola/a"],
        large_cost=large["nikola/b"] / large["nikola/a"],
        rust_large_cost=large["rust-rayon/b"] / large["rust-rayon/a"],
        odd_cost=odd_cost,
        usual_bytes=_peak_bytes(library, name, family.usual),
        large_bytes=_peak_bytes(library, name, family.scaled(10)),
    )


def report(library: Library, names: Iterable[str], rounds: int) -> dict[str, Scaling | None]:
    """Measure and print each workload. One that gives a wrong result gets no figures."""
    print("\nOther sizes (a cost is the time for each step of work, over that at a plain size)")
    heads = ("1/100: vs Rust", "10x: cost", "Rust's", "MiB at 1x", "at 10x", "odd: cost")
    print(f"{'workload':<15}" + "".join(f"{head:>15}" for head in heads))
    results: dict[str, Scaling | None] = {}
    for name in names:
        try:
            results[name] = s = scale(library, name, rounds)
        except (WrongResultError, RuntimeError, MemoryError) as error:
            results[name] = None
            print(f"{name:<15}  FAILED {error}")
            continue
        memory = (s.usual_bytes / 2**20, s.large_bytes / 2**20)
        cells = (s.small_speed, s.large_cost, s.rust_large_cost, *memory, s.odd_cost)
        print(f"{name:<15}" + "".join(f"{cell:15.2f}" for cell in cells), flush=True)
    return results
