// Gives the COUNT elements of each word one after another, the lowest first.
module nk_stream_serial #(
  parameter WIDTH = 1,
  parameter COUNT = 1
) (
  input clk,
  input clear,
  input valid,
  output in_ready,
  input [COUNT*WIDTH-1:0] in_data,
  input out_ready,
  output [WIDTH-1:0] out_data
);
  localparam BITS = $clog2(COUNT + 1);
  wire [BITS-1:0] place;
  wire last;
  assign in_ready = out_ready && last;
  assign out_data = in_data[place*WIDTH+:WIDTH];

  nk_count #(.COUNT(COUNT), .BITS(BITS)) count (
    .clk(clk), .clear(clear), .step(valid && out_ready), .place(place), .last(last)
  );
endmodule
