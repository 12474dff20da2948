// A queue of exactly DEPTH elements of a stream. A stream's end is a level, which follows its last
// element and stays. It is busy in a clock that changes it.
module nk_stream_queue #(
  parameter WIDTH = 1,
  parameter DEPTH = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [WIDTH-1:0] in_data,
  input in_end,
  output out_valid,
  input out_ready,
  output [WIDTH-1:0] out_data,
  output out_end,
  output busy
);
  localparam LEVEL = DEPTH > 2 ? $clog2(DEPTH) : 1;
  localparam [31:0] FULL = DEPTH;
  reg [LEVEL:0] held;
  reg ended;
  wire puts = in_valid && in_ready, takes = out_valid && out_ready;
  wire unused_room;
  assign in_ready = held != FULL[LEVEL:0] && !ended;
  assign out_end = ended && held == 0;
  assign busy = puts || takes || held != 0 && !out_valid || in_end && !ended;

  always @(posedge clk) begin
    ended <= !clear && (ended || in_end);
    if (clear) held <= 0;
    else if (puts != takes) held <= puts ? held + 1'b1 : held - 1'b1;
  end

  nk_fifo #(.WIDTH(WIDTH), .LEVEL(LEVEL)) fifo (
    .clk(clk), .clear(clear),
    .in_valid(puts), .in_ready(unused_room), .in_data(in_data),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
