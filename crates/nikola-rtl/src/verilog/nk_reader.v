// A stage's end of a stream. Past the last beat it offers junk for ever, and once the stage has
// finished it drops what is left, so neither side can wait for the other in vain.
module nk_reader (
  input clk,
  input clear,
  input started,
  input finished,
  input in_valid,
  output in_ready,
  input in_last,
  output out_valid,
  input take,
  output reg ended
);
  assign out_valid = started && (in_valid || ended);
  assign in_ready = take || finished;
  always @(posedge clk) ended <= !clear && (ended || in_valid && take && in_last);
endmodule
