// Gives each element of a stream of one lane its address in a table.
module nk_fill #(
  parameter BITS = 1
) (
  input clk,
  input clear,
  input in_valid,
  input in_count,
  input in_last,
  output write,
  output reg [BITS-1:0] address,
  output reg done
);
  assign write = in_valid && in_count && !clear;
  always @(posedge clk) begin
    if (clear) address <= 0;
    else if (write) address <= address + 1'b1;
    done <= !clear && (done || in_valid && in_last);
  end
endmodule
