// Counts the zeros above the highest one, with no register. Zero gives the greatest count.
module nk_float_leading_zeros #(
    parameter WIDTH = 24
) (
    input wire [WIDTH-1:0] a,
    output wire [$clog2(WIDTH)-1:0] count
);
    localparam LEVELS = $clog2(WIDTH);

    // A tree, worked a whole level at a time. At level k, position i stands for the 2^k bits from i
    // down: `any` says whether they hold a one, and `digits` is one binary digit of their count.
    // Synthesis keeps only the positions that lead to the top one.
    function digit_of_count(input [WIDTH-1:0] word, input integer place);
        reg [WIDTH-1:0] any, digits;
        integer level;
        begin
            any = word;
            digits = word;
            for (level = 0; level < LEVELS; level = level + 1) begin
                if (level == place) digits = ~any;
                if (level > place) digits = any & digits | ~any & ~(~digits << (1 << level));
                any = any | any << (1 << level);
            end
            digit_of_count = digits[WIDTH-1];
        end
    endfunction

    genvar digit;
    generate
        for (digit = 0; digit < LEVELS; digit = digit + 1) begin : counting
            assign count[digit] = digit_of_count(a, digit);
        end
    endgenerate
endmodule
