// Writes a job's words to the card, from line 0 up, and ends the job once they have landed.
module nk_tree_writer (
  input clk,
  input reset,
  input start,
  output reg is_running,
  output reg flush,
  input is_quiet,
  output done,
  input in_valid,
  output in_ready,
  input in_last,
  input in_is_empty,
  output write_valid,
  input write_ready,
  output reg [39:0] line
);
  wire ends = in_valid && in_ready && in_last;
  assign in_ready = is_running && write_ready;
  assign write_valid = is_running && in_valid && !in_is_empty;
  assign done = flush && is_quiet;

  always @(posedge clk) begin
    is_running <= !reset && (start || is_running && !ends);
    flush <= !reset && (ends || flush && !is_quiet);
    if (reset || start) line <= 0;
    else if (write_valid && write_ready) line <= line + 1'b1;
  end
endmodule
