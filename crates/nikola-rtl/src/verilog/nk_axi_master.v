// The AR, AW and W of one channel's AXI4 master; R and B need no registers but the mux's. A burst is
// its length less one, above its first line. A line past the channel's LINES folds back into them.
module nk_axi_master #(
  parameter BEAT = 64,
  parameter LINE = 26,
  parameter LINES = 1 << 26  // A multiple of 64, so that a burst folds as one.
) (
  input clk,
  input reset,
  input [51:0] base_page,  // The channel's first address, over 4 KiB.

  input read_valid,
  output read_ready,
  input [LINE+4:0] read_burst,
  input write_valid,
  output write_ready,
  input write_first,
  input write_last,
  input [LINE+4:0] write_burst,
  input [9*BEAT-1:0] write_beat,

  output arvalid,
  input arready,
  output [63:0] araddr,
  output [7:0] arlen,
  output awvalid,
  input awready,
  output [63:0] awaddr,
  output [7:0] awlen,
  output wvalid,
  input wready,
  output wlast,
  output [9*BEAT-1:0] wbeat
);
  wire [LINE+4:0] reading, writing;
  wire has_address_room, has_beat_room;
  wire writes = write_valid && write_ready;
  assign write_ready = has_beat_room && (has_address_room || !write_first);
  assign {arlen, araddr} = {3'd0, reading[LINE+:5], address(base_page, reading[LINE-1:0])};
  assign {awlen, awaddr} = {3'd0, writing[LINE+:5], address(base_page, writing[LINE-1:0])};

  function [63:0] address(input [51:0] page, input [LINE-1:0] line);
    address = {page, 12'd0}
      + {{58 - LINE{1'b0}}, line[LINE-1] && {1'b0, line} < LINES[LINE:0], line[LINE-2:0], 6'd0};
  endfunction

  nk_pipe #(.WIDTH(LINE + 5)) ar (
    .clk(clk), .clear(reset), .in_valid(read_valid), .in_ready(read_ready), .in_data(read_burst),
    .out_valid(arvalid), .out_ready(arready), .out_data(reading)
  );

  nk_pipe #(.WIDTH(LINE + 5)) aw (
    .clk(clk), .clear(reset), .in_valid(writes && write_first), .in_ready(has_address_room), .in_data(write_burst),
    .out_valid(awvalid), .out_ready(awready), .out_data(writing)
  );

  nk_pipe #(.WIDTH(9 * BEAT + 1)) w (
    .clk(clk), .clear(reset), .in_valid(writes), .in_ready(has_beat_room), .in_data({write_last, write_beat}),
    .out_valid(wvalid), .out_ready(wready), .out_data({wlast, wbeat})
  );
endmodule
