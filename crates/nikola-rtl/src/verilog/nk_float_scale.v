// Makes a float of a product or a quotient, whose leading one is known to within a place but whose
// exponent may be far out of range. 3 steps; `headroom` and `zeros` come one step before the rest.
module nk_float_scale #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23,
    parameter HEADROOM_BITS = EXPONENT + 2,
    parameter MOST_ZEROS = 0
) (
    input wire clk,
    input wire enable,
    // The biased exponent of the second bit of `magnitude`, less one, in two's complement.
    input wire [HEADROOM_BITS-1:0] headroom,
    // The shift to the left that brings the leading one into the top two bits.
    input wire [HEADROOM_BITS-1:0] zeros,
    input wire sign,
    input wire [FRACTION+2+MOST_ZEROS:0] magnitude,
    // Whether a one was lost below `magnitude`.
    input wire sticky,
    input wire is_finite,
    input wire is_nan,
    output wire [EXPONENT+FRACTION:0] y
);
    localparam KEPT = FRACTION + 3;
    localparam WIDTH = KEPT + MOST_ZEROS;
    localparam LEVELS = $clog2(WIDTH + 1);
    localparam integer SPARE = MOST_ZEROS;

    // Step 0: one shift to the right does for both directions, as only the low bits are kept.
    wire [HEADROOM_BITS-1:0] left_over = headroom - zeros;
    wire is_tiny = left_over[HEADROOM_BITS-1];
    wire [HEADROOM_BITS-1:0] to_normal = SPARE[HEADROOM_BITS-1:0] - zeros;
    wire [HEADROOM_BITS-1:0] to_subnormal = SPARE[HEADROOM_BITS-1:0] - headroom;
    wire unused_to_normal = &{1'b0, to_normal[HEADROOM_BITS-1:LEVELS]};

    reg [LEVELS-1:0] distance_0;
    reg [HEADROOM_BITS-2:0] headroom_0;
    always @(posedge clk) if (enable) begin
        if (is_tiny) distance_0 <= to_subnormal[LEVELS-1:0] | {LEVELS{|(to_subnormal >> LEVELS)}};
        else distance_0 <= to_normal[LEVELS-1:0];
        headroom_0 <= is_tiny ? {(HEADROOM_BITS - 1) {1'b0}} : left_over[HEADROOM_BITS-2:0];
    end

    // Step 1: shift by a multiple of four.
    wire [WIDTH-1:0] coarse;
    wire coarse_sticky;
    nk_float_shift_right #(.WIDTH(WIDTH), .DISTANCE_BITS(LEVELS)) coarse_shifter (
        .a(magnitude), .distance({distance_0[LEVELS-1:2], 2'b00}),
        .y(coarse), .sticky(coarse_sticky)
    );

    reg [WIDTH-1:0] magnitude_1;
    reg [1:0] distance_1;
    reg [HEADROOM_BITS-2:0] headroom_1;
    reg sign_1, sticky_1, is_finite_1, is_nan_1;
    always @(posedge clk) if (enable) begin
        magnitude_1 <= coarse;
        sticky_1 <= sticky || coarse_sticky;
        distance_1 <= distance_0[1:0];
        headroom_1 <= headroom_0;
        {sign_1, is_finite_1, is_nan_1} <= {sign, is_finite, is_nan};
    end

    // Step 2: shift by the rest, and by one more if the leading one is in the upper of its places.
    wire [WIDTH-1:0] fine;
    wire fine_sticky;
    nk_float_shift_right #(.WIDTH(WIDTH), .DISTANCE_BITS(LEVELS)) fine_shifter (
        .a(magnitude_1), .distance({{(LEVELS - 2) {1'b0}}, distance_1}),
        .y(fine), .sticky(fine_sticky)
    );
    wire is_upper = fine[KEPT-1];
    wire unused_fine = &{1'b0, fine};

    reg [FRACTION:0] significand_2;
    reg [HEADROOM_BITS-2:0] headroom_2;
    reg sign_2, guard_2, sticky_2, is_finite_2, is_nan_2;
    always @(posedge clk) if (enable) begin
        {significand_2, guard_2} <= is_upper ? fine[KEPT-1:1] : fine[KEPT-2:0];
        sticky_2 <= sticky_1 || fine_sticky || is_upper && fine[0];
        headroom_2 <= headroom_1 + {{(HEADROOM_BITS - 2) {1'b0}}, is_upper};
        {sign_2, is_finite_2, is_nan_2} <= {sign_1, is_finite_1, is_nan_1};
    end

    // Step 3.
    nk_float_round #(
        .EXPONENT(EXPONENT), .FRACTION(FRACTION), .HEADROOM_BITS(HEADROOM_BITS - 1)
    ) rounder (
        .clk(clk), .enable(enable), .sign(sign_2), .headroom(headroom_2),
        .significand(significand_2), .guard(guard_2), .sticky(sticky_2),
        .is_finite(is_finite_2), .is_nan(is_nan_2), .y(y)
    );
endmodule
