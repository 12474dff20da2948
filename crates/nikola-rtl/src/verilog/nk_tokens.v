// Counts the bursts that a port has begun to write, and whose write-done tokens have not come back.
module nk_tokens #(
  parameter CHANNELS = 4
) (
  input clk,
  input reset,
  input begins,
  input [CHANNELS-1:0] tokens,
  output is_settled
);
  reg [9:0] owed;  // The queues between a port and eight channels hold fewer than 600.
  reg [9:0] paid;
  integer c;
  assign is_settled = owed == 0;

  always @* begin
    paid = 0;
    for (c = 0; c < CHANNELS; c = c + 1) paid = paid + {9'd0, tokens[c]};
  end

  always @(posedge clk) owed <= reset ? 10'd0 : owed + {9'd0, begins} - paid;
endmodule
