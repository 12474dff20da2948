// IEEE 754 a + b, to nearest even. 6 steps.
module nk_float_add #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    input wire [EXPONENT+FRACTION:0] b,
    output wire [EXPONENT+FRACTION:0] y
);
    localparam SIGN = EXPONENT + FRACTION;

    wire [EXPONENT-1:0] a_exponent, b_exponent;
    wire [FRACTION:0] a_significand, b_significand;
    wire a_is_finite, a_is_nan, b_is_finite, b_is_nan;
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_fields (
        .magnitude(a[SIGN-1:0]), .exponent(a_exponent), .significand(a_significand),
        .is_finite(a_is_finite), .is_nan(a_is_nan)
    );
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) b_fields (
        .magnitude(b[SIGN-1:0]), .exponent(b_exponent), .significand(b_significand),
        .is_finite(b_is_finite), .is_nan(b_is_nan)
    );

    // Step 1: order the operands by magnitude, so that a difference is never negative.
    wire swaps = a[SIGN-1:0] < b[SIGN-1:0];
    wire subtracts = a[SIGN] != b[SIGN];

    reg [FRACTION:0] greater_1, lesser_1;
    reg [EXPONENT-1:0] exponent_1, distance_1;
    reg sign_1, subtracts_1, is_finite_1, is_nan_1;
    always @(posedge clk) if (enable) begin
        greater_1 <= swaps ? b_significand : a_significand;
        lesser_1 <= swaps ? a_significand : b_significand;
        exponent_1 <= swaps ? b_exponent : a_exponent;
        distance_1 <= swaps ? b_exponent - a_exponent : a_exponent - b_exponent;
        sign_1 <= swaps ? b[SIGN] : a[SIGN];
        subtracts_1 <= subtracts;
        is_finite_1 <= a_is_finite && b_is_finite;
        is_nan_1 <= a_is_nan || b_is_nan || !a_is_finite && !b_is_finite && subtracts;
    end

    // Step 2: align. Two more bits and a sticky one round as the exact sum would.
    wire [FRACTION+2:0] aligned;
    wire sticky;
    nk_float_shift_right #(.WIDTH(FRACTION + 3), .DISTANCE_BITS(EXPONENT)) aligner (
        .a({lesser_1, 2'b00}), .distance(distance_1), .y(aligned), .sticky(sticky)
    );

    reg [FRACTION:0] greater_2;
    reg [FRACTION+3:0] lesser_2;
    reg [EXPONENT-1:0] exponent_2;
    reg sign_2, subtracts_2, is_finite_2, is_nan_2;
    always @(posedge clk) if (enable) begin
        {greater_2, lesser_2, exponent_2} <= {greater_1, aligned, sticky, exponent_1};
        {sign_2, subtracts_2} <= {sign_1, subtracts_1};
        {is_finite_2, is_nan_2} <= {is_finite_1, is_nan_1};
    end

    // Step 3: add. The extra bit at the bottom carries in the one that completes a negation.
    wire [FRACTION+5:0] sum = {1'b0, greater_2, 3'b000, 1'b1}
        + ({1'b0, lesser_2, 1'b0} ^ {(FRACTION + 6) {subtracts_2}});
    wire unused_sum = &{1'b0, sum[0]};

    reg [FRACTION+4:0] sum_3;
    reg sign_3, zero_sign_3, is_finite_3, is_nan_3;
    always @(posedge clk) if (enable) begin
        sum_3 <= sum[FRACTION+5:1];
        zero_sign_3 <= sign_2 && !subtracts_2;
        {sign_3, is_finite_3, is_nan_3} <= {sign_2, is_finite_2, is_nan_2};
    end

    // Steps 4 to 6. The top bit is the carry, so its headroom is the greater operand's exponent.
    nk_float_pack #(.EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(FRACTION + 5)) packer (
        .clk(clk), .enable(enable), .sign(sign_3), .zero_sign(zero_sign_3),
        .headroom({1'b0, exponent_2}), .magnitude(sum_3),
        .is_finite(is_finite_3), .is_nan(is_nan_3), .y(y)
    );
endmodule
