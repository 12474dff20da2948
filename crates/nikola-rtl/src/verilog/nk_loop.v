// Sends beats round a pipeline until each has ended, with up to 2^LEVEL in it at once, and gives
// them back in order. A beat's `fixed` values go into each turn, and its `kept` ones only come out.
module nk_loop #(
  parameter STATE = 1,
  parameter FIXED = 1,
  parameter KEPT = 1,
  parameter LEVEL = 4,
  parameter TAG = 12  // More than LEVEL.
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [STATE-1:0] in_state,
  input [FIXED-1:0] in_fixed,
  input [KEPT-1:0] in_kept,
  output reg turn_valid,
  input turn_ready,
  output reg [TAG-1:0] turn_tag,
  output reg [STATE-1:0] turn_state,
  output reg [FIXED-1:0] turn_fixed,
  input back_valid,
  input back_again,
  input [TAG-1:0] back_tag,
  input [STATE-1:0] back_state,
  output reg out_valid,
  input out_ready,
  output reg [STATE-1:0] out_state,
  output reg [KEPT-1:0] out_kept
);
  localparam SLOTS = 1 << LEVEL;
  reg [STATE-1:0] states[0:SLOTS-1];
  reg [FIXED-1:0] fixed[0:SLOTS-1];
  reg [KEPT-1:0] kept[0:SLOTS-1];
  reg [SLOTS-1:0] has_ended;
  reg [LEVEL:0] head, tail;
  wire [LEVEL-1:0] oldest = head[LEVEL-1:0], newest = tail[LEVEL-1:0], back = back_tag[LEVEL-1:0];
  wire is_full = oldest == newest && head[LEVEL] != tail[LEVEL];

  // Each beat that goes round has a place here, so the pipeline never waits for itself.
  wire enters, is_new, waits, unused_room;
  wire issues = turn_ready || !turn_valid;
  wire [LEVEL-1:0] tag;
  wire [STATE-1:0] state;
  wire returns = back_valid && back_again;
  wire new_waits, has_room;
  wire [LEVEL+STATE-1:0] newcomer;
  wire unused = &{1'b0, back_tag[TAG-1:LEVEL], unused_room};
  assign in_ready = has_room && !is_full;
  assign enters = in_valid && in_ready;
  assign is_new = new_waits && !returns;
  nk_slice #(.WIDTH(LEVEL + STATE)) newcomers (
    .clk(clk), .clear(clear),
    .in_valid(enters), .in_ready(has_room), .in_data({newest, in_state}),
    .out_valid(new_waits), .out_ready(!returns), .out_data(newcomer)
  );
  nk_fifo #(.WIDTH(LEVEL + STATE), .LEVEL(LEVEL)) turns (
    .clk(clk), .clear(clear),
    .in_valid(returns || is_new), .in_ready(unused_room),
    .in_data(returns ? {back, back_state} : newcomer),
    .out_valid(waits), .out_ready(issues), .out_data({tag, state})
  );

  wire moves = out_ready || !out_valid, leaves = moves && has_ended[oldest];
  always @(posedge clk) begin
    if (enters) fixed[newest] <= in_fixed;
    if (enters) kept[newest] <= in_kept;
    if (back_valid && !back_again) states[back] <= back_state;
    if (issues) {turn_tag, turn_state} <= {{TAG - LEVEL{1'b0}}, tag, state};
    if (issues) turn_fixed <= fixed[tag];
    if (leaves) out_state <= states[oldest];
    if (leaves) out_kept <= kept[oldest];
    turn_valid <= !clear && (!issues || waits);
    out_valid <= !clear && (!moves || leaves);
    if (clear) begin
      head <= 0;
      tail <= 0;
      has_ended <= 0;
    end else begin
      if (enters) tail <= tail + 1'b1;
      if (leaves) head <= head + 1'b1;
      if (leaves) has_ended[oldest] <= 0;
      if (back_valid && !back_again) has_ended[back] <= 1;
    end
  end
endmodule
