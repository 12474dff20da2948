// Counts the zeros above the highest one, with no register. Zero gives the greatest count.
module nk_float_leading_zeros #(
    // More than 16.
    parameter WIDTH = 24
) (
    input wire [WIDTH-1:0] a,
    output wire [$clog2(WIDTH)-1:0] count
);
    localparam LEVELS = $clog2(WIDTH);
    localparam GROUPS = (WIDTH + 15) / 16;
    wire [16*GROUPS-1:0] padded = {a, {(16 * GROUPS - WIDTH) {1'b0}}};

    // One binary search of the whole word is a long path, so groups are searched side by side.
    genvar i;
    generate
        for (i = 0; i < GROUPS; i = i + 1) begin : group
            localparam integer ABOVE = GROUPS - 1 - i;
            wire [15:0] word = padded[16*i+:16];
            wire [7:0] half = |word[15:8] ? word[15:8] : word[7:0];
            wire [3:0] quarter = |half[7:4] ? half[7:4] : half[3:0];
            wire [1:0] pair = |quarter[3:2] ? quarter[3:2] : quarter[1:0];
            wire [3:0] zeros = ~{|word[15:8], |half[7:4], |quarter[3:2], pair[1]};
            wire unused_one = &{1'b0, pair[0]};

            // The count, if no higher group holds a one.
            wire [LEVELS-1:0] so_far, below;
            if (i == 0) begin : lowest
                assign below = {LEVELS{1'b1}};
            end else begin : higher
                assign below = group[i-1].so_far;
            end
            assign so_far = |word ? {ABOVE[LEVELS-5:0], zeros} : below;
        end
    endgenerate
    assign count = group[GROUPS-1].so_far;
endmodule
