// The beats round a place in a stream. Tap `r * COLUMNS + c` is `r` rows and `c` beats behind the
// newest, which is `lead` beats ahead of the place. A tap before the start of its first row is zero, and
// any other outside the array holds junk.
module nk_window #(
  parameter WIDTH = 1,
  parameter ROWS = 1,
  parameter COLUMNS = 1,
  parameter LEVEL = 1,  // The log2 of the most beats in a row.
  parameter LEAD_BITS = 1
) (
  input clk,
  input clear,
  input [LEAD_BITS-1:0] lead,
  input [LEVEL-1:0] last_beat,
  input in_valid,
  output in_take,
  input [WIDTH-1:0] in_data,
  output out_valid,
  input take,
  output [ROWS*COLUMNS*WIDTH-1:0] taps
);
  reg [LEAD_BITS-1:0] taken;
  wire is_ahead = taken == lead;
  assign out_valid = in_valid && is_ahead;
  assign in_take = in_valid && !is_ahead || take;
  always @(posedge clk)
    if (clear) taken <= 0;
    else if (in_valid && !is_ahead) taken <= taken + 1'b1;

  genvar row;
  generate
    for (row = 0; row < ROWS; row = row + 1) begin : rows
      wire [WIDTH-1:0] newest;
      if (row == 0) begin : first
        wire unused = &{1'b0, last_beat};
        assign newest = in_data;
      end else begin : later
        nk_line #(.WIDTH(WIDTH), .LEVEL(LEVEL)) line (
          .clk(clk), .clear(clear), .enable(in_take), .length_less_one(last_beat),
          .a(rows[row-1].newest), .y(newest)
        );
      end
      if (COLUMNS == 1) begin : narrow
        assign taps[row*WIDTH+:WIDTH] = newest;
      end else begin : wide
        reg [(COLUMNS-1)*WIDTH-1:0] older;
        wire [COLUMNS*WIDTH-1:0] all = {older, newest};
        always @(posedge clk)
          if (clear) older <= 0;
          else if (in_take) older <= all[(COLUMNS-1)*WIDTH-1:0];
        assign taps[row*COLUMNS*WIDTH+:COLUMNS*WIDTH] = all;
      end
    end
  endgenerate
endmodule
