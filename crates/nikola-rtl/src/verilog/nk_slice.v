// Two registers on a channel: a word a clock, with `in_ready` and `out_valid` both registered.
module nk_slice #(
  parameter WIDTH = 1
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
  reg has_spare;
  reg [WIDTH-1:0] spare;
  wire moves = out_ready || !out_valid;
  assign in_ready = !has_spare;

  always @(posedge clk) begin
    if (!has_spare) spare <= in_data;
    if (moves) out_data <= has_spare ? spare : in_data;
    out_valid <= !clear && (!moves || has_spare || in_valid);
    has_spare <= !clear && !moves && (has_spare || in_valid);
  end
endmodule
