// Cuts runs of 1 to 256 lines into pieces, one a clock. `room` is the most that may start at `out_line`.
module nk_pieces #(
  parameter LINE = 26,
  parameter TAG = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [LINE-1:0] in_line,
  input [8:0] in_count,
  input [TAG-1:0] in_tag,
  input [8:0] room,
  output out_valid,
  input out_ready,
  output [LINE-1:0] out_line,
  output [8:0] out_count,
  output [TAG-1:0] out_tag
);
  reg [8:0] done;
  wire [LINE-1:0] first;
  wire [8:0] count;
  wire [8:0] left = count - done;
  wire is_last = left <= room;
  wire [LINE+8:0] sum = {9'd0, first} + {{LINE{1'b0}}, done};
  assign out_line = sum[LINE-1:0];
  assign out_count = is_last ? left : room;

  always @(posedge clk)
    if (clear) done <= 0;
    else if (out_valid && out_ready) done <= is_last ? 9'd0 : done + room;

  nk_pipe #(.WIDTH(TAG + 9 + LINE)) runs (
    .clk(clk), .clear(clear),
    .in_valid(in_valid), .in_ready(in_ready), .in_data({in_tag, in_count, in_line}),
    .out_valid(out_valid), .out_ready(out_ready && is_last), .out_data({out_tag, count, first})
  );

  wire unused = &sum[LINE+8:LINE];
endmodule
