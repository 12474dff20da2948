// Where a logical line lies. Granules are dealt round the channels, past their first WEIGHTS lines.
// With 72-byte beats nine logical lines fill eight of a channel, so one may start inside a line.
module nk_locate #(
  parameter CHANNELS = 4,
  parameter BEAT = 64,
  parameter LINE = 26,  // The bits of a channel line's number.
  parameter GRANULE = 512,
  parameter WEIGHTS = 0
) (
  input [39:0] logical,
  output [2:0] channel,
  output [LINE-1:0] line,
  output [3:0] offset,  // In words of 8 bytes.
  output [8:0] room  // The lines from this one to its granule's end, or 256 if there are more.
);
  localparam [39:0] C = {36'd0, CHANNELS[3:0]}, G = {19'd0, GRANULE[20:0]};

  // No card has 16 times a channel's lines, and fewer bits make smaller dividers.
  wire [39:0] kept = logical & ~({40{1'b1}} << LINE + 4);
  wire [39:0] granule = kept / G, place = kept % G, turn = granule % C;
  // A run that starts below line 0 must be cut there, which is not always at a granule's end.
  wire [39:0] to_zero = (40'd1 << LINE + 4) - kept, left = to_zero < G - place ? to_zero : G - place;
  wire [39:0] own = granule / C * G + place;
  wire [39:0] lines = BEAT == 64 ? own : (own << 3) / 9, words = BEAT == 64 ? 0 : (own << 3) % 9;
  assign channel = turn[2:0];
  assign line = WEIGHTS[LINE-1:0] + lines[LINE-1:0];
  assign offset = words[3:0];
  assign room = |left[39:8] ? 9'd256 : left[8:0];

  wire unused = &{turn[39:3], lines[39:LINE], words[39:4]};
endmodule
