// The life of a job: it runs until it has finished or fails, closes its streams, and is reported.
// All else in a core is cleared while no job runs, so neither a job nor a fault leaves a trace.
// `fault` and `report` follow the job from its second clock, which a stream graph's top relies on.
module nk_job #(
  parameter REPORT = 1
) (
  input clk,
  input resetn,
  input start_valid,
  output start_ready,
  output done_valid,
  input done_ready,
  output idle,
  output reg stopped,
  output reg closing,
  input has_finished,
  input has_closed,
  input is_failing,
  input [REPORT-1:0] failure,
  output reg fault,
  output reg [REPORT-1:0] report
);
  reg waiting, done;
  wire starts = waiting && start_valid, ends = !stopped && (is_failing || has_finished);
  assign start_ready = waiting && resetn;
  assign done_valid = done && resetn;
  assign idle = waiting || !resetn;

  always @(posedge clk) begin
    waiting <= !resetn || (waiting ? !start_valid : done && done_ready);
    stopped <= !resetn || (stopped ? !starts : ends);
    closing <= resetn && (closing ? !has_closed : ends);
    done <= resetn && (done ? !done_ready : closing && has_closed);
    if (!stopped) fault <= is_failing;
    if (!stopped) report <= is_failing ? failure : {REPORT{1'b0}};
  end
endmodule
