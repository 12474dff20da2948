// Converts a float to an integer: towards zero, saturating, and 0 for a NaN. 3 steps.
module nk_float_to_int #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23,
    // 8, 16, 32 or 64.
    parameter BITS = 32,
    parameter IS_SIGNED = 1
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    output reg [BITS-1:0] y
);
    localparam SIGN = EXPONENT + FRACTION;
    localparam LEVELS = $clog2(BITS);
    localparam integer BIAS = (1 << (EXPONENT - 1)) - 1;
    // The exponents of the integer's top bit, and of the least magnitude that saturates.
    localparam integer TOP = BIAS + BITS - 1;
    localparam integer TOO_GREAT = IS_SIGNED != 0 ? TOP : TOP + 1;

    wire [EXPONENT-1:0] a_exponent;
    wire [FRACTION:0] a_significand;
    wire a_is_finite, a_is_nan;
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_fields (
        .magnitude(a[SIGN-1:0]), .exponent(a_exponent), .significand(a_significand),
        .is_finite(a_is_finite), .is_nan(a_is_nan)
    );
    wire [FRACTION+BITS:0] padded = {a_significand, {BITS{1'b0}}};
    wire unused_fields = &{1'b0, a_is_finite, padded[FRACTION:0]};

    reg [BITS-1:0] leading_1, magnitude_2;
    reg [LEVELS-1:0] distance_1;
    reg is_negative_1, saturates_1, is_zero_1, is_negative_2, saturates_2, is_zero_2;
    wire [BITS-1:0] greatest = {IS_SIGNED == 0, {(BITS - 1) {1'b1}}};
    always @(posedge clk) if (enable) begin
        leading_1 <= padded[FRACTION+BITS-:BITS];
        distance_1 <= TOP[LEVELS-1:0] - a_exponent[LEVELS-1:0];
        is_negative_1 <= a[SIGN] && IS_SIGNED != 0;
        saturates_1 <= a_exponent >= TOO_GREAT[EXPONENT-1:0];
        is_zero_1 <= a_exponent < BIAS[EXPONENT-1:0] || a_is_nan || a[SIGN] && IS_SIGNED == 0;

        magnitude_2 <= leading_1 >> distance_1;
        {is_negative_2, saturates_2, is_zero_2} <= {is_negative_1, saturates_1, is_zero_1};

        if (is_zero_2) y <= {BITS{1'b0}};
        else if (saturates_2) y <= is_negative_2 ? ~greatest : greatest;
        else y <= is_negative_2 ? -magnitude_2 : magnitude_2;
    end
endmodule
