// Packs beats of up to IN bits into words, with no gaps: bit k of a stream is bit k mod WORD of word
// k div WORD, and zeros pad the last word. It keeps back the newest word until more bits come, so that
// only a stream with no bits ends with an empty beat. If IN <= WORD, it takes a stream's beats one a clock.
module nk_bit_pack #(
  parameter IN = 1,
  parameter WORD = 8
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [IN-1:0] in_data,  // Only the low `in_bits` count.
  input [$clog2(IN+1)-1:0] in_bits,
  input in_last,
  output out_valid,
  input out_ready,
  output [WORD-1:0] out_data,
  output out_last,
  output out_is_empty
);
  localparam COUNT = $clog2(IN + 1), LEVEL = $clog2(IN + WORD + 1), PLACE = $clog2(WORD + 1);
  localparam [LEVEL-1:0] FULL = WORD[LEVEL-1:0];

  reg [IN+WORD-1:0] held;  // Zero above `level`.
  reg [LEVEL-1:0] level;
  reg is_ending;
  wire has_room;
  wire overflows = level > FULL, offers = overflows || is_ending, gives = offers && has_room;
  wire ends = gives && !overflows, takes = in_valid && in_ready;
  wire [LEVEL-1:0] staying = !gives ? level : overflows ? level - FULL : {LEVEL{1'b0}};
  wire [IN+WORD-1:0] fresh = {{WORD{1'b0}}, in_data & ~({IN{1'b1}} << in_bits)} << staying[PLACE-1:0];
  assign in_ready = is_ending ? ends : staying <= FULL;

  always @(posedge clk)
    if (clear) begin
      held <= 0;
      level <= 0;
      is_ending <= 0;
    end else begin
      held <= (gives ? held >> WORD : held) | (takes ? fresh : {IN + WORD{1'b0}});
      level <= takes ? staying + {{LEVEL - COUNT{1'b0}}, in_bits} : staying;
      is_ending <= takes ? in_last : is_ending && !ends;
    end

  nk_slice #(.WIDTH(WORD + 2)) slice (
    .clk(clk), .clear(clear),
    .in_valid(offers), .in_ready(has_room), .in_data({level == 0, !overflows, held[WORD-1:0]}),
    .out_valid(out_valid), .out_ready(out_ready), .out_data({out_is_empty, out_last, out_data})
  );
endmodule
