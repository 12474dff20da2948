// IEEE 754 a / b, to nearest even. FRACTION + 8 steps.
module nk_float_divide #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    input wire [EXPONENT+FRACTION:0] b,
    output wire [EXPONENT+FRACTION:0] y
);
    // The significand, a guard bit, and one more because the first may be zero.
    localparam DIGITS = FRACTION + 3;
    localparam integer BIAS_LESS_TWO = (1 << (EXPONENT - 1)) - 3;
    // So far below the subnormals that any quotient rounds to zero.
    localparam [EXPONENT+1:0] VANISHING = {2'b11, {EXPONENT{1'b0}}};

    // 2 steps: unpack.
    wire [EXPONENT+1:0] a_exponent;
    wire [FRACTION:0] a_significand;
    wire a_sign, a_is_finite, a_is_nan;
    nk_float_unpack #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_unpacker (
        .clk(clk), .enable(enable), .a(a), .sign(a_sign), .exponent(a_exponent),
        .significand(a_significand), .is_finite(a_is_finite), .is_nan(a_is_nan)
    );
    wire [EXPONENT+1:0] b_exponent;
    wire [FRACTION:0] b_significand;
    wire b_sign, b_is_finite, b_is_nan;
    nk_float_unpack #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) b_unpacker (
        .clk(clk), .enable(enable), .a(b), .sign(b_sign), .exponent(b_exponent),
        .significand(b_significand), .is_finite(b_is_finite), .is_nan(b_is_nan)
    );
    wire a_is_zero = !a_significand[FRACTION];
    wire b_is_zero = !b_significand[FRACTION];

    // DIGITS steps: divide.
    wire [DIGITS-1:0] quotient;
    wire [FRACTION:0] remainder;
    nk_long_division #(.STEPS(DIGITS), .DIVISOR_BITS(FRACTION + 1)) divider (
        .clk(clk), .enable(enable), .head(a_significand >> 1),
        .tail({a_significand[0], {(DIGITS - 1) {1'b0}}}), .divisor(b_significand),
        .quotient(quotient), .remainder(remainder)
    );

    wire [EXPONENT+1:0] difference = a_exponent - b_exponent + BIAS_LESS_TWO[EXPONENT+1:0];
    wire [EXPONENT+1:0] headroom;
    nk_float_delay #(.WIDTH(EXPONENT + 2), .STEPS(DIGITS - 1)) headroom_beside (
        .clk(clk), .enable(enable), .a(b_is_finite ? difference : VANISHING), .y(headroom)
    );

    wire gives_nan = a_is_nan || b_is_nan || a_is_zero && b_is_zero || !a_is_finite && !b_is_finite;
    wire gives_finite = a_is_finite && !b_is_zero && !b_is_nan;
    wire sign, is_finite, is_nan;
    nk_float_delay #(.WIDTH(3), .STEPS(DIGITS)) flags_beside (
        .clk(clk), .enable(enable),
        .a({a_sign != b_sign, gives_finite, gives_nan}), .y({sign, is_finite, is_nan})
    );

    // 3 steps.
    nk_float_scale #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) scaler (
        .clk(clk), .enable(enable), .headroom(headroom), .zeros({(EXPONENT + 2) {1'b0}}),
        .sign(sign), .magnitude(quotient), .sticky(|remainder),
        .is_finite(is_finite), .is_nan(is_nan), .y(y)
    );
endmodule
