// Shifts right by any distance and says whether a one fell off, with no register.
module nk_float_shift_right #(
    parameter WIDTH = 26,
    // At least $clog2(WIDTH + 1).
    parameter DISTANCE_BITS = 8
) (
    input wire [WIDTH-1:0] a,
    input wire [DISTANCE_BITS-1:0] distance,
    output reg [WIDTH-1:0] y,
    output reg sticky
);
    localparam LEVELS = $clog2(WIDTH + 1);
    wire is_far = |(distance >> LEVELS);

    // Long strides come first, so that little is built for the bits of `y` that nobody reads.
    integer level;
    always @* begin
        y = a;
        sticky = 1'b0;
        for (level = LEVELS - 1; level >= 0; level = level - 1) begin
            if (distance[level] || is_far) begin
                sticky = sticky || |(y & ~({WIDTH{1'b1}} << (1 << level)));
                y = y >> (1 << level);
            end
        end
    end
endmodule
