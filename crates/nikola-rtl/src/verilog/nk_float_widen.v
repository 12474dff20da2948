// Converts a float to a format in which even its subnormals are normal. 3 steps.
module nk_float_widen #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23,
    parameter TO_EXPONENT = 11,
    parameter TO_FRACTION = 52
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    output reg [TO_EXPONENT+TO_FRACTION:0] y
);
    localparam integer MORE_BIAS = (1 << (TO_EXPONENT - 1)) - (1 << (EXPONENT - 1));

    wire [EXPONENT+1:0] a_exponent;
    wire [FRACTION:0] a_significand;
    wire a_sign, a_is_finite, a_is_nan;
    nk_float_unpack #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_unpacker (
        .clk(clk), .enable(enable), .a(a), .sign(a_sign), .exponent(a_exponent),
        .significand(a_significand), .is_finite(a_is_finite), .is_nan(a_is_nan)
    );

    wire [TO_EXPONENT-1:0] rebiased = MORE_BIAS[TO_EXPONENT-1:0]
        + {{(TO_EXPONENT - EXPONENT - 2) {a_exponent[EXPONENT+1]}}, a_exponent};
    wire is_zero = !a_significand[FRACTION];
    wire [TO_EXPONENT-1:0] field = rebiased & {TO_EXPONENT{!is_zero}} | {TO_EXPONENT{!a_is_finite}};
    // A NaN stays one by its fraction.
    wire unused_is_nan = &{1'b0, a_is_nan};

    always @(posedge clk) if (enable) begin
        y <= {a_sign, field, a_significand[FRACTION-1:0], {(TO_FRACTION - FRACTION) {1'b0}}};
    end
endmodule
