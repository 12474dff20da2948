// Joins consecutive lines of a channel into bursts, which end at multiples of 32 lines or at `close`.
// A burst leaves only when all of it is here, so a channel never waits on a writer.
module nk_bursts #(
  parameter BEAT = 64,
  parameter LINE = 26
) (
  input clk,
  input reset,
  input close,
  input in_valid,
  output in_ready,
  input [2:0] in_channel,
  input [LINE-1:0] in_line,
  input [9*BEAT-1:0] in_beat,
  output out_valid,
  input out_ready,
  output [2:0] out_channel,
  output [LINE-1:0] out_line,  // The burst's first.
  output [4:0] out_length,  // One less than its lines.
  output out_last,
  output [9*BEAT-1:0] out_beat,
  output begins  // The line that it takes is the first of a burst.
);
  reg is_open;
  reg [2:0] channel;
  reg [LINE-1:0] first;
  reg [4:0] length, given;
  wire has_beat_room, has_burst_room, has_beat, has_burst;
  wire [4:0] next = first[4:0] + length + 1'b1;
  wire goes_on = is_open && next != 0 && {in_channel, in_line} == {channel, first[LINE-1:5], next};
  wire takes = in_valid && in_ready, gives = out_valid && out_ready;
  wire ends = is_open && has_burst_room && (takes ? !goes_on : close || next == 0);
  assign begins = takes && !goes_on;
  assign in_ready = has_beat_room && has_burst_room;
  assign out_valid = has_beat && has_burst;
  assign out_last = given == out_length;

  always @(posedge clk) begin
    is_open <= !reset && (takes || is_open && !ends);
    if (takes) length <= goes_on ? length + 1'b1 : 5'd0;
    if (begins) {channel, first} <= {in_channel, in_line};
    if (reset || gives) given <= reset || out_last ? 5'd0 : given + 1'b1;
  end

  nk_fifo #(.WIDTH(9 * BEAT), .LEVEL(6)) beats (
    .clk(clk), .clear(reset),
    .in_valid(takes), .in_ready(has_beat_room), .in_data(in_beat),
    .out_valid(has_beat), .out_ready(gives), .out_data(out_beat)
  );

  nk_fifo #(.WIDTH(LINE + 8), .LEVEL(6)) bursts (
    .clk(clk), .clear(reset),
    .in_valid(ends), .in_ready(has_burst_room), .in_data({channel, first, length}),
    .out_valid(has_burst), .out_ready(gives && out_last), .out_data({out_channel, out_line, out_length})
  );
endmodule
