// Takes the magnitude of a float apart, with no register.
module nk_float_fields #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23
) (
    input wire [EXPONENT+FRACTION-1:0] magnitude,
    // Biased. It is 1 for zero and the subnormals, which have the scale of the least normal.
    output wire [EXPONENT-1:0] exponent,
    output wire [FRACTION:0] significand,
    output wire is_finite,
    output wire is_nan
);
    wire [EXPONENT-1:0] field = magnitude[FRACTION+:EXPONENT];
    wire is_normal = |field;
    assign exponent = {field[EXPONENT-1:1], field[0] || !is_normal};
    assign significand = {is_normal, magnitude[FRACTION-1:0]};
    assign is_finite = !(&field);
    assign is_nan = &field && |magnitude[FRACTION-1:0];
endmodule
