"""Reports what Verilog takes of an ECP5, and how fast it can be clocked. Nothing runs on a board.

With no design named, it measures the f32 operators for arithmetic. A latch or a combinational loop
is an error.
"""

import argparse
import sys
from pathlib import Path

from ecp5 import Figures, ToolError, measure, workspace
from operators import OPERATORS

VERILOG = Path(__file__).resolve().parents[2] / "crates/nikola-rtl/src/verilog"
USUAL = ["f32_add", "f32_multiply", "f32_multiply_add", "f32_divide", "f32_sqrt"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench-rtl", description=__doc__)
    parser.add_argument(
        "operators", nargs="*", metavar="OPERATOR", help=f"`all`, or any of {', '.join(OPERATORS)}"
    )
    parser.add_argument(
        "--design",
        nargs=2,
        action="append",
        default=[],
        metavar=("FOLDER", "TOP"),
        help="measure the module TOP of a folder that has each module in NAME.v; may be repeated",
    )
    parser.add_argument(
        "--seeds",
        type=int,
        default=3,
        metavar="N",
        help="placements to take the median of; 0 only counts cells (default: 3)",
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the tools' logs here")
    arguments = parser.parse_args()

    if arguments.seeds < 0:
        parser.error("--seeds cannot be negative")
    if arguments.operators == ["all"]:
        arguments.operators = list(OPERATORS)
    if not arguments.operators and not arguments.design:
        arguments.operators = USUAL
    for name in arguments.operators:
        if name not in OPERATORS:
            parser.error(f"unknown operator '{name}'; try --help")
    for folder, top in arguments.design:
        if not (Path(folder) / f"{top}.v").is_file():
            parser.error(f"there is no {top}.v in {folder}")
    return arguments


def print_row(name: str, figures: Figures) -> None:
    mhz = "-" if figures.mhz is None else f"{figures.mhz:.1f}"
    cells = [name, figures.luts, figures.registers, figures.dsps, figures.block_rams, mhz]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    arguments = parse_arguments()
    print("| Design | LUTs | Registers | DSPs | Block RAMs | MHz |")
    print("|---|--:|--:|--:|--:|--:|", flush=True)
    for name in arguments.operators:
        with workspace(VERILOG, arguments.keep and arguments.keep / name) as folder:
            (folder / f"{name}.v").write_text(OPERATORS[name].registered(name))
            print_row(name, measure(folder, name, arguments.seeds))
    for sources, top in arguments.design:
        with workspace(Path(sources), arguments.keep and arguments.keep / top) as folder:
            print_row(top, measure(folder, top, arguments.seeds))


if __name__ == "__main__":
    try:
        main()
    except ToolError as error:
        sys.exit(str(error))
