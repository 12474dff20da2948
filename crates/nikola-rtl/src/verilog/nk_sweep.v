// Counts through RANK axes, the lowest fastest, for each word that waits at its input. An empty
// space is one step. With ONCE, it takes one word for each job.
module nk_sweep #(
  parameter RANK = 1,
  parameter BITS = 32,
  parameter ONCE = 0
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [RANK*BITS-1:0] last_index,
  input is_empty,
  output out_valid,
  input out_ready,
  output [RANK*BITS-1:0] index,
  output reg first,
  output row_end,
  output last
);
  reg is_over;
  wire [RANK-1:0] at_end;
  wire steps = out_valid && out_ready;
  assign out_valid = in_valid && !is_over;
  assign in_ready = out_ready && last;
  assign row_end = is_empty || at_end[0];
  assign last = is_empty || &at_end;

  genvar axis;
  generate
    for (axis = 0; axis < RANK; axis = axis + 1) begin : axes
      localparam [RANK-1:0] LOWER = (1 << axis) - 1;
      reg [BITS-1:0] position;
      wire moves = steps && !is_empty && &(at_end | ~LOWER);
      // The outermost axis of a job need not come back.
      wire restarts = at_end[axis] && !(ONCE != 0 && axis == RANK - 1);
      assign at_end[axis] = position == last_index[axis*BITS+:BITS];
      assign index[axis*BITS+:BITS] = position;
      always @(posedge clk)
        if (clear || moves && restarts) position <= 0;
        else if (moves) position <= position + 1'b1;
    end
  endgenerate

  always @(posedge clk) begin
    first <= clear || (steps ? last : first);
    is_over <= !clear && (is_over || ONCE != 0 && steps && last);
  end
endmodule
