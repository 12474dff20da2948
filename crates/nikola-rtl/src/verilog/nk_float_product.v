// The whole product of two significands, in pieces that each fit one hard multiplier. 3 steps.
module nk_float_product #(
    parameter WIDTH = 24
) (
    input wire clk,
    input wire enable,
    input wire [WIDTH-1:0] a,
    input wire [WIDTH-1:0] b,
    output reg [2*WIDTH-1:0] y
);
    localparam LIMB = 18;
    localparam LIMBS = (WIDTH + LIMB - 1) / LIMB;

    genvar i, j;
    generate
        for (i = 0; i < LIMBS; i = i + 1) begin : row
            localparam A_BITS = i == LIMBS - 1 ? WIDTH - i * LIMB : LIMB;

            for (j = 0; j < LIMBS; j = j + 1) begin : column
                localparam B_BITS = j == LIMBS - 1 ? WIDTH - j * LIMB : LIMB;

                // Step 1: a limb times a limb.
                reg [A_BITS+B_BITS-1:0] piece;
                always @(posedge clk) if (enable) piece <= a[i*LIMB+:A_BITS] * b[j*LIMB+:B_BITS];

                // The pieces so far. The bits below this one are final, and need no adder.
                wire [A_BITS+B_BITS+j*LIMB-1:0] sum;
                if (j == 0) begin : first
                    assign sum = piece;
                end else begin : later
                    wire [A_BITS+j*LIMB-1:0] earlier = column[j-1].sum;
                    assign sum = {
                        piece + {{B_BITS{1'b0}}, earlier[j*LIMB+:A_BITS]}, earlier[j*LIMB-1:0]
                    };
                end
            end

            // Step 2: a limb of `a` times all of `b`.
            reg [A_BITS+WIDTH-1:0] whole;
            always @(posedge clk) if (enable) whole <= column[LIMBS-1].sum;

            wire [A_BITS+WIDTH+i*LIMB-1:0] total;
            if (i == 0) begin : first_row
                assign total = whole;
            end else begin : later_row
                wire [WIDTH+i*LIMB-1:0] above = row[i-1].total;
                assign total = {whole + {{A_BITS{1'b0}}, above[i*LIMB+:WIDTH]}, above[i*LIMB-1:0]};
            end
        end
    endgenerate

    // Step 3: all the rows.
    always @(posedge clk) if (enable) y <= row[LIMBS-1].total;
endmodule
