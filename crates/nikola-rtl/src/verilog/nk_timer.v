// Says when `go` has been high for CLOCKS clocks, in which the scalars that it waited for settle.
module nk_timer #(
  parameter CLOCKS = 1
) (
  input clk,
  input clear,
  input go,
  output reg settled
);
  localparam BITS = $clog2(CLOCKS + 1);
  localparam [31:0] FIRST = CLOCKS - 1;
  reg [BITS-1:0] left;

  always @(posedge clk) begin
    if (clear) left <= FIRST[BITS-1:0];
    else if (go && |left) left <= left - 1'b1;
    settled <= !clear && go && !(|left);
  end
endmodule
