// The life of a kernel's job: one step runs at a time, and after each the memory ports are flushed, so
// that the next sees all that was written. The job ends at a fault, or when no step comes `next`.
module nk_steps #(
  parameter STEPS = 1,
  parameter REPORT = 1
) (
  input clk,
  input reset,
  input start,
  output reg done,
  output reg [STEPS-1:0] running,
  input has_finished,
  input [STEPS-1:0] next,
  input is_failing,
  input [REPORT-1:0] failure,
  output reg fault,
  output reg [REPORT-1:0] report,
  output reg flush,
  input is_quiet
);
  localparam [STEPS-1:0] FIRST = 1;
  reg [STEPS-1:0] coming;
  wire ends = is_failing || has_finished, goes_on = flush && is_quiet;

  always @(posedge clk) begin
    done <= !reset && goes_on && coming == 0;
    flush <= !reset && (ends || flush && !is_quiet);
    if (reset || ends) running <= 0;
    else if (start) running <= FIRST;
    else if (goes_on) running <= coming;
    if (ends) coming <= is_failing ? {STEPS{1'b0}} : next;
    if (reset || ends) begin
      fault <= !reset && is_failing;
      report <= !reset && is_failing ? failure : {REPORT{1'b0}};
    end
  end
endmodule
