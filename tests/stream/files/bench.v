// Sends 1, 2, 3 and so on through `chip`, twice, with a reset of one clock before each stream.
module bench;
  localparam LENGTH = 500, LATENCY = 30;
  reg aclk = 0, aresetn = 0;
  integer sent = 0, got = 0, clocks = 0, streams = 0;
  wire in_valid = aresetn && sent < LENGTH;
  wire [15:0] next = sent + 1;
  wire [15:0] data;
  wire [1:0] keep;
  wire in_ready, valid, last, fault;

  chip chip (
    .aclk(aclk), .aresetn(aresetn), .fault(fault),
    .in0_tvalid(in_valid), .in0_tready(in_ready), .in0_tdata(in_valid ? next : 16'bx),
    .in0_tkeep(in_valid ? 2'b11 : 2'bx), .in0_tlast(in_valid ? next == LENGTH : 1'bx),
    .out0_tvalid(valid), .out0_tready(1'b1), .out0_tdata(data), .out0_tkeep(keep), .out0_tlast(last)
  );

  always #1 aclk = !aclk;
  always @(posedge aclk)
    if (!aresetn) begin
      if (valid !== 0 || in_ready !== 0) $fatal(1, "a port is not low in reset");
      {sent, got, clocks} <= 0;
      aresetn <= 1;
    end else begin
      clocks <= clocks + 1;
      if (fault !== 0 || valid === 1'bx) $fatal(1, "a fault, or an unknown `tvalid`");
      if (clocks > LENGTH + LATENCY) $fatal(1, "only %0d elements in %0d clocks", got, clocks);
      if (in_valid && in_ready) sent <= sent + 1;
      if (valid && !last) begin
        if (keep !== 3 || data !== 4 * (2 * got + 1)) $fatal(1, "element %0d is %0d", got, data);
        got <= got + 1;
      end
      if (valid && last) begin
        if (keep !== 0 || got != LENGTH) $fatal(1, "it ends after %0d elements", got);
        aresetn <= 0;
        streams <= streams + 1;
        if (streams == 1) begin
          $display("PASS");
          $finish(0);
        end
      end
    end
endmodule
