// Takes ports in turn: `chosen` is the first that wants a turn after the one that was last served.
// One that is served with `keeps` has the next turn too.
module nk_turns #(
  parameter PORTS = 2,
  parameter TAG = 1
) (
  input clk,
  input reset,
  input [PORTS-1:0] wants,
  output is_wanted,
  output reg [TAG-1:0] chosen,
  output reg is_kept,
  input serves,
  input keeps
);
  reg [TAG-1:0] last;
  wire [PORTS-1:0] later = wants & ({PORTS{1'b1}} << 1 << last);
  wire [PORTS-1:0] next = |later ? later : wants;
  integer p;
  assign is_wanted = is_kept ? wants[last] : |wants;

  always @* begin
    chosen = last;
    for (p = PORTS - 1; p >= 0; p = p - 1) if (next[p] && !is_kept) chosen = p[TAG-1:0];
  end

  always @(posedge clk)
    if (reset) {last, is_kept} <= 0;
    else if (serves) {last, is_kept} <= {chosen, keeps};
endmodule
