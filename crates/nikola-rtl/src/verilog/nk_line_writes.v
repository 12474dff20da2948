// Turns writes of logical lines into masked writes of channel lines, in order. With 72-byte beats it
// keeps back a line's end, for the next logical line to share a beat with, until `flush`.
module nk_line_writes #(
  parameter CHANNELS = 4,
  parameter BEAT = 64,
  parameter LINE = 26,
  parameter GRANULE = 512,
  parameter WEIGHTS = 0
) (
  input clk,
  input reset,
  input flush,
  input in_valid,
  output in_ready,
  input [39:0] in_line,
  input [511:0] in_data,
  input [63:0] in_mask,
  output out_valid,
  input out_ready,
  output [2:0] out_channel,
  output [LINE-1:0] out_line,
  output [9*BEAT-1:0] out_beat,  // The mask above the data.
  output is_empty
);
  wire valid, ready;
  wire [39:0] logical;
  wire [511:0] data;
  wire [63:0] mask;
  wire [2:0] channel;
  wire [LINE-1:0] line;
  wire [3:0] offset;
  wire [8:0] unused_room;

  nk_pipe #(.WIDTH(616)) lines (
    .clk(clk), .clear(reset),
    .in_valid(in_valid), .in_ready(in_ready), .in_data({in_line, in_mask, in_data}),
    .out_valid(valid), .out_ready(ready), .out_data({logical, mask, data})
  );

  nk_locate #(.CHANNELS(CHANNELS), .BEAT(BEAT), .LINE(LINE), .GRANULE(GRANULE), .WEIGHTS(WEIGHTS)) locate (
    .logical(logical), .channel(channel), .line(line), .offset(offset), .room(unused_room)
  );

  generate
    if (BEAT == 64) begin : whole
      assign {out_valid, ready, is_empty} = {valid, out_ready, !valid};
      assign {out_channel, out_line} = {channel, line};
      assign out_beat = {mask, data};
      wire unused = &{flush, offset};
    end else begin : recut
      // The rest is the first `rest_words` of a channel line, and zeros.
      reg has_rest;
      reg [2:0] rest_channel;
      reg [LINE-1:0] rest_line;
      reg [3:0] rest_words;
      reg [511:0] rest_data;
      reg [63:0] rest_mask;
      wire [1087:0] moved_data = {576'd0, data} << {offset, 6'd0};
      wire [135:0] moved_mask = {72'd0, mask} << {offset, 3'd0};
      wire joins = valid && {channel, line, offset} == {rest_channel, rest_line, rest_words};
      wire is_alone = has_rest && !joins, takes = valid && ready;
      wire [647:0] fresh = is_alone ? 648'd0 : {moved_mask[71:0], moved_data[575:0]};
      assign ready = out_ready && !is_alone;
      assign out_valid = is_alone ? valid || flush : valid && offset != 0;
      assign {out_channel, out_line} = has_rest ? {rest_channel, rest_line} : {channel, line};
      assign out_beat = has_rest ? fresh | {8'd0, rest_mask, 64'd0, rest_data} : fresh;
      assign is_empty = !valid && !has_rest;

      always @(posedge clk) begin
        has_rest <= !reset && (takes ? offset != 1 : has_rest && !(out_valid && out_ready));
        if (takes) begin
          rest_channel <= channel;
          rest_line <= offset == 0 ? line : line + 1'b1;
          rest_words <= offset == 0 ? 4'd8 : offset - 1'b1;
          rest_data <= offset == 0 ? data : moved_data[1087:576];
          rest_mask <= offset == 0 ? mask : moved_mask[135:72];
        end
      end
    end
  endgenerate
endmodule
