// Keeps a word, which outlasts its job, and says that it has come.
module nk_latch #(
  parameter WIDTH = 1
) (
  input clk,
  input clear,
  input put,
  input [WIDTH-1:0] in_data,
  output reg done,
  output reg [WIDTH-1:0] out_data
);
  always @(posedge clk) begin
    if (put && !clear) out_data <= in_data;
    done <= !clear && (done || put);
  end
endmodule
