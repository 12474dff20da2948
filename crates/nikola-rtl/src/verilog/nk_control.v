// A kernel's AXI4-Lite slave, with the registers of Vitis's `ap_ctrl_hs`:
//   0x00  bit 0 start, until the job ends; 1 done and 3 ready, which clear on read; 2 idle
//   0x04  bit 0 enables the interrupt
//   0x08  bit 0 makes done a cause of it, and bit 1 ready
//   0x0C  the causes that have come about; writing a 1 toggles one
//   0x10  the SETTINGS, which cannot be written while a job runs, then the RESULTS: 64 bits each
module nk_control #(
  parameter SETTINGS = 1,
  parameter RESULTS = 1
) (
  input clk,
  input reset,
  input awvalid,
  output awready,
  input [15:0] awaddr,
  input wvalid,
  output wready,
  input [31:0] wdata,
  input [3:0] wstrb,
  output reg bvalid,
  input bready,
  input arvalid,
  output arready,
  input [15:0] araddr,
  output reg rvalid,
  input rready,
  output reg [31:0] rdata,
  output reg interrupts,

  output reg start,
  input done,
  output reg [64*SETTINGS-1:0] settings,
  input [64*RESULTS-1:0] results
);
  localparam WORDS = 4 + 2 * (SETTINGS + RESULTS), PLACE = $clog2(WORDS);

  reg has_address, is_running, is_done, is_enabled;
  reg [13:0] target;
  reg [1:0] enabled_causes, causes;
  wire writes = wvalid && wready, reads = arvalid && arready, ends = done && is_running;
  wire sets_flags = writes && wstrb[0];
  wire starts = sets_flags && target == 0 && wdata[0] && !is_running;
  wire [31:0] mask = {{8{wstrb[3]}}, {8{wstrb[2]}}, {8{wstrb[1]}}, {8{wstrb[0]}}};
  wire [32*WORDS-1:0] words = {
    results, settings, 30'd0, causes, 30'd0, enabled_causes, 31'd0, is_enabled,
    28'd0, is_done, !is_running, is_done, is_running
  };
  integer k;
  assign awready = !has_address && !bvalid;
  assign wready = has_address;
  assign arready = !rvalid;

  always @(posedge clk) begin
    if (awvalid && awready) target <= awaddr[15:2];
    if (reads) rdata <= araddr[15:2] < WORDS[13:0] ? words[{araddr[2+:PLACE], 5'd0}+:32] : 32'd0;
    if (reset) begin
      {has_address, bvalid, rvalid, start, is_running, is_done} <= 0;
      {is_enabled, enabled_causes, causes, interrupts} <= 0;
      settings <= 0;
    end else begin
      has_address <= has_address ? !wvalid : awvalid && awready;
      bvalid <= bvalid ? !bready : writes;
      rvalid <= rvalid ? !rready : arvalid;
      start <= starts;
      is_running <= is_running ? !done : starts;
      is_done <= ends || is_done && !starts && !(reads && araddr[15:2] == 0);
      if (sets_flags && target == 1) is_enabled <= wdata[0];
      if (sets_flags && target == 2) enabled_causes <= wdata[1:0];
      causes <= (sets_flags && target == 3 ? causes ^ wdata[1:0] : causes) | (ends ? enabled_causes : 2'd0);
      interrupts <= is_enabled && |causes;
      if (writes && !is_running)
        for (k = 0; k < 2 * SETTINGS; k = k + 1)
          if (target == k[13:0] + 14'd4) settings[32*k+:32] <= settings[32*k+:32] & ~mask | wdata & mask;
    end
  end

  wire unused = &{awaddr[1:0], araddr[1:0]};
endmodule
