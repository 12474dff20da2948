// Counts its steps from 0 to COUNT - 1, over and over.
module nk_count #(
  parameter COUNT = 1,
  parameter BITS = 1
) (
  input clk,
  input clear,
  input step,
  output reg [BITS-1:0] place,
  output last
);
  localparam [31:0] LAST = COUNT - 1;
  assign last = place == LAST[BITS-1:0];
  always @(posedge clk)
    if (clear || step && last) place <= 0;
    else if (step) place <= place + 1'b1;
endmodule
