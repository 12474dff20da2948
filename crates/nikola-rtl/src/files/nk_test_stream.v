// Follows a stream through the beats of FILE, a line each: tlast, tkeep and tdata, with x for the
// bytes that are not kept. It sends them, or with RECEIVES set, holds the core's beats to them.
module nk_test_stream #(
    parameter FILE = "",
    parameter BEATS = 1,
    parameter BYTES = 1,
    parameter RECEIVES = 0,
    parameter SEED = 0
) (
    input  wire             aclk,
    input  wire             aresetn,
    input  wire             is_running,
    input  wire             is_stalling,
    // The core's half of the handshake, and this module's.
    input  wire             theirs,
    output wire             ours,
    inout  wire [9*BYTES:0] beat,
    output wire             is_moving,
    output wire             has_ended
);
  reg [9*BYTES:0] beats[0:BEATS-1];
  reg is_willing = 1, is_held = 0;
  integer number = 0, seed = SEED, place;

  wire [9*BYTES:0] due = beats[number];
  wire valid = RECEIVES ? theirs : ours;

  assign has_ended = number == BEATS;
  assign ours = is_running && !has_ended && (is_willing || is_held && !RECEIVES);
  assign is_moving = ours && theirs;
  assign beat = RECEIVES ? {9 * BYTES + 1{1'bz}} : ours ? due : {9 * BYTES + 1{1'bx}};

  initial begin
    $readmemh(FILE, beats);
    if (beats[BEATS-1][9*BYTES] !== 1) $fatal(1, "FAIL: cannot read %0s from this folder", FILE);
  end

  always @(posedge aclk)
    if (aresetn) begin
      if (^theirs === 1'bx) $fatal(1, "FAIL: %0s: the handshake is unknown", FILE);
      if (is_held && !valid) $fatal(1, "FAIL: %0s: beat %0d was withdrawn", FILE, number);
      if (RECEIVES && valid) begin
        if (!is_running || has_ended) $fatal(1, "FAIL: %0s: a beat outside the packet", FILE);
        for (place = 0; place <= 9 * BYTES; place = place + 1)
          if (due[place] !== 1'bx && beat[place] !== due[place])
            $fatal(1, "FAIL: %0s: beat %0d is %h, not %h", FILE, number, beat, due);
      end
      is_held <= valid && !is_moving;
      is_willing <= !is_stalling || $random(seed) % 2 == 0;
      number <= !is_running ? 0 : is_moving ? number + 1 : number;
    end
endmodule
