"""Draws the results that `scripts/bench --json` wrote, as the SVG of the manual.

Usage: chart.py RESULTS.json > docs/speed.svg
"""

import json
import math
import sys
from pathlib import Path

PEERS = {"halide": "#d55e00", "numba": "#009e73", "jax": "#cc79a7", "numpy": "#e69f00"}
COLOURS = {**PEERS, "rust-rayon": "#777777", "nikola": "#0072b2"}
NAMES = {"halide": "Halide", "numba": "Numba", "jax": "JAX", "numpy": "NumPy"}
LEFT, TOP, ROW, DOUBLING = 130, 64, 24, 80
LEAST, MOST = -5, 2
"""The ends of the axis, as powers of two. A speed beyond them is drawn at the end."""

Results = dict[str, dict[str, dict[str, float | None]]]


def place(speed: float) -> float:
    """Give the distance of a speed from the chart's left edge."""
    return round(LEFT + DOUBLING * (min(max(math.log2(speed), LEAST), MOST) - LEAST), 1)


def label(x: float, y: float, words: str, anchor: str = "start") -> str:
    """Write words whose middle is at height `y`."""
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{words}</text>'


def dot(x: float, y: float, entry: str) -> str:
    """Draw an entry's mark."""
    return (
        f'<circle cx="{x}" cy="{y}" r="{6 if entry == "nikola" else 4}" fill="{COLOURS[entry]}"/>'
    )


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    """Draw a line."""
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}"/>'


def chart(results: Results) -> list[str]:
    """Draw a row for each workload, with a mark for each entry that passed."""
    right, bottom = place(2**MOST), TOP + ROW * len(results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 30}" height="{bottom + 30}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(LEFT, 16, "Speed against the best peer: to the right is faster"),
    ]
    for number, entry in enumerate(reversed(COLOURS)):
        x = LEFT + 6.0 + 95 * number
        parts += [dot(x, 40, entry), label(x + 11, 40, NAMES.get(entry, entry))]
    for power in range(LEAST, MOST + 1):
        x, words = place(2**power), f"{2**power}" if power >= 0 else f"1/{2**-power}"
        parts.append(line(x, TOP - 8, x, bottom, "#ddd" if power else "black"))
        parts.append(label(x, bottom + 14, words + " or less" * (power == LEAST), "middle"))
    for number, (workload, rows) in enumerate(results.items()):
        y = TOP + ROW * number + 8
        times = {e: time for e in COLOURS if e in rows and (time := rows[e]["min_ms"])}
        peers = [time for entry, time in times.items() if entry in PEERS]
        if not peers:
            sys.exit(f"no peer ran {workload}, so there is nothing to measure against")
        parts += [label(LEFT - 14, y, workload, "end"), line(LEFT, y, right, y, "#eee")]
        parts += [dot(place(min(peers) / times[e]), y, e) for e in reversed(times)]
    return [*parts, "</svg>"]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("\n".join(chart(json.loads(Path(sys.argv[1]).read_text())["results"])))
