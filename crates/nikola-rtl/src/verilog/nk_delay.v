// Gives each word DEPTH steps later, for a DEPTH of 2 or more. A long one is a ring in memory.
module nk_delay #(
  parameter WIDTH = 1,
  parameter DEPTH = 2
) (
  input clk,
  input clear,
  input enable,
  input [WIDTH-1:0] a,
  output [WIDTH-1:0] y
);
  generate
    if (DEPTH < 32) begin : registers
      reg [WIDTH*DEPTH-1:0] line;
      wire unused = clear;
      always @(posedge clk) if (enable) line <= {line[WIDTH*(DEPTH-1)-1:0], a};
      assign y = line[WIDTH*DEPTH-1-:WIDTH];
    end else begin : ring
      localparam LEVEL = $clog2(DEPTH);
      localparam [31:0] LAG = DEPTH - 1;
      reg [WIDTH-1:0] words[0:(1<<LEVEL)-1];
      reg [WIDTH-1:0] oldest;
      reg [LEVEL-1:0] tail;
      wire [LEVEL-1:0] head = tail - LAG[LEVEL-1:0];
      always @(posedge clk) begin
        if (enable) words[tail] <= a;
        if (enable) oldest <= words[head];
        if (clear) tail <= 0;
        else if (enable) tail <= tail + 1'b1;
      end
      assign y = oldest;
    end
  endgenerate
endmodule
