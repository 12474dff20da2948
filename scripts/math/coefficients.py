#!/usr/bin/env python3
"""Derives the math library's coefficients and constants, and writes them as Rust."""

import argparse
import sys
import textwrap
from multiprocessing import Pool
from pathlib import Path

from remez import Real, rounded
from tables import DOUBLE, SINGLE, TABLES, Table

OUTPUT = Path(__file__).resolve().parents[2] / "crates/nikola-lang/src/library/math/coefficients.rs"
HEADER = """\
//! Written by `scripts/math/coefficients.py`: do not edit.
//!
//! A polynomial starts at its constant term. Its error is the largest relative error that it
//! causes in the function when evaluated exactly.

#![allow(clippy::approx_constant, clippy::excessive_precision, reason = "derived, not typed in")]

use super::format::Table;
"""


def literal(number: Real, bits: int) -> str:
    """The shortest decimal that reads back as `number`."""
    candidates = (f"{float(number):.{digits}e}" for digits in range(17))
    shortest = next(text for text in candidates if rounded(text, bits) == number)
    return repr(float(shortest))


def rust(table: Table) -> str:
    lines = [f"/// {table.__doc__}", f"pub const {table.__name__.upper()}: Table = Table {{"]
    for field, bits in (("single", SINGLE), ("double", DOUBLE)):
        row = table(bits)
        numbers = ", ".join(literal(number, bits) for number in row.numbers)
        if row.note:
            lines.append(f"    // {row.note}")
        lines += textwrap.wrap(
            f"{field}: &[{numbers}],",
            width=100,
            initial_indent=" " * 4,
            subsequent_indent=" " * 8,
            break_on_hyphens=False,
        )
    return "\n".join([*lines, "};\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the file is out of date")
    check = parser.parse_args().check
    with Pool() as pool:
        text = "\n".join([HEADER, *pool.map(rust, TABLES, chunksize=1)])
    if not check:
        OUTPUT.write_text(text)
    elif not OUTPUT.exists() or OUTPUT.read_text() != text:
        sys.exit(f"{OUTPUT} is out of date: run scripts/math/coefficients.py")


if __name__ == "__main__":
    main()
