// Reads runs of logical lines that lie on one channel each, in order. With 72-byte beats it cuts the
// channel's lines anew, and a run that starts inside one of those takes a clock more.
module nk_line_reads #(
  parameter CHANNELS = 4,
  parameter BEAT = 64,
  parameter LINE = 26
) (
  input clk,
  input clear,
  input run_valid,
  output run_ready,
  input [2:0] run_channel,  // These three are as nk_locate gives them.
  input [LINE-1:0] run_line,
  input [3:0] run_offset,
  input [8:0] run_count,
  output out_valid,
  input out_ready,
  output [511:0] out_data,

  output ask_valid,
  input ask_ready,
  output [CHANNELS-1:0] ask_channels,
  output [LINE-1:0] ask_line,
  output [4:0] ask_length,
  input [CHANNELS-1:0] fill_valid,
  input [CHANNELS*8*BEAT-1:0] fill_data
);
  wire may_ask, may_queue, beat_valid, beat_ready, cut_valid, cut_ready;
  wire [8:0] beats;
  wire [8*BEAT-1:0] beat;
  wire [511:0] cut;
  assign run_ready = may_ask && may_queue;

  nk_read_credit #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE)) read_credit (
    .clk(clk), .clear(clear),
    .run_valid(run_valid && may_queue), .run_ready(may_ask),
    .run_channel(run_channel), .run_line(run_line), .run_count(beats),
    .out_valid(beat_valid), .out_ready(beat_ready), .out_data(beat),
    .ask_valid(ask_valid), .ask_ready(ask_ready),
    .ask_channels(ask_channels), .ask_line(ask_line), .ask_length(ask_length),
    .fill_valid(fill_valid), .fill_data(fill_data)
  );

  generate
    if (BEAT == 64) begin : whole
      assign {may_queue, beats} = {1'b1, run_count};
      assign {cut_valid, beat_ready} = {beat_valid, cut_ready};
      assign cut = beat;
      wire unused = &run_offset;
    end else begin : recut
      reg [511:0] earlier;  // The last beat, but for its first word.
      reg [8:0] given;
      reg [3:0] next_offset;
      reg has_begun;
      wire has_run;
      wire [3:0] first_offset;
      wire [8:0] count;
      wire [11:0] spanned = ({run_count, 3'd0} + {8'd0, run_offset} + 12'd8) / 12'd9;
      wire [3:0] offset = has_begun ? next_offset : first_offset;
      // A line at offset 0 lies in the next beat, one at 1 in the last, and any other in both.
      wire primes = !has_begun && offset != 0, needs_beat = offset != 1;
      wire [3:0] skipped = offset == 0 ? 4'd8 : offset - 1'b1;
      wire [1023:0] both = {beat[511:0], earlier};
      wire gives = cut_valid && cut_ready, is_last = given + 1'b1 == count;
      assign beats = spanned[8:0];
      assign cut_valid = has_run && !primes && (beat_valid || !needs_beat);
      assign beat_ready = has_run && (primes || needs_beat && cut_ready);
      assign cut = both[{skipped, 6'd0}+:512];

      always @(posedge clk) begin
        if (beat_valid && beat_ready) earlier <= beat[575:64];
        next_offset <= gives ? skipped : offset;
        has_begun <= !clear && (gives ? !is_last : has_begun || beat_valid && beat_ready);
        if (clear || gives) given <= clear || is_last ? 9'd0 : given + 1'b1;
      end

      nk_fifo #(.WIDTH(13), .LEVEL(6)) runs (
        .clk(clk), .clear(clear),
        .in_valid(run_valid && may_ask), .in_ready(may_queue), .in_data({run_offset, run_count}),
        .out_valid(has_run), .out_ready(gives && is_last), .out_data({first_offset, count})
      );

      wire unused = &spanned[11:9];
    end
  endgenerate

  nk_pipe #(.WIDTH(512)) lines (
    .clk(clk), .clear(clear),
    .in_valid(cut_valid), .in_ready(cut_ready), .in_data(cut),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
