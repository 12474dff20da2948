// Converts a float to a smaller format, to nearest even. 5 steps.
module nk_float_narrow #(
    parameter EXPONENT = 11,
    parameter FRACTION = 52,
    parameter TO_EXPONENT = 8,
    parameter TO_FRACTION = 23
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    output wire [TO_EXPONENT+TO_FRACTION:0] y
);
    localparam SIGN = EXPONENT + FRACTION;
    localparam KEPT = TO_FRACTION + 2;
    localparam integer TO_HEADROOM = (1 << (TO_EXPONENT - 1)) - (1 << (EXPONENT - 1)) - 1;

    wire [EXPONENT-1:0] a_exponent;
    wire [FRACTION:0] a_significand;
    wire a_is_finite, a_is_nan;
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_fields (
        .magnitude(a[SIGN-1:0]), .exponent(a_exponent), .significand(a_significand),
        .is_finite(a_is_finite), .is_nan(a_is_nan)
    );

    reg [EXPONENT:0] headroom_1;
    always @(posedge clk) if (enable) headroom_1 <= {1'b0, a_exponent} + TO_HEADROOM[EXPONENT:0];

    wire sticky = |a_significand[FRACTION-KEPT:0];
    wire [KEPT-1:0] kept_2;
    wire sticky_2, sign_2, is_finite_2, is_nan_2;
    nk_float_delay #(.WIDTH(KEPT + 4), .STEPS(2)) beside (
        .clk(clk), .enable(enable),
        .a({a_significand[FRACTION-:KEPT], sticky, a[SIGN], a_is_finite, a_is_nan}),
        .y({kept_2, sticky_2, sign_2, is_finite_2, is_nan_2})
    );

    nk_float_scale #(
        .EXPONENT(TO_EXPONENT), .FRACTION(TO_FRACTION), .HEADROOM_BITS(EXPONENT + 1)
    ) scaler (
        .clk(clk), .enable(enable), .headroom(headroom_1), .zeros({(EXPONENT + 1) {1'b0}}),
        .sign(sign_2), .magnitude({1'b0, kept_2}), .sticky(sticky_2),
        .is_finite(is_finite_2), .is_nan(is_nan_2), .y(y)
    );
endmodule
