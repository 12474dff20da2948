// Long division, a bit of the quotient a step. STEPS steps.
module nk_long_division #(
    parameter STEPS = 8,
    parameter DIVISOR_BITS = 8,
    // How many bits of `head` can be set. The early steps are no wider than they need be.
    parameter HEAD_BITS = DIVISOR_BITS
) (
    input wire clk,
    input wire enable,
    // The dividend is `head`, which is less than the divisor, and then `tail`.
    input wire [DIVISOR_BITS-1:0] head,
    input wire [STEPS-1:0] tail,
    input wire [DIVISOR_BITS-1:0] divisor,
    output wire [STEPS-1:0] quotient,
    output wire [DIVISOR_BITS-1:0] remainder
);
    genvar i;
    generate
        for (i = 0; i < STEPS; i = i + 1) begin : step
            localparam [DIVISOR_BITS-1:0] REACH = ~({DIVISOR_BITS{1'b1}} << (HEAD_BITS + i + 1));

            // The tail leaves `digits` at the top as the quotient enters at the bottom.
            wire [DIVISOR_BITS-1:0] rest_before, by_before;
            wire [STEPS-1:0] digits_before;
            if (i == 0) begin : first
                assign rest_before = head;
                assign by_before = divisor;
                assign digits_before = tail;
            end else begin : later
                assign rest_before = step[i-1].rest;
                assign by_before = step[i-1].by;
                assign digits_before = step[i-1].digits;
            end

            // The rest is under the divisor, so the top bit of this difference is its sign.
            wire [DIVISOR_BITS:0] brought_down = {rest_before, digits_before[STEPS-1]};
            wire [DIVISOR_BITS:0] trial = brought_down - {1'b0, by_before & REACH};
            wire fits = !trial[DIVISOR_BITS] && !(|(by_before & ~REACH));

            reg [DIVISOR_BITS-1:0] rest, by;
            reg [STEPS-1:0] digits;
            always @(posedge clk) if (enable) begin
                rest <= (fits ? trial[DIVISOR_BITS-1:0] : brought_down[DIVISOR_BITS-1:0]) & REACH;
                by <= by_before;
                digits <= digits_before << 1 | {{(STEPS - 1) {1'b0}}, fits};
            end
        end
    endgenerate

    assign quotient = step[STEPS-1].digits;
    assign remainder = step[STEPS-1].rest;
    wire unused_divisor = &{1'b0, step[STEPS-1].by};
endmodule
