// Reads runs of memory as streams. It asks for each run's lines as soon as it has the run, and so is
// ahead of those who take its beats. With ONCE, it takes one run for each step.
module nk_run_reader #(
  parameter LINE = 64,  // In bytes, as an element is.
  parameter BYTES = 1,
  parameter LEVEL = 0,  // The log2 of the lanes.
  parameter ONCE = 0
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [39:0] in_line,
  input [39:0] in_lines,
  input [5:0] in_skip,  // The bytes of the first line that come before the run.
  input [39:0] in_rows,
  input [31:0] in_width,  // Zero for an empty run, which has no lines.
  output request_valid,
  input request_ready,
  output reg [39:0] line,
  output [15:0] count,
  input data_valid,
  output data_ready,
  input [8*LINE-1:0] data,
  output out_valid,
  input out_ready,
  output [(8*BYTES<<LEVEL)+LEVEL+1:0] out_data
);
  localparam [39:0] MOST = 256;
  reg [39:0] left;
  reg is_over;
  wire has_next, has_place, run_valid, run_ready;
  wire [39:0] next_line, next_lines, lines, rows;
  wire [77:0] next_shape;
  wire [31:0] width;
  wire [5:0] skip;
  wire is_final = left <= MOST, is_free = has_place && (!request_valid || request_ready && is_final);
  wire takes = has_next && is_free;
  assign request_valid = left != 0;
  assign count = is_final ? left[15:0] : MOST[15:0];

  always @(posedge clk) begin
    is_over <= !clear && (is_over || ONCE != 0 && in_valid);
    if (takes) line <= next_line;
    else if (request_ready) line <= line + MOST;
    if (clear) left <= 0;
    else if (takes) left <= next_lines;
    else if (request_ready) left <= is_final ? 40'd0 : left - MOST;
  end

  // A long run's lines are asked for only as its beats are taken, so it must not hold up those beats.
  nk_slice #(.WIDTH(158)) waiting (
    .clk(clk), .clear(clear),
    .in_valid(in_valid && !is_over), .in_ready(in_ready), .in_data({in_line, in_lines, in_skip, in_rows, in_width}),
    .out_valid(has_next), .out_ready(is_free), .out_data({next_line, next_lines, next_shape})
  );
  nk_fifo #(.WIDTH(118), .LEVEL(ONCE != 0 ? 1 : 5)) runs (
    .clk(clk), .clear(clear),
    .in_valid(takes), .in_ready(has_place), .in_data({next_lines, next_shape}),
    .out_valid(run_valid), .out_ready(run_ready), .out_data({lines, skip, rows, width})
  );
  nk_cut #(.LINE(LINE), .BYTES(BYTES), .LEVEL(LEVEL)) cut (
    .clk(clk), .clear(clear),
    .run_valid(run_valid), .run_ready(run_ready), .lines(lines), .skip(skip), .rows(rows), .width(width),
    .in_valid(data_valid), .in_ready(data_ready), .in_data(data),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
