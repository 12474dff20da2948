// Takes a float apart, and makes a subnormal normal at the price of a wider exponent. 2 steps.
module nk_float_unpack #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    output reg sign,
    // Biased, in two's complement.
    output reg [EXPONENT+1:0] exponent,
    // Its top bit is clear only for zero.
    output reg [FRACTION:0] significand,
    output reg is_finite,
    output reg is_nan
);
    localparam COUNT_BITS = $clog2(FRACTION + 1);

    wire [EXPONENT-1:0] a_exponent;
    wire [FRACTION:0] a_significand;
    wire a_is_finite, a_is_nan;
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_fields (
        .magnitude(a[EXPONENT+FRACTION-1:0]), .exponent(a_exponent), .significand(a_significand),
        .is_finite(a_is_finite), .is_nan(a_is_nan)
    );
    wire [COUNT_BITS-1:0] zeros;
    nk_float_leading_zeros #(.WIDTH(FRACTION + 1)) counter (.a(a_significand), .count(zeros));

    reg [COUNT_BITS-1:0] zeros_1;
    reg [EXPONENT-1:0] exponent_1;
    reg [FRACTION:0] significand_1;
    reg sign_1, is_finite_1, is_nan_1;
    always @(posedge clk) if (enable) begin
        {zeros_1, exponent_1, significand_1} <= {zeros, a_exponent, a_significand};
        {sign_1, is_finite_1, is_nan_1} <= {a[EXPONENT+FRACTION], a_is_finite, a_is_nan};

        significand <= significand_1 << zeros_1;
        exponent <= {2'b00, exponent_1} - {{(EXPONENT + 2 - COUNT_BITS) {1'b0}}, zeros_1};
        {sign, is_finite, is_nan} <= {sign_1, is_finite_1, is_nan_1};
    end
endmodule
