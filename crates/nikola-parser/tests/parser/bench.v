// Runs the jobs of `beats.hex` through a parser with random stalls, and prints what comes out. Idle
// inputs are unknown. A first try is cut short by a reset of one clock, and prints nothing.
module bench #(
  parameter WORD = 8,
  parameter BEATS = 1,
  parameter JOBS = 1
);
  localparam SECOND_RESET = 23;
  reg [19:0] beats[0:BEATS-1];  // {tlast, tkeep, tdata}
  initial $readmemh("beats.hex", beats);

  reg aclk = 0, aresetn = 0, start_valid = 0, tokens_tvalid = 0, tree_tready = 0, done_ready = 0;
  reg tokens_tlast;
  reg [1:0] tokens_tkeep;
  reg [15:0] tokens_tdata;
  wire start_ready, tokens_tready, tree_tvalid, tree_tlast, done_valid;
  wire [WORD-1:0] tree_tdata;
  wire [WORD/8-1:0] tree_tkeep;
  wire [31:0] records, position;
  wire [7:0] fault;
  under_test parser (.*);

  integer clocks = 0, last_move = 0, sent = 0, jobs = 0;
  reg offers;

  always #1 aclk = !aclk;
  always @(posedge aclk) begin
    clocks = clocks + 1;
    if (^{start_ready, tokens_tready, tree_tvalid, done_valid} === 1'bx) $fatal(1, "an unknown handshake");
    if (clocks > last_move + 5000) $fatal(1, "it hangs");
    if (clocks > SECOND_RESET + 1) begin
      if (tree_tvalid && tree_tready) $display("word %h %h %b", tree_tdata, tree_tkeep, tree_tlast);
      if (done_valid && done_ready) $display("done %0d %0d %0d", records, position, fault);
      jobs = jobs + (done_valid && done_ready);
      if (jobs == JOBS) $finish;
    end
    if (tokens_tvalid && tokens_tready) begin
      sent = sent + 1;
      last_move = clocks;
    end
    if (!aresetn) sent = 0;
    if (!tokens_tvalid || tokens_tready || !aresetn) begin
      offers = sent < BEATS && (clocks & 64 || $random & 1);
      tokens_tvalid <= offers;
      {tokens_tlast, tokens_tkeep, tokens_tdata} <= offers ? beats[sent][18:0] : 19'bx;
    end
    aresetn <= clocks != SECOND_RESET;
    start_valid <= start_valid && !start_ready || $random & 1;
    tree_tready <= clocks & 128 || $random % 4 == 0;
    done_ready <= $random;
  end
endmodule
