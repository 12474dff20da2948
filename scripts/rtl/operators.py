"""The operators to measure, each behind registers so that its first step is timed too."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Operator:
    module: str
    parameters: dict[str, int]
    operand_bits: list[int]
    result_bits: int

    def registered(self, top: str) -> str:
        """The Verilog of a module that holds the operands and `enable` in registers."""
        ports = list(zip("abc", self.operand_bits, strict=False))
        parameters = ", ".join(f".{name}({value})" for name, value in self.parameters.items())
        operands = "".join(f".{port}({port}_held), " for port, _ in ports)
        lines = [
            f"module {top} (",
            "    input wire clk, input wire enable,",
            *(f"    input wire [{bits - 1}:0] {port}," for port, bits in ports),
            f"    output wire [{self.result_bits - 1}:0] y",
            ");",
            "    reg enable_held;",
            *(f"    reg [{bits - 1}:0] {port}_held;" for port, bits in ports),
            "    always @(posedge clk) enable_held <= enable;",
            *(f"    always @(posedge clk) if (enable_held) {p}_held <= {p};" for p, _ in ports),
            f"    {self.module} #({parameters}) unit (",
            f"        .clk(clk), .enable(enable_held), {operands}.y(y)",
            "    );",
            "endmodule",
        ]
        return "\n".join(lines) + "\n"


F32 = {"EXPONENT": 8, "FRACTION": 23}
F64 = {"EXPONENT": 11, "FRACTION": 52}


def on_floats(bits: int, fields: dict[str, int]) -> dict[str, Operator]:
    name = f"f{bits}"
    arities = {"add": 2, "multiply": 2, "multiply_add": 3, "divide": 2, "sqrt": 1}
    table = {
        f"{name}_{op}": Operator(f"nk_float_{op}", fields, [bits] * arity, bits)
        for op, arity in arities.items()
    }
    for mode, op in enumerate(["round_even", "floor", "ceil", "trunc"]):
        table[f"{name}_{op}"] = Operator("nk_float_integral", fields | {"MODE": mode}, [bits], bits)
    for width in (8, 32, 64):
        integer = fields | {"BITS": width, "IS_SIGNED": 1}
        table[f"{name}_to_i{width}"] = Operator("nk_float_to_int", integer, [bits], width)
        table[f"i{width}_to_{name}"] = Operator("nk_float_from_int", integer, [width], bits)
    return table


def division(bits: int) -> Operator:
    widths = {"DIVIDEND_BITS": bits, "DIVISOR_BITS": bits}
    return Operator("nk_divide", widths, [bits, bits], 2 * bits)


OPERATORS = {
    **on_floats(32, F32),
    **on_floats(64, F64),
    "f32_to_f64": Operator(
        "nk_float_widen", F32 | {f"TO_{k}": v for k, v in F64.items()}, [32], 64
    ),
    "f64_to_f32": Operator(
        "nk_float_narrow", F64 | {f"TO_{k}": v for k, v in F32.items()}, [64], 32
    ),
    "u16_divide": division(16),
    "u32_divide": division(32),
}
