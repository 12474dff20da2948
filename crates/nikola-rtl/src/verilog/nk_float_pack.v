// Makes a float of a sum, which may have any number of leading zeros. 3 steps; `headroom` comes
// one step before the rest.
module nk_float_pack #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23,
    // At least FRACTION + 3.
    parameter WIDTH = 28
) (
    input wire clk,
    input wire enable,
    input wire sign,
    // The sign to give if `magnitude` is zero.
    input wire zero_sign,
    // The biased exponent of the top bit, less one: the farthest that it may be shifted left.
    input wire [EXPONENT:0] headroom,
    input wire [WIDTH-1:0] magnitude,
    input wire is_finite,
    input wire is_nan,
    output wire [EXPONENT+FRACTION:0] y
);
    localparam COUNT_BITS = $clog2(WIDTH);

    // Step 0: a one at the end of the headroom will stop a subnormal at its place.
    reg [WIDTH-1:0] stop_0;
    reg [EXPONENT:0] headroom_0;
    always @(posedge clk) if (enable) begin
        stop_0 <= {1'b1, {(WIDTH - 1) {1'b0}}} >> headroom;
        headroom_0 <= headroom;
    end

    // Step 1: count.
    wire [COUNT_BITS-1:0] zeros;
    nk_float_leading_zeros #(.WIDTH(WIDTH)) counter (.a(magnitude | stop_0), .count(zeros));

    reg [COUNT_BITS-1:0] zeros_1;
    reg [WIDTH-1:0] magnitude_1;
    reg [EXPONENT:0] headroom_1;
    reg sign_1, is_finite_1, is_nan_1;
    always @(posedge clk) if (enable) begin
        zeros_1 <= zeros;
        magnitude_1 <= magnitude;
        headroom_1 <= headroom_0;
        sign_1 <= |magnitude ? sign : zero_sign;
        {is_finite_1, is_nan_1} <= {is_finite, is_nan};
    end

    // Step 2: shift.
    reg [WIDTH-1:0] magnitude_2;
    reg [EXPONENT:0] headroom_2;
    reg sign_2, is_finite_2, is_nan_2;
    always @(posedge clk) if (enable) begin
        magnitude_2 <= magnitude_1 << zeros_1;
        headroom_2 <= headroom_1 - {{(EXPONENT + 1 - COUNT_BITS) {1'b0}}, zeros_1};
        {sign_2, is_finite_2, is_nan_2} <= {sign_1, is_finite_1, is_nan_1};
    end

    // Step 3.
    nk_float_round #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) rounder (
        .clk(clk), .enable(enable), .sign(sign_2), .headroom(headroom_2),
        .significand(magnitude_2[WIDTH-1-:FRACTION+1]), .guard(magnitude_2[WIDTH-FRACTION-2]),
        .sticky(|magnitude_2[WIDTH-FRACTION-3:0]), .is_finite(is_finite_2), .is_nan(is_nan_2), .y(y)
    );
endmodule
