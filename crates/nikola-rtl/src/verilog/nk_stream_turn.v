// Which of COUNT branches a split or a join is at. Each in turn has as many steps as its weight.
module nk_stream_turn #(
  parameter COUNT = 1,
  parameter BITS = 1
) (
  input clk,
  input clear,
  input [COUNT*BITS-1:0] weights,
  input step,
  output reg [COUNT-1:0] turn
);
  reg [BITS-1:0] place, weight;
  integer branch;
  always @* begin
    weight = 0;
    for (branch = 0; branch < COUNT; branch = branch + 1)
      if (turn[branch]) weight = weights[branch*BITS+:BITS];
  end

  wire passes_on = step && place == weight;
  always @(posedge clk) begin
    if (clear || passes_on) place <= 1;
    else if (step) place <= place + 1'b1;
    if (clear) turn <= 1;
    else if (passes_on) turn <= turn << 1 | turn >> (COUNT - 1);
  end
endmodule
