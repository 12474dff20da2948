// Reduces a job's words in the canonical order, a word a clock, with one pipelined operator. Level
// k of the tree needs it 2^-(k+1) of the time, so all levels share it. A word that is not `in_whole`
// is left out. The last word's `kept` values come out with the total.
module nk_reduce #(
  parameter WIDTH = 1,
  parameter KEPT = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input in_whole,
  input in_last,
  input [WIDTH-1:0] in_data,
  input [WIDTH-1:0] seed,
  input [KEPT-1:0] in_kept,
  output reg pair_valid,
  output reg [5:0] pair_level,
  output reg [WIDTH-1:0] pair_left,
  output reg [WIDTH-1:0] pair_right,
  input back_valid,
  input [5:0] back_level,
  input [WIDTH-1:0] back_data,
  output reg out_valid,
  input out_ready,
  output reg [WIDTH-1:0] out_data,
  output reg [KEPT-1:0] out_kept
);
  // A block that waits for its right neighbour, at each level. No pair gives level 0, so that marks
  // a step of the total.
  reg [WIDTH-1:0] blocks[0:63];
  reg [WIDTH-1:0] leaf;
  reg [63:0] has_block;
  reg [5:0] top, level;
  reg [15:0] open_pairs;
  reg has_ended, is_totalling, is_waiting, is_past_leaf;

  wire takes = in_valid && in_ready, is_leaf = takes && in_whole;
  wire is_block = back_valid && |back_level, meets = is_block && has_block[back_level];
  wire leaves_wait;
  wire [2*WIDTH-1:0] leaves;
  nk_fifo #(.WIDTH(2 * WIDTH), .LEVEL(5)) pairs (
    .clk(clk), .clear(clear),
    .in_valid(is_leaf && has_block[0]), .in_ready(in_ready), .in_data({in_data, leaf}),
    .out_valid(leaves_wait), .out_ready(!meets), .out_data(leaves)
  );

  wire [5:0] wanted = is_totalling ? level : back_level;
  wire [WIDTH-1:0] block = blocks[wanted];
  wire steps = is_totalling && !is_waiting && !is_past_leaf, adds = steps && has_block[level];
  wire opens = is_leaf && has_block[0], closes = is_block && !meets;

  always @(posedge clk) begin
    if (is_leaf) leaf <= in_data;
    if (closes) blocks[back_level] <= back_data;
    if (takes && in_last) out_kept <= in_kept;
    if (takes && in_last) out_data <= seed;
    else if (back_valid && !is_block) out_data <= back_data;

    pair_valid <= !clear && (meets || leaves_wait || adds);
    if (meets) {pair_level, pair_right, pair_left} <= {back_level + 1'b1, back_data, block};
    else if (leaves_wait) {pair_level, pair_right, pair_left} <= {6'd1, leaves};
    else {pair_level, pair_right, pair_left} <= {6'd0, |level ? block : leaf, out_data};

    if (!is_totalling) level <= top;
    else if (steps) level <= level - 1'b1;
    if (clear) begin
      has_block <= 0;
      top <= 0;
      open_pairs <= 0;
      {has_ended, is_totalling, is_waiting, is_past_leaf, out_valid} <= 0;
    end else begin
      if (is_leaf) has_block[0] <= !has_block[0];
      if (is_block) has_block[back_level] <= !meets;
      if (closes && back_level > top) top <= back_level;
      if (opens != closes) open_pairs <= opens ? open_pairs + 1'b1 : open_pairs - 1'b1;
      if (takes && in_last) has_ended <= 1;
      if (has_ended && !(|open_pairs)) {has_ended, is_totalling} <= 2'b01;
      is_waiting <= adds || is_waiting && !back_valid;
      if (steps && !(|level)) is_past_leaf <= 1;
      if (is_totalling && is_past_leaf && !is_waiting) {is_totalling, out_valid} <= 2'b01;
      else if (out_ready) out_valid <= 0;
    end
  end
endmodule
