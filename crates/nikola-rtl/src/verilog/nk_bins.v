// One lane's table of bins. It empties them, combines a value into one in each clock, and after the
// last gives them all in order.
module nk_bins #(
  parameter WIDTH = 1,
  parameter LEVEL = 1,  // The log2 of the most bins.
  parameter OPERATION = 0  // Add, and, or, xor, unsigned min and max, signed min and max.
) (
  input clk,
  input clear,
  input started,
  input [LEVEL-1:0] last_bin,
  input [WIDTH-1:0] identity,
  input in_valid,
  output in_ready,
  input in_counts,
  input in_last,
  input [LEVEL-1:0] in_bin,
  input [WIDTH-1:0] in_data,
  output reg out_valid,
  input take,
  output reg [WIDTH-1:0] out_data
);
  reg [WIDTH-1:0] totals[0:(1<<LEVEL)-1];
  reg [WIDTH-1:0] value, written;
  reg [LEVEL-1:0] cursor, bin;
  reg is_open, is_ending, is_giving, has_value, is_same_bin;
  wire is_emptying = started && !is_open && !is_ending && !is_giving;
  wire takes = in_valid && is_open, gives = is_giving && (take || !out_valid);
  assign in_ready = is_open;

  // The bin that was written in the clock of this read is not in the table yet.
  wire [WIDTH-1:0] old = is_same_bin ? written : out_data;
  wire is_less = OPERATION < 6 ? value < old : $signed(value) < $signed(old);
  wire [WIDTH-1:0] combined =
      OPERATION == 0 ? old + value
    : OPERATION == 1 ? old & value
    : OPERATION == 2 ? old | value
    : OPERATION == 3 ? old ^ value
    : is_less == (OPERATION % 2 == 0) ? value : old;

  always @(posedge clk) begin
    if (is_emptying || has_value) totals[has_value ? bin : cursor] <= has_value ? combined : identity;
    if (is_open || gives) out_data <= totals[is_open ? in_bin : cursor];
    {bin, value, written} <= {in_bin, in_data, combined};
    is_same_bin <= has_value && bin == in_bin;
    has_value <= !clear && takes && in_counts;
    is_open <= !clear && (is_open ? !(takes && in_last) : is_emptying && cursor == last_bin);
    is_ending <= !clear && takes && in_last;
    is_giving <= !clear && (is_giving || is_ending);
    out_valid <= !clear && is_giving;
    if (clear || is_open) cursor <= 0;
    else if (is_emptying || gives) cursor <= cursor + 1'b1;
  end
endmodule
