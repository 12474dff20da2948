"""Compare two jobs call by call, which noise upsets far less than it does bursts of calls."""

import statistics
import time

import measure
from peer import Run

SECONDS = 2


def time_ratio(first: Run, second: Run) -> float:
    """Find the median of the time of `first` over that of `second`."""
    ratios, deadline = [], time.perf_counter() + SECONDS
    while time.perf_counter() < deadline:
        a, b, c, d = map(measure.milliseconds, (first, second, second, first))
        ratios.append((a + d) / (b + c))
    return statistics.median(ratios)
