// Gives the last LENGTH elements at once, the oldest lowest, after each TAKES. It starts as zeros.
module nk_stream_window #(
  parameter WIDTH = 1,
  parameter LENGTH = 1,
  parameter TAKES = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [WIDTH-1:0] in_data,
  output reg out_valid,
  input out_ready,
  output reg [LENGTH*WIDTH-1:0] out_data
);
  localparam BITS = $clog2(TAKES + 1);
  wire takes = in_valid && in_ready;
  wire last;
  wire [BITS-1:0] unused_place;
  reg [WIDTH-1:0] unused_oldest;
  assign in_ready = out_ready || !out_valid;

  always @(posedge clk) begin
    out_valid <= !clear && (takes && last || !in_ready);
    if (clear) out_data <= 0;
    else if (takes) {out_data, unused_oldest} <= {in_data, out_data};
  end

  nk_count #(.COUNT(TAKES), .BITS(BITS)) count (
    .clk(clk), .clear(clear), .step(takes), .place(unused_place), .last(last)
  );
endmodule
