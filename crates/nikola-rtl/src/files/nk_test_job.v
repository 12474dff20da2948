// The clock, the reset, and two runs of a job: one at full rate, and after a pause, one with stalls.
module nk_test_job #(
    parameter MAX_IDLE_CLOCKS = 1000000
) (
    output reg         aclk,
    output reg         aresetn,
    output reg         start_valid,
    input  wire        start_ready,
    input  wire        done_valid,
    output reg         done_ready,
    input  wire        fault,
    input  wire [15:0] fault_number,
    // Whether any stream has a beat in this clock, and whether all have had their last.
    input  wire        is_moving,
    input  wire        has_ended,
    output reg         is_running,
    output reg         is_stalling
);
  localparam PAUSE = 20;

  integer seed = 0, idle_clocks = 0, clocks = 0, pause = 0;

  initial {aclk, aresetn, start_valid, done_ready, is_running, is_stalling} = 0;
  always #5 aclk = !aclk;

  always @(posedge aclk) begin
    aresetn <= 1;
    done_ready <= !is_stalling || $random(seed) % 2 == 0;
    if (aresetn) begin
      if (^{start_ready, done_valid} === 1'bx) $fatal(1, "FAIL: a handshake is unknown");
      idle_clocks <= is_moving ? 0 : idle_clocks + 1;
      if (idle_clocks == MAX_IDLE_CLOCKS) $fatal(1, "FAIL: no beat for %0d clocks", idle_clocks);
      clocks <= clocks + 1;
      if (pause != 0) pause <= pause - 1;
      else if (!is_running) start_valid <= 1;
      if (start_valid && start_ready) begin
        {start_valid, is_running} <= 2'b01;
        clocks <= 1;
      end
      if (done_valid) begin
        if (!is_running || !has_ended) $fatal(1, "FAIL: done before the last beat");
        if (fault !== 0) $fatal(1, "FAIL: fault %0d", fault_number);
      end
      if (done_valid && done_ready) begin
        if (!is_stalling) $display("The job took %0d clocks at full rate.", clocks);
        {is_running, is_stalling} <= 2'b01;
        pause <= PAUSE;
      end
    end
  end

  // Half a clock on, every other check of the last one has been made.
  always @(posedge aclk)
    if (is_stalling && done_valid && done_ready) begin
      @(negedge aclk) $display("PASS");
      $finish;
    end
endmodule
