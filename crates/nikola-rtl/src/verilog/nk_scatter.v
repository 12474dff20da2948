// Writes each wanted lane's element at its address through a card port, in order, a lane a clock.
module nk_scatter #(
  parameter BYTES = 1,
  parameter LANES = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [46*LANES-1:0] in_addresses,
  input [8*BYTES*LANES-1:0] in_data,
  input [LANES-1:0] in_wanted,
  input in_last,
  output valid,
  input ready,
  output is_write,
  output [39:0] line,
  output [511:0] data,
  output [63:0] mask,
  output reg done
);
  reg [46*LANES-1:0] addresses;
  reg [8*BYTES*LANES-1:0] elements;
  reg [LANES-1:0] wanted;
  reg is_busy, last;
  wire steps = is_busy && (ready || !wanted[0]), ends_beat = steps && wanted >> 1 == 0;
  assign in_ready = !is_busy || ends_beat;
  assign valid = is_busy && wanted[0];
  assign is_write = 1;
  assign line = addresses[45:6];
  assign data = {64 / BYTES{elements[8*BYTES-1:0]}};
  assign mask = {{64 - BYTES{1'b0}}, {BYTES{1'b1}}} << addresses[5:0];

  always @(posedge clk) begin
    is_busy <= !clear && (in_valid || !in_ready);
    done <= !clear && (done || ends_beat && last);
    if (in_ready) {addresses, elements, wanted, last} <= {in_addresses, in_data, in_wanted, in_last};
    else if (steps) {addresses, elements, wanted} <= {addresses >> 46, elements >> 8 * BYTES, wanted >> 1};
  end
endmodule
