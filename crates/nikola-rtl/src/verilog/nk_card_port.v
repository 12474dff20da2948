// One logical line a request, placed as nk_locate places it. Reads are answered in order, and writes
// land in order, but the two are not ordered with each other.
// During `flush` it takes nothing, drops its reads, and finishes its writes.
module nk_card_port #(
  parameter CHANNELS = 4,
  parameter BEAT = 64,
  parameter LINE = 26,
  parameter GRANULE = 512,
  parameter WEIGHTS = 0
) (
  input clk,
  input reset,
  input flush,
  output is_settled,  // Every line that it has taken is in memory.

  input valid,
  output ready,
  input is_write,
  input [39:0] line,
  input [511:0] data,
  input [63:0] mask,
  output answer_valid,
  input answer_ready,
  output [511:0] answer,

  // To nk_channel_mux, which says what these mean.
  output ask_valid,
  input ask_ready,
  output [CHANNELS-1:0] ask_channels,
  output [LINE-1:0] ask_line,
  output [4:0] ask_length,
  input [CHANNELS-1:0] fill_valid,
  input [CHANNELS*8*BEAT-1:0] fill_data,
  output put_valid,
  input put_ready,
  output [2:0] put_channel,
  output [LINE-1:0] put_line,
  output [4:0] put_length,
  output put_last,
  output [9*BEAT-1:0] put_beat,
  input [CHANNELS-1:0] put_tokens
);
  wire may_read, may_write, read_valid, read_ready, has_answer, is_empty, is_paid;
  wire [39:0] logical;
  wire [2:0] channel;
  wire [LINE-1:0] first;
  wire [3:0] offset;
  wire [8:0] unused_room;
  wire takes = valid && ready;
  assign ready = may_read && may_write && !flush;
  assign answer_valid = has_answer && !flush;
  assign {put_length, put_last} = {5'd0, 1'b1};
  assign is_settled = is_empty && is_paid;

  nk_pipe #(.WIDTH(40)) requests (
    .clk(clk), .clear(reset || flush),
    .in_valid(takes && !is_write), .in_ready(may_read), .in_data(line),
    .out_valid(read_valid), .out_ready(read_ready), .out_data(logical)
  );

  nk_locate #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE), .GRANULE(GRANULE), .WEIGHTS(WEIGHTS)) locate (
    .logical(logical), .channel(channel), .line(first), .offset(offset), .room(unused_room)
  );

  nk_line_reads #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE)) reads (
    .clk(clk), .clear(reset || flush),
    .run_valid(read_valid), .run_ready(read_ready),
    .run_channel(channel), .run_line(first), .run_offset(offset), .run_count(9'd1),
    .out_valid(has_answer), .out_ready(answer_ready), .out_data(answer),
    .ask_valid(ask_valid), .ask_ready(ask_ready),
    .ask_channels(ask_channels), .ask_line(ask_line), .ask_length(ask_length),
    .fill_valid(fill_valid), .fill_data(fill_data)
  );

  nk_line_writes #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE), .GRANULE(GRANULE), .WEIGHTS(WEIGHTS)) writes (
    .clk(clk), .reset(reset), .flush(flush), .is_empty(is_empty),
    .in_valid(takes && is_write), .in_ready(may_write), .in_line(line), .in_data(data), .in_mask(mask),
    .out_valid(put_valid), .out_ready(put_ready), .out_channel(put_channel), .out_line(put_line), .out_beat(put_beat)
  );

  nk_tokens #(.CHANNELS(CHANNELS)) debts (
    .clk(clk), .reset(reset), .begins(put_valid && put_ready), .tokens(put_tokens), .is_settled(is_paid)
  );
endmodule
