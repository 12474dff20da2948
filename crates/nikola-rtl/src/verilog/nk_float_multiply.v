// IEEE 754 a * b, to nearest even. 7 steps.
module nk_float_multiply #(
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
    localparam COUNT_BITS = $clog2(FRACTION + 1);
    localparam integer BIAS_PLUS_ONE = 1 << (EXPONENT - 1);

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

    // Step 1: unpack.
    reg [FRACTION:0] a_1, b_1;
    reg [EXPONENT:0] exponents_1;
    reg sign_1, is_finite_1, is_nan_1;
    always @(posedge clk) if (enable) begin
        {a_1, b_1} <= {a_significand, b_significand};
        exponents_1 <= {1'b0, a_exponent} + {1'b0, b_exponent};
        sign_1 <= a[SIGN] != b[SIGN];
        is_finite_1 <= a_is_finite && b_is_finite;
        is_nan_1 <= a_is_nan || b_is_nan;
    end

    // Steps 2 to 4: multiply.
    wire [2*FRACTION+1:0] product_4;
    nk_float_product #(.WIDTH(FRACTION + 1)) multiplier (
        .clk(clk), .enable(enable), .a(a_1), .b(b_1), .y(product_4)
    );

    // Meanwhile, count the leading zeros of a subnormal operand, which the product inherits. One
    // count is enough, since two subnormals give zero.
    reg [FRACTION:0] lesser_2;
    reg [EXPONENT:0] exponents_2;
    reg sign_2, is_finite_2, is_nan_2;
    wire [COUNT_BITS-1:0] zeros;
    nk_float_leading_zeros #(.WIDTH(FRACTION + 1)) counter (.a(lesser_2), .count(zeros));

    reg [COUNT_BITS-1:0] zeros_3;
    reg [EXPONENT+1:0] headroom_3;
    reg sign_3, is_finite_3, is_nan_3;
    reg sign_4, is_finite_4, is_nan_4;
    always @(posedge clk) if (enable) begin
        lesser_2 <= a_1[FRACTION] ? b_1 : a_1;
        exponents_2 <= exponents_1;
        {sign_2, is_finite_2, is_nan_2} <= {sign_1, is_finite_1, is_nan_1};

        zeros_3 <= zeros;
        headroom_3 <= {1'b0, exponents_2} - BIAS_PLUS_ONE[EXPONENT+1:0];
        {sign_3, is_finite_3, is_nan_3} <= {sign_2, is_finite_2, is_nan_2};

        {sign_4, is_finite_4} <= {sign_3, is_finite_3};
        // Infinity times zero is NaN, and only zero has the greatest count.
        is_nan_4 <= is_nan_3 || !is_finite_3 && &zeros_3;
    end

    // Steps 5 to 7.
    nk_float_scale #(.EXPONENT(EXPONENT), .FRACTION(FRACTION), .MOST_ZEROS(FRACTION)) scaler (
        .clk(clk), .enable(enable),
        .headroom(headroom_3), .zeros({{(EXPONENT + 2 - COUNT_BITS) {1'b0}}, zeros_3}),
        .sign(sign_4), .magnitude({product_4, 1'b0}), .sticky(1'b0),
        .is_finite(is_finite_4), .is_nan(is_nan_4), .y(y)
    );
endmodule
