// Carries a word beside the steps of an operator that do not look at it.
module nk_float_delay #(
    parameter WIDTH = 1,
    parameter STEPS = 1
) (
    input wire clk,
    input wire enable,
    input wire [WIDTH-1:0] a,
    output wire [WIDTH-1:0] y
);
    reg [STEPS*WIDTH-1:0] line;
    wire [(STEPS+1)*WIDTH-1:0] moved = {line, a};
    always @(posedge clk) if (enable) line <= moved[STEPS*WIDTH-1:0];
    assign y = moved[STEPS*WIDTH+:WIDTH];
endmodule
