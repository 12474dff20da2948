// Rounds a float to a whole number, which keeps its sign. 3 steps.
module nk_float_integral #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23,
    // 0: to nearest even. 1: down. 2: up. 3: towards zero.
    parameter MODE = 0
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    output reg [EXPONENT+FRACTION:0] y
);
    localparam SIGN = EXPONENT + FRACTION;
    localparam NEAREST = 0, DOWN = 1, UP = 2;
    localparam [EXPONENT-1:0] BIAS = {1'b0, {(EXPONENT - 1) {1'b1}}};

    // Step 1: mark the bits below the point. There are none in an infinity or a NaN.
    wire [EXPONENT-1:0] exponent = a[FRACTION+:EXPONENT];
    wire [EXPONENT-1:0] places = exponent - BIAS;

    reg [SIGN:0] a_1;
    reg [FRACTION-1:0] below_1;
    reg is_under_one_1, is_over_half_1;
    always @(posedge clk) if (enable) begin
        a_1 <= a;
        below_1 <= {FRACTION{1'b1}} >> places;
        is_under_one_1 <= exponent < BIAS;
        is_over_half_1 <= exponent == BIAS - 1'b1 && |a[FRACTION-1:0];
    end

    // Step 2: choose between the two neighbours. From 1 to 2 the bit of the units is the lowest of
    // the exponent, which is set, as the hidden bit is.
    wire [FRACTION:0] unit = {below_1, 1'b1} & ~{1'b0, below_1};
    wire [FRACTION-1:0] dropped = a_1[FRACTION-1:0] & below_1;
    wire is_odd = |(a_1[FRACTION:0] & unit);
    wire guard = |(dropped & ~(below_1 >> 1));
    wire sticky = |(dropped & below_1 >> 1);
    wire far_is_nearer = is_under_one_1 ? is_over_half_1 : guard && (sticky || is_odd);
    wire is_inexact = is_under_one_1 ? |a_1[SIGN-1:0] : |dropped;
    wire points_away = a_1[SIGN] ? MODE == DOWN : MODE == UP;

    reg [SIGN-1:0] truncated_2;
    reg [FRACTION:0] unit_2;
    reg sign_2, is_under_one_2, goes_away_2;
    always @(posedge clk) if (enable) begin
        truncated_2 <= a_1[SIGN-1:0] & ~{{EXPONENT{1'b0}}, below_1};
        {unit_2, sign_2, is_under_one_2} <= {unit, a_1[SIGN], is_under_one_1};
        goes_away_2 <= MODE == NEAREST ? far_is_nearer : points_away && is_inexact;
    end

    // Step 3: a carry out of the fraction raises the exponent.
    wire [SIGN-1:0] increment = {{(EXPONENT - 1) {1'b0}}, unit_2 & {(FRACTION + 1) {goes_away_2}}};
    always @(posedge clk) if (enable) begin
        if (is_under_one_2) y <= {sign_2, BIAS & {EXPONENT{goes_away_2}}, {FRACTION{1'b0}}};
        else y <= {sign_2, truncated_2 + increment};
    end
endmodule
