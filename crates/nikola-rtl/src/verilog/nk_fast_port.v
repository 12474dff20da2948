// Whole logical lines in runs, a line a clock each way. Consecutive lines of a channel are one
// descriptor, and reads return in order. Either half may be left out.
// During `flush` it takes nothing, drops its reads, and finishes its writes.
module nk_fast_port #(
  parameter CHANNELS = 4,
  parameter BEAT = 64,
  parameter LINE = 26,
  parameter GRANULE = 512,
  parameter WEIGHTS = 0,
  parameter READS = 1,
  parameter WRITES = 1
) (
  input clk,
  input reset,
  input flush,
  output is_settled,  // Every line that it has taken is in memory.

  input request_valid,
  output request_ready,
  input [39:0] request_line,
  input [8:0] request_count,  // From 1 to 256.
  output read_valid,
  input read_ready,
  output [511:0] read_data,

  input write_valid,
  output write_ready,
  input [39:0] write_line,
  input [511:0] write_data,
  input [63:0] write_mask,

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
  generate
    if (READS != 0) begin : reads
      wire has_room, has_line, run_valid, run_ready, unused_tag;
      wire [39:0] logical;
      wire [2:0] channel;
      wire [LINE-1:0] line;
      wire [3:0] offset;
      wire [8:0] room, count;
      assign request_ready = has_room && !flush;
      assign read_valid = has_line && !flush;

      nk_pieces #(.LINE(40)) granules (
        .clk(clk), .clear(reset || flush), .room(room), .in_tag(1'b0), .out_tag(unused_tag),
        .in_valid(request_valid), .in_ready(has_room), .in_line(request_line), .in_count(request_count),
        .out_valid(run_valid), .out_ready(run_ready), .out_line(logical), .out_count(count)
      );

      nk_locate #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE), .GRANULE(GRANULE), .WEIGHTS(WEIGHTS)) locate (
        .logical(logical), .channel(channel), .line(line), .offset(offset), .room(room)
      );

      nk_line_reads #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE)) lines (
        .clk(clk), .clear(reset || flush),
        .run_valid(run_valid), .run_ready(run_ready),
        .run_channel(channel), .run_line(line), .run_offset(offset), .run_count(count),
        .out_valid(has_line), .out_ready(read_ready), .out_data(read_data),
        .ask_valid(ask_valid), .ask_ready(ask_ready),
        .ask_channels(ask_channels), .ask_line(ask_line), .ask_length(ask_length),
        .fill_valid(fill_valid), .fill_data(fill_data)
      );
    end else begin : no_reads
      assign {request_ready, read_valid, ask_valid, ask_channels, ask_line, ask_length} = 0;
      assign read_data = 0;
      wire unused = &{request_valid, request_line, request_count, read_ready, ask_ready, fill_valid, fill_data};
    end

    if (WRITES != 0) begin : writes
      wire has_room, valid, ready, is_empty, begins, is_paid;
      wire [2:0] channel;
      wire [LINE-1:0] line;
      wire [9*BEAT-1:0] beat;
      assign write_ready = has_room && !flush;
      assign is_settled = is_empty && is_paid;

      nk_line_writes #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE), .GRANULE(GRANULE), .WEIGHTS(WEIGHTS)) lines (
        .clk(clk), .reset(reset), .flush(flush), .is_empty(is_empty),
        .in_valid(write_valid && !flush), .in_ready(has_room),
        .in_line(write_line), .in_data(write_data), .in_mask(write_mask),
        .out_valid(valid), .out_ready(ready), .out_channel(channel), .out_line(line), .out_beat(beat)
      );

      nk_bursts #(.BEAT(BEAT), .LINE(LINE)) bursts (
        .clk(clk), .reset(reset), .close(flush && is_empty), .begins(begins),
        .in_valid(valid), .in_ready(ready), .in_channel(channel), .in_line(line), .in_beat(beat),
        .out_valid(put_valid), .out_ready(put_ready), .out_channel(put_channel), .out_line(put_line),
        .out_length(put_length), .out_last(put_last), .out_beat(put_beat)
      );

      nk_tokens #(.CHANNELS(CHANNELS)) debts (
        .clk(clk), .reset(reset), .begins(begins), .tokens(put_tokens), .is_settled(is_paid)
      );
    end else begin : no_writes
      assign {write_ready, put_valid, put_channel, put_line, put_length, put_last} = 0;
      assign put_beat = 0;
      assign is_settled = 1;
      wire unused = &{write_valid, write_line, write_data, write_mask, put_ready, put_tokens};
    end
  endgenerate
endmodule
