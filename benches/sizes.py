"""Each workload's inputs at other sizes, and how much work a size is."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from workloads import WORKLOADS, Array, Arrays

Shape = tuple[int, ...]
EVEN, ODD = (1024, 1024), (1000, 1003)
ODD_LENGTH = (1001 * 1003,)
"""1000 x 1003 elements would fill whole vectors."""


@dataclass(frozen=True)
class Family:
    """A workload at any size. Its work is the product of a shape, to the `power`."""

    make: Callable[[Generator, Shape], Arrays]
    usual: Shape
    even: Shape = EVEN
    odd: Shape = ODD
    power: int = 1
    fixed: int = 0
    """How many of the last extents keep their size when the work is scaled."""

    def work(self, shape: Shape) -> float:
        """Count the steps that any algorithm of the usual kind takes."""
        return float(math.prod(shape)) ** self.power

    def scaled(self, factor: float) -> Shape:
        """Find the shape that is about `factor` times the usual work."""
        free = len(self.usual) - self.fixed
        each = factor ** (1 / (free * self.power))
        return (*(round(extent * each) for extent in self.usual[:free]), *self.usual[free:])


def _uniform(rng: Generator, shape: int | Shape, low: float = 0, high: float = 1) -> Array:
    return low + (high - low) * rng.random(shape, dtype=np.float32)


def _repeated(name: str, *usual: int, odd: Shape = ODD_LENGTH, even: Shape = EVEN) -> Family:
    """Cut short or repeat the usual inputs, which are vectors, or matrices of the usual shape."""

    def make(_: Generator, shape: Shape) -> Arrays:
        extents = shape if len(usual) > 1 else math.prod(shape)
        return {key: np.resize(array, extents) for key, array in WORKLOADS[name].inputs().items()}

    return Family(make, usual, even, ODD if len(usual) > 1 else odd)


def _plane(_: Generator, shape: Shape) -> Arrays:
    im, re = (np.arange(extent, dtype=np.float32) / extent for extent in shape)
    return {"re": -2 + 2.5 * re, "im": -1.25 + 2.5 * im}


def _bodies(rng: Generator, shape: Shape) -> Arrays:
    return {
        "pos": _uniform(rng, (3, *shape), -1, 1),
        "mass": _uniform(rng, shape, 0.5, 1.5) / shape[0],
    }


def _clusters(rng: Generator, shape: Shape) -> Arrays:
    count, clusters, dimensions = shape
    centroids = _uniform(rng, (clusters, dimensions), -1, 1)
    points = _uniform(rng, (1 << 16, dimensions), -1, 1)
    # Near-ties are dropped, so that the labels do not depend on rounding.
    nearest = np.sort((centroids**2).sum(axis=1) - 2 * points @ centroids.T, axis=1)
    clear = points[nearest[:, 1] - nearest[:, 0] > 1e-3]
    return {"points": np.resize(clear, (count, dimensions)), "centroids": centroids}


def _sparse_matrix(rng: Generator, shape: Shape) -> Arrays:
    rows = math.prod(shape)
    lengths = np.minimum(rng.lognormal(2, 1.25, rows), 4096).astype(np.int64)
    offsets = np.concatenate(([0], np.cumsum(lengths))).astype(np.int32)
    columns = rng.integers(0, rows, offsets[-1], dtype=np.int32)
    values, x = _uniform(rng, columns.size), _uniform(rng, rows)
    return {"offsets": offsets, "columns": columns, "values": values, "x": x}


def _factors(rng: Generator, shape: Shape) -> Arrays:
    rows, inner, columns = shape
    return {"a": _uniform(rng, (rows, inner), -1, 1), "b": _uniform(rng, (inner, columns), -1, 1)}


def _keys(rng: Generator, shape: Shape) -> Arrays:
    return {"keys": rng.integers(0, 1 << 32, math.prod(shape), dtype=np.uint32)}


FAMILIES = {
    "saxpy": _repeated("saxpy", 1 << 24),
    "dot": _repeated("dot", 1 << 24),
    "black_scholes": _repeated("black_scholes", 1 << 22),
    "mandelbrot": Family(_plane, EVEN),
    "american": _repeated("american", 1024, even=(1024,), odd=(1003,)),
    "nbody": Family(_bodies, (8192,), (4096,), (4003,), power=2),
    "blur": _repeated("blur", 4096, 4096),
    "heat": _repeated("heat", 2048, 2048),
    "scan": _repeated("scan", 1 << 24),
    "filter": _repeated("filter", 1 << 24),
    "histogram": _repeated("histogram", 1 << 25),
    "softmax": _repeated("softmax", 4096, 2048),
    "kmeans": Family(_clusters, (1 << 18, 64, 16), (1 << 18, 64, 16), (250_003, 63, 17), fixed=2),
    "spmv": Family(_sparse_matrix, (1 << 19,), (512, 512), (500, 503)),
    "matmul": Family(_factors, (1024, 1024, 1024), (1024, 1024, 1024), (1000, 1001, 1003)),
    "sort": Family(_keys, (1 << 22,), odd=ODD_LENGTH),
}

GPU_SHAPES: dict[str, tuple[Shape, Shape]] = {
    "saxpy": ((1 << 27,), (20_003,)),
    "dot": ((1 << 27,), (20_003,)),
    "black_scholes": ((1 << 26,), (5003,)),
    "mandelbrot": ((4096, 4096), (48, 52)),
    "american": ((1 << 15,), (3,)),
    "nbody": ((1 << 16,), (301,)),
    "blur": ((16_384, 8192), (70, 132)),
    "heat": ((8192, 8192), (34, 68)),
    "scan": ((1 << 27,), (20_003,)),
    "filter": ((1 << 27,), (20_003,)),
    "histogram": ((1 << 29,), (50_003,)),
    "softmax": ((1 << 16, 2048), (9, 2048)),
    "kmeans": ((1 << 22, 64, 16), (1003, 8, 16)),
    "spmv": ((1 << 22,), (1003,)),
    "matmul": ((4096, 4096, 4096), (132, 68, 140)),
    "sort": ((1 << 26,), (20_003,)),
}
"""A shape that hides a large GPU's launches and overflows its cache, and one to try things with."""
