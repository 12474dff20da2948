// The state of a recurrence. The next beat may enter only when the last has given its state back.
module nk_state #(
  parameter WIDTH = 1
) (
  input clk,
  input clear,
  output is_free,
  input take,
  output reg [WIDTH-1:0] state,
  input put,
  input [WIDTH-1:0] next
);
  reg is_out;
  assign is_free = !is_out;
  always @(posedge clk) begin
    if (put) state <= next;
    is_out <= !clear && !put && (is_out || take);
  end
endmodule
