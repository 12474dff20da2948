// Gives SCALE times the sum of each two elements. Some first elements of a pair make it misbehave.
module pair_sum #(
  parameter SCALE = 1
) (
  input aclk,
  input aresetn,
  input s_axis_tvalid,
  output s_axis_tready,
  input [31:0] s_axis_tdata,
  output reg m_axis_tvalid,
  input m_axis_tready,
  output reg [31:0] m_axis_tdata
);
  localparam CHANGES = 1000001, WITHDRAWS = 1000002, REPEATS = 1000003, SWALLOWS = 1000004;
  localparam FREEZES = 1000005, FINISHES = 1000006, FAILS = 1000007;
  reg has_first;
  reg [31:0] first;
  wire takes = s_axis_tvalid && s_axis_tready;
  assign s_axis_tready = !m_axis_tvalid && !(has_first && first == FREEZES);

  always @(posedge aclk) begin
    if (m_axis_tready && first != REPEATS || first == WITHDRAWS) m_axis_tvalid <= 0;
    if (first == CHANGES) m_axis_tdata <= m_axis_tdata + 1;
    if (takes) has_first <= !has_first;
    if (takes && !has_first) first <= s_axis_tdata;
    if (takes && has_first) begin
      m_axis_tvalid <= first != SWALLOWS;
      m_axis_tdata <= SCALE * (first + s_axis_tdata);
      if (first == FINISHES) $finish;
      if (first == FAILS) $stop;
    end
    if (!aresetn) {has_first, first, m_axis_tvalid} <= 0;
  end
endmodule
