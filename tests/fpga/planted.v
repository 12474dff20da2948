// Divides a vector by arg1, two elements a clock, and says if it was empty. arg2 plants a flaw.
module planted (
    input  wire        aclk,
    input  wire        aresetn,
    input  wire        start_valid,
    output wire        start_ready,
    input  wire [31:0] arg0_shape0,
    input  wire        arg0_tvalid,
    output wire        arg0_tready,
    input  wire [31:0] arg0_tdata,
    input  wire [ 3:0] arg0_tkeep,
    input  wire        arg0_tlast,
    input  wire [15:0] arg1,
    input  wire [ 7:0] arg2,
    output wire [31:0] result0_shape0,
    output wire        result0_tvalid,
    input  wire        result0_tready,
    output wire [31:0] result0_tdata,
    output reg  [ 3:0] result0_tkeep,
    output reg         result0_tlast,
    output wire [ 7:0] result1,
    output wire        done_valid,
    input  wire        done_ready,
    output wire        fault,
    output wire [15:0] fault_number,
    output wire [63:0] fault_details
);
  // In the order of `Flaw`.
  localparam LOSES = 1, DOUBLES = 2, WITHDRAWS = 3, NO_LAST = 4, FULL_KEEP = 5, BEAT_AFTER_LAST = 6,
      LONG_SHAPE = 7, EARLY_DONE = 8, LOCKS_UP = 9, DONE_FALLS = 10, RESULT_CHANGES = 11,
      BAD_BOOL = 12, UNKNOWN_FAULT = 13, UNLATCHED = 14, READS_UNKEPT = 15, UNKNOWN_DATA = 16;

  reg is_busy, has_read, has_written, is_full, was_stalled, is_stuck, toggle;
  reg [7:0] flaw;
  reg [15:0] divisor;
  reg [31:0] length, data, never_written;

  wire live = aresetn;
  wire leaves = result0_tvalid && result0_tready;
  wire [15:0] by = flaw == UNLATCHED ? arg1 | 16'd1 : divisor == 0 ? 16'd1 : divisor;

  assign start_ready = live && !is_busy;
  assign arg0_tready = live && is_busy && !has_read && !is_stuck
      && (!is_full || leaves || flaw == LOSES);
  assign result0_tvalid = live && is_full && !(flaw == WITHDRAWS && was_stalled);
  assign result0_tdata = flaw == UNKNOWN_DATA ? data ^ never_written : data;
  assign result0_shape0 = flaw == LONG_SHAPE ? length + 2 : length;
  assign result1 = {6'd0, flaw == BAD_BOOL, flaw == RESULT_CHANGES ? toggle : length == 0};
  assign done_valid = live && is_busy && (has_written || flaw == EARLY_DONE)
      && (flaw != DONE_FALLS || toggle);
  assign fault = divisor == 0 && length != 0 || flaw == UNKNOWN_FAULT;
  assign fault_number = {15'd0, flaw == UNKNOWN_FAULT};
  assign fault_details = 64'd0;

  always @(posedge aclk) begin
    toggle <= !toggle;
    if (&flaw) never_written <= data;
    was_stalled <= result0_tvalid && !result0_tready;
    if (flaw == LOCKS_UP && was_stalled) is_stuck <= 1;
    if (leaves) begin
      is_full <= flaw == DOUBLES && was_stalled && !result0_tlast && !arg0_tvalid
          || flaw == BEAT_AFTER_LAST && result0_tlast;
      has_written <= result0_tlast;
    end
    if (arg0_tvalid && arg0_tready) begin
      {is_full, has_read} <= {1'b1, arg0_tlast};
      data <= {arg0_tdata[31:16] / by, arg0_tdata[15:0] / by};
      if (flaw == READS_UNKEPT && !arg0_tkeep[2])
        data[15:0] <= (arg0_tdata[15:0] + arg0_tdata[31:16]) / by;
      result0_tkeep <= flaw == FULL_KEEP ? 4'hf : arg0_tkeep;
      result0_tlast <= arg0_tlast && flaw != NO_LAST;
    end
    if (start_valid && start_ready) begin
      {is_busy, has_read, has_written, is_stuck, toggle} <= 5'b10000;
      {length, divisor, flaw} <= {arg0_shape0, arg1, arg2};
    end
    if (done_valid && done_ready) is_busy <= 0;
    if (!aresetn) {is_busy, is_full, flaw} <= 0;
  end
endmodule
