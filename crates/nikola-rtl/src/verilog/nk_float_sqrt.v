// The IEEE 754 square root of a, to nearest even. FRACTION + 5 steps.
module nk_float_sqrt #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    output wire [EXPONENT+FRACTION:0] y
);
    // The significand and a guard bit.
    localparam DIGITS = FRACTION + 2;
    localparam integer BIAS_LESS_TWO = (1 << (EXPONENT - 1)) - 3;

    // 2 steps: unpack.
    wire [EXPONENT+1:0] a_exponent;
    wire [FRACTION:0] a_significand;
    wire a_sign, a_is_finite, a_is_nan;
    nk_float_unpack #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_unpacker (
        .clk(clk), .enable(enable), .a(a), .sign(a_sign), .exponent(a_exponent),
        .significand(a_significand), .is_finite(a_is_finite), .is_nan(a_is_nan)
    );

    // The half that an odd exponent leaves over goes into the radicand, which is then from 1 to 4.
    wire [EXPONENT+1:0] twice_headroom = a_exponent + BIAS_LESS_TWO[EXPONENT+1:0];
    wire unused_sign = &{1'b0, twice_headroom[EXPONENT+1]};
    wire [DIGITS-1:0] radicand = twice_headroom[0] ? {a_significand, 1'b0} : {1'b0, a_significand};

    // DIGITS steps: each brings down two bits of the radicand, and finds one of the root.
    genvar i;
    generate
        for (i = 0; i < DIGITS; i = i + 1) begin : step
            // The root has a zero on top, so that it has a bit before the first step too.
            wire [i:0] root_before, rest_before;
            wire [DIGITS-1:0] waiting_before;
            if (i == 0) begin : first
                assign root_before = 1'b0;
                assign rest_before = 1'b0;
                assign waiting_before = radicand;
            end else begin : later
                assign root_before = {1'b0, step[i-1].root};
                assign rest_before = step[i-1].rest;
                assign waiting_before = step[i-1].waiting;
            end

            // The rest is at most twice the root, so the top bit of this difference is its sign.
            wire [i+2:0] brought_down = {rest_before, waiting_before[DIGITS-1-:2]};
            wire [i+2:0] trial = brought_down - {root_before, 2'b01};
            wire fits = !trial[i+2];

            reg [i:0] root;
            reg [i+1:0] rest;
            reg [DIGITS-1:0] waiting;
            always @(posedge clk) if (enable) begin
                root <= root_before << 1 | {{i{1'b0}}, fits};
                rest <= fits ? trial[i+1:0] : brought_down[i+1:0];
                waiting <= waiting_before << 2;
            end
        end
    endgenerate
    wire [DIGITS-1:0] digits = step[DIGITS-1].root;
    wire unused_rest = &{1'b0, step[DIGITS-1].rest, step[DIGITS-1].waiting};

    wire gives_nan = a_is_nan || a_sign && a_significand[FRACTION];
    wire [EXPONENT-1:0] headroom;
    wire sign, is_finite, is_nan;
    nk_float_delay #(.WIDTH(EXPONENT + 3), .STEPS(DIGITS)) beside (
        .clk(clk), .enable(enable),
        .a({twice_headroom[EXPONENT:1], a_sign, a_is_finite && !gives_nan, gives_nan}),
        .y({headroom, sign, is_finite, is_nan})
    );

    // 1 step. A root is never half way between two floats, so the guard bit decides alone.
    nk_float_round #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) rounder (
        .clk(clk), .enable(enable), .sign(sign), .headroom({1'b0, headroom}),
        .significand(digits[DIGITS-1:1]), .guard(digits[0]), .sticky(1'b1),
        .is_finite(is_finite), .is_nan(is_nan), .y(y)
    );
endmodule
