// Stands round a filter, which is fed TAKES elements and gives GIVES for them, and knows of no end.
// It fills the stream's last block with zeros, cuts that block's output in proportion, and holds
// the filter to its rate.
module nk_stream_shell #(
  parameter IN = 1,
  parameter OUT = 1,
  parameter TAKES = 1,
  parameter GIVES = 1,
  parameter PATIENCE = 1,  // The most clocks in a row in which it may keep its neighbours waiting.
  parameter IS_GIVEN = 1  // A core of nikola's may offer ahead what depends on no input.
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [IN-1:0] in_data,
  input in_end,
  output feed_valid,
  input feed_ready,
  output [IN-1:0] feed_data,
  input give_valid,
  output give_ready,
  input [OUT-1:0] give_data,
  output out_valid,
  input out_ready,
  output [OUT-1:0] out_data,
  output out_end,
  input stopped,
  output busy,
  // The filter: 0 took an offer back, 1 gave too much, 2 gives too little, 3 takes nothing.
  output breaks,
  output [1:0] rule,
  output [63:0] missing
);
  // There is room for 2^16 firings in flight, and feeding pauses there.
  localparam BITS = $clog2(TAKES + 1), OWED = $clog2(GIVES + 1) + 18, CREDIT = OWED + BITS + 1;
  localparam QUIET = $clog2(PATIENCE + 1);
  localparam [95:0] WIDE_TAKES = TAKES, WIDE_GIVES = GIVES, WIDE_PATIENCE = PATIENCE;

  // What the whole blocks that were fed have yet to give.
  reg signed [OWED-1:0] owed;
  // GIVES for each true element in, less TAKES for each out. An element is kept while there is some.
  reg signed [CREDIT-1:0] credit;
  reg [QUIET-1:0] silence;
  reg was_stalled;
  reg [OUT-1:0] offer;
  wire [BITS-1:0] place;
  wire last;

  wire is_full = !owed[OWED-1] && owed[OWED-2];
  wire signed [OWED-1:0] owed_with_block = owed + WIDE_GIVES[OWED-1:0];
  wire signed [CREDIT-1:0] credit_with_offer = in_valid ? credit + WIDE_GIVES[CREDIT-1:0] : credit;
  wire is_due = (place != 0 || feed_valid ? owed_with_block : owed) > 0;
  wire keeps = credit_with_offer > 0 && is_due;
  wire feeds = feed_valid && feed_ready, gives = give_valid && give_ready;
  wire waits = (feed_valid || owed > 0) && out_ready && !stopped;

  assign feed_valid = (in_valid || in_end && place != 0) && !is_full && !stopped && !clear;
  assign feed_data = in_end ? 0 : in_data;
  assign in_ready = feeds;
  assign give_ready = (keeps ? out_ready : in_end && is_due) && !stopped && !clear;
  assign out_valid = give_valid && keeps && !stopped && !breaks;
  assign out_data = give_data;
  assign out_end = in_end && place == 0 && owed == 0 && !stopped && !breaks;
  assign busy = waits || feeds || gives;

  wire takes_back = IS_GIVEN != 0 && was_stalled && (!give_valid || give_data != offer);
  wire exceeds = IS_GIVEN != 0 && give_valid && !is_due;
  assign breaks = takes_back || exceeds || silence == WIDE_PATIENCE[QUIET-1:0];
  assign rule = takes_back ? 2'd0 : exceeds ? 2'd1 : owed > 0 ? 2'd2 : 2'd3;
  assign missing = {{64 - OWED{1'b0}}, owed};

  always @(posedge clk) begin
    was_stalled <= !clear && give_valid && !give_ready;
    offer <= give_data;
    if (clear || feeds || gives) silence <= 0;
    else if (waits) silence <= silence + 1'b1;
    if (clear) begin
      owed <= 0;
      credit <= 0;
    end else begin
      owed <= (feeds && last ? owed_with_block : owed) - {{OWED - 1{1'b0}}, gives};
      credit <= (feeds ? credit_with_offer : credit) - (gives && keeps ? WIDE_TAKES[CREDIT-1:0] : 0);
    end
  end

  nk_count #(.COUNT(TAKES), .BITS(BITS)) count (
    .clk(clk), .clear(clear), .step(feeds), .place(place), .last(last)
  );
endmodule
