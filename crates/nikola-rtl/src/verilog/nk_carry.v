// The top of a canonical scan: for each block's total, the prefix up to that block's end. It takes
// one step at a time, two on average, so it is given a block only once in many clocks.
module nk_carry #(
  parameter WIDTH = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [2*WIDTH:0] in_data,  // {whether it starts a scan, the seed, the total}
  output reg pair_valid,
  output reg [WIDTH-1:0] pair_left,
  output reg [WIDTH-1:0] pair_right,
  input back_valid,
  input [WIDTH-1:0] back_data,
  output out_valid,
  input out_ready,
  output [WIDTH-1:0] out_data
);
  // A stack with a block for each set bit of the count, and the prefix before each and after all.
  reg [WIDTH-1:0] blocks[0:31], prefixes[0:31];
  reg [WIDTH-1:0] prefix;
  reg [4:0] depth;
  reg [31:0] count, carries;
  reg is_busy, is_due, is_last_step;

  wire has_room, waits, starts;
  wire [WIDTH-1:0] seed, total;
  wire takes = waits && !is_busy && has_room, ends = back_valid && is_last_step;
  wire [4:0] below = depth - 1'b1;
  nk_fifo #(.WIDTH(2 * WIDTH + 1), .LEVEL(6)) totals (
    .clk(clk), .clear(clear),
    .in_valid(in_valid), .in_ready(in_ready), .in_data(in_data),
    .out_valid(waits), .out_ready(takes), .out_data({starts, seed, total})
  );
  nk_fifo #(.WIDTH(WIDTH), .LEVEL(6)) results (
    .clk(clk), .clear(clear),
    .in_valid(ends), .in_ready(has_room), .in_data(back_data),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );

  always @(posedge clk) begin
    is_busy <= !clear && (takes || is_busy && !ends);
    is_due <= !clear && (takes || back_valid && !is_last_step);
    pair_valid <= !clear && is_due;
    if (takes) begin
      pair_right <= total;
      carries <= starts ? 32'd0 : count;
      count <= starts ? 32'd1 : count + 1'b1;
      if (starts) {depth, prefix} <= {5'd0, seed};
    end else if (is_due && carries[0]) begin
      {pair_left, prefix} <= {blocks[below], prefixes[below]};
      {depth, carries, is_last_step} <= {below, carries >> 1, 1'b0};
    end else if (is_due) begin
      blocks[depth] <= pair_right;
      prefixes[depth] <= prefix;
      {pair_left, depth, is_last_step} <= {prefix, depth + 1'b1, 1'b1};
    end else if (back_valid) begin
      if (is_last_step) prefix <= back_data;
      else pair_right <= back_data;
    end
  end
endmodule
