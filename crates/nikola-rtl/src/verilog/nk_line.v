// A line buffer: gives the word of `length` steps ago, for a length from 1 to 2^LEVEL.
module nk_line #(
  parameter WIDTH = 1,
  parameter LEVEL = 1
) (
  input clk,
  input clear,
  input enable,
  input [LEVEL-1:0] length_less_one,
  input [WIDTH-1:0] a,
  output [WIDTH-1:0] y
);
  reg [WIDTH-1:0] words[0:(1<<LEVEL)-1];
  reg [WIDTH-1:0] oldest, newest;
  reg [LEVEL-1:0] tail;
  reg is_short;
  wire [LEVEL-1:0] head = tail - length_less_one;
  assign y = is_short ? newest : oldest;

  always @(posedge clk) begin
    if (enable) words[tail] <= a;
    if (enable) oldest <= words[head];
    if (enable) newest <= a;
    is_short <= !(|length_less_one);
    if (clear) tail <= 0;
    else if (enable) tail <= tail + 1'b1;
  end
endmodule
