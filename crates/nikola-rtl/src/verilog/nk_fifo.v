// A queue of 2^LEVEL words in memory, and one in a register. A word takes two clocks to pass.
module nk_fifo #(
  parameter WIDTH = 1,
  parameter LEVEL = 4
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [WIDTH-1:0] in_data,
  output reg out_valid,
  input out_ready,
  output reg [WIDTH-1:0] out_data
);
  reg [WIDTH-1:0] words[0:(1<<LEVEL)-1];
  reg [LEVEL-1:0] head, tail;
  reg [LEVEL:0] held;
  wire moves = out_ready || !out_valid;
  wire puts = in_valid && in_ready, takes = moves && |held;
  assign in_ready = !held[LEVEL];

  always @(posedge clk) begin
    if (puts) words[tail] <= in_data;
    if (takes) out_data <= words[head];
    if (clear) begin
      head <= 0;
      tail <= 0;
      held <= 0;
      out_valid <= 0;
    end else begin
      if (puts) tail <= tail + 1'b1;
      if (takes) head <= head + 1'b1;
      if (puts != takes) held <= puts ? held + 1'b1 : held - 1'b1;
      if (moves) out_valid <= takes;
    end
  end
endmodule
