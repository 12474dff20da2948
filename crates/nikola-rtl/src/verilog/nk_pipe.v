// A register slice for a long path: a word a clock, in order, and every output a register.
// Unlike nk_slice it loads only valid words, so that a wide path is still while it is idle.
module nk_pipe #(
  parameter WIDTH = 1
) (
  input clk,
  input clear,
  input in_valid,
  output reg in_ready,
  input [WIDTH-1:0] in_data,
  output reg out_valid,
  input out_ready,
  output reg [WIDTH-1:0] out_data
);
  reg [WIDTH-1:0] spare;  // Holds a word while `in_ready` is low.
  wire moves = out_ready || !out_valid, offers = in_valid || !in_ready;

  always @(posedge clk) begin
    if (moves && offers) out_data <= in_ready ? in_data : spare;
    if (!moves && in_valid && in_ready) spare <= in_data;
    out_valid <= !clear && (offers || !moves);
    in_ready <= clear || moves || !offers;
  end
endmodule
