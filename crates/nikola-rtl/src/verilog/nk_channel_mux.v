// Several ports on the channels at once. Each port's descriptors and write lines pass through its own
// registers, in order. A channel takes its ports in turn, and one port's burst of write lines at a time.
// Each read line and write-done token goes back to its port, which must have room for it.
// Every bus has a field for each port or channel, the first lowest.
module nk_channel_mux #(
  parameter CHANNELS = 4,
  parameter BEAT = 64,
  parameter LINE = 26,
  parameter READERS = 1,
  parameter WRITERS = 1
) (
  input clk,
  input reset,
  input flush,  // Drops the reads that no channel has been asked for.
  output is_reading,  // A line has yet to come back.

  // A reader asks each of some channels for `length` + 1 lines, and is filled from each in order.
  input [READERS-1:0] ask_valid,
  output [READERS-1:0] ask_ready,
  input [READERS*CHANNELS-1:0] ask_channels,
  input [READERS*LINE-1:0] ask_line,
  input [READERS*5-1:0] ask_length,
  output [READERS*CHANNELS-1:0] fill_valid,
  output [CHANNELS*8*BEAT-1:0] fill_data,

  // A writer puts each beat with its burst's descriptor, and gets a token when the burst is in memory.
  input [WRITERS-1:0] put_valid,
  output [WRITERS-1:0] put_ready,
  input [WRITERS*3-1:0] put_channel,
  input [WRITERS*LINE-1:0] put_line,
  input [WRITERS*5-1:0] put_length,
  input [WRITERS-1:0] put_last,
  input [WRITERS*9*BEAT-1:0] put_beat,
  output [WRITERS*CHANNELS-1:0] put_tokens,

  // To an nk_axi_master for each channel.
  output [CHANNELS-1:0] read_valid,
  input [CHANNELS-1:0] read_ready,
  output [CHANNELS*(5+LINE)-1:0] read_burst,
  input [CHANNELS-1:0] line_valid,
  output [CHANNELS-1:0] line_ready,
  input [CHANNELS-1:0] line_last,
  input [CHANNELS*8*BEAT-1:0] line_data,
  output [CHANNELS-1:0] write_valid,
  input [CHANNELS-1:0] write_ready,
  output [CHANNELS-1:0] write_first,
  output [CHANNELS-1:0] write_last,
  output [CHANNELS*(5+LINE)-1:0] write_burst,
  output [CHANNELS*9*BEAT-1:0] write_beat,
  input [CHANNELS-1:0] done_valid,
  output [CHANNELS-1:0] done_ready
);
  localparam BURST = 5 + LINE, DATA = 8 * BEAT, MASKED = 9 * BEAT;
  localparam READER = READERS > 1 ? $clog2(READERS) : 1, WRITER = WRITERS > 1 ? $clog2(WRITERS) : 1;
  localparam [CHANNELS-1:0] FIRST = 1;

  // A bit for each channel of each port.
  wire [READERS*CHANNELS-1:0] read_wants, read_grants;
  wire [WRITERS*CHANNELS-1:0] write_wants, write_grants;
  wire [BURST-1:0] asked[0:READERS-1];
  wire [BURST-1:0] put[0:WRITERS-1];
  wire [MASKED-1:0] beats[0:WRITERS-1];
  wire [WRITERS-1:0] is_last;
  wire [CHANNELS-1:0] is_owing;
  assign is_reading = |is_owing;

  genvar p, c;
  generate
    for (p = 0; p < READERS; p = p + 1) begin : reader
      reg [CHANNELS-1:0] served;
      wire valid;
      wire [BURST-1:0] burst;
      wire [CHANNELS-1:0] channels;
      wire [CHANNELS-1:0] granted = served | read_grants[p*CHANNELS+:CHANNELS];
      wire leaves = granted == channels;
      assign read_wants[p*CHANNELS+:CHANNELS] = valid && !flush ? channels & ~served : 0;
      assign asked[p] = burst;

      always @(posedge clk) served <= reset || flush || !valid || leaves ? 0 : granted;

      nk_pipe #(.WIDTH(CHANNELS + BURST)) pipe (
        .clk(clk), .clear(reset || flush), .in_valid(ask_valid[p]), .in_ready(ask_ready[p]),
        .in_data({ask_channels[p*CHANNELS+:CHANNELS], ask_length[p*5+:5], ask_line[p*LINE+:LINE]}),
        .out_valid(valid), .out_ready(leaves), .out_data({channels, burst})
      );
    end

    for (p = 0; p < WRITERS; p = p + 1) begin : writer
      wire valid;
      wire [2:0] channel;
      wire [BURST-1:0] burst;
      wire [MASKED-1:0] beat;
      assign write_wants[p*CHANNELS+:CHANNELS] = valid ? FIRST << channel : 0;
      assign put[p] = burst;
      assign beats[p] = beat;

      nk_pipe #(.WIDTH(4 + BURST + MASKED)) pipe (
        .clk(clk), .clear(reset), .in_valid(put_valid[p]), .in_ready(put_ready[p]),
        .in_data({put_last[p], put_channel[p*3+:3], put_length[p*5+:5], put_line[p*LINE+:LINE],
                  put_beat[p*MASKED+:MASKED]}),
        .out_valid(valid), .out_ready(|write_grants[p*CHANNELS+:CHANNELS]),
        .out_data({is_last[p], channel, burst, beat})
      );
    end

    for (c = 0; c < CHANNELS; c = c + 1) begin : reading
      reg has_line;
      reg [READER-1:0] owner;
      reg [DATA-1:0] line;
      reg [6:0] bursts;
      wire is_wanted, has_room, unused_kept;
      wire [READERS-1:0] wants;
      wire [READER-1:0] chosen, oldest;
      wire serves = read_valid[c] && read_ready[c];
      wire arrives = line_valid[c] && line_ready[c], ends = arrives && line_last[c];
      assign read_valid[c] = is_wanted && has_room;
      assign read_burst[c*BURST+:BURST] = asked[chosen];
      assign fill_data[c*DATA+:DATA] = line;
      assign is_owing[c] = bursts != 0 || has_line;

      for (p = 0; p < READERS; p = p + 1) begin : port
        assign wants[p] = read_wants[p*CHANNELS+c];
        assign read_grants[p*CHANNELS+c] = serves && chosen == p;
        assign fill_valid[p*CHANNELS+c] = has_line && owner == p;
      end

      always @(posedge clk) begin
        has_line <= !reset && arrives;
        if (arrives) owner <= oldest;
        if (arrives) line <= line_data[c*DATA+:DATA];
        bursts <= reset ? 7'd0 : bursts + {6'd0, serves} - {6'd0, ends};
      end

      nk_turns #(.PORTS(READERS), .TAG(READER)) turns (
        .clk(clk), .reset(reset), .wants(wants), .is_wanted(is_wanted), .chosen(chosen),
        .is_kept(unused_kept), .serves(serves), .keeps(1'b0)
      );

      nk_fifo #(.WIDTH(READER), .LEVEL(6)) owners (
        .clk(clk), .clear(reset), .in_valid(serves), .in_ready(has_room), .in_data(chosen),
        .out_valid(line_ready[c]), .out_ready(ends), .out_data(oldest)
      );
    end

    for (c = 0; c < CHANNELS; c = c + 1) begin : writing
      reg has_token;
      reg [WRITER-1:0] owner;
      wire is_wanted, is_kept, has_room;
      wire [WRITERS-1:0] wants;
      wire [WRITER-1:0] chosen, oldest;
      wire serves = write_valid[c] && write_ready[c];
      assign write_valid[c] = is_wanted && (is_kept || has_room);
      assign write_first[c] = !is_kept;
      assign write_last[c] = is_last[chosen];
      assign write_burst[c*BURST+:BURST] = put[chosen];
      assign write_beat[c*MASKED+:MASKED] = beats[chosen];

      for (p = 0; p < WRITERS; p = p + 1) begin : port
        assign wants[p] = write_wants[p*CHANNELS+c];
        assign write_grants[p*CHANNELS+c] = serves && chosen == p;
        assign put_tokens[p*CHANNELS+c] = has_token && owner == p;
      end

      always @(posedge clk) begin
        has_token <= !reset && done_valid[c] && done_ready[c];
        owner <= oldest;
      end

      nk_turns #(.PORTS(WRITERS), .TAG(WRITER)) turns (
        .clk(clk), .reset(reset), .wants(wants), .is_wanted(is_wanted), .chosen(chosen),
        .is_kept(is_kept), .serves(serves), .keeps(!write_last[c])
      );

      nk_fifo #(.WIDTH(WRITER), .LEVEL(6)) owners (
        .clk(clk), .clear(reset), .in_valid(serves && !is_kept), .in_ready(has_room), .in_data(chosen),
        .out_valid(done_ready[c]), .out_ready(done_valid[c]), .out_data(oldest)
      );
    end
  endgenerate
endmodule
