// The last step of an operator: rounds to nearest even, and puts the float together. 1 step.
module nk_float_round #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23,
    parameter HEADROOM_BITS = EXPONENT + 1
) (
    input wire clk,
    input wire enable,
    input wire sign,
    // The biased exponent less one: how far the number is above the subnormals.
    input wire [HEADROOM_BITS-1:0] headroom,
    // Its top bit is clear only for zero and the subnormals, where `headroom` is ignored.
    input wire [FRACTION:0] significand,
    // The next bit, and whether any after that is set.
    input wire guard,
    input wire sticky,
    // Where this is clear the result is an infinity, or a NaN.
    input wire is_finite,
    input wire is_nan,
    output reg [EXPONENT+FRACTION:0] y
);
    wire is_normal = significand[FRACTION];
    wire overflows = is_normal && (|(headroom >> EXPONENT) || &headroom[EXPONENT-1:1]);
    wire goes_up = guard && (sticky || significand[0]);

    // The top bit makes the headroom an exponent. A carry out of the fraction lands there too,
    // which takes a subnormal to a normal and the greatest normal to infinity.
    wire [EXPONENT-1:0] field = is_normal ? headroom[EXPONENT-1:0] : {EXPONENT{1'b0}};
    wire [EXPONENT+FRACTION-1:0] rounded = {field, significand[FRACTION-1:0]}
        + {{(EXPONENT - 1) {1'b0}}, is_normal, {(FRACTION - 1) {1'b0}}, goes_up};
    wire [EXPONENT+FRACTION-1:0] special = {{EXPONENT{1'b1}}, is_nan, {(FRACTION - 1) {1'b0}}};

    always @(posedge clk) if (enable) begin
        y <= {sign, is_finite && !overflows ? rounded : special};
    end
endmodule
