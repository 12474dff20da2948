// An AXI4-Stream port that takes one packet for each job. It drops what the job leaves unread.
// Inside a core, a beat is {last, the count of its elements, the elements}.
module nk_input #(
  parameter LEVEL = 0,  // The log2 of the lanes.
  parameter BYTES = 1
) (
  input clk,
  input clear,
  input idle,
  input tvalid,
  output tready,
  input [(8*BYTES<<LEVEL)-1:0] tdata,
  input [(BYTES<<LEVEL)-1:0] tkeep,
  input tlast,
  output reg closed,
  output out_valid,
  input out_ready,
  output [(8*BYTES<<LEVEL)+LEVEL+1:0] out_data
);
  reg [LEVEL:0] count;
  integer lane;
  always @* begin
    count = 0;
    for (lane = 1; lane <= 1 << LEVEL; lane = lane + 1)
      if (&tkeep[(lane-1)*BYTES+:BYTES]) count = lane[LEVEL:0];
  end

  wire has_room;
  wire is_open = !idle && !closed;
  assign tready = is_open && has_room;
  always @(posedge clk) closed <= !idle && (closed || tvalid && has_room && tlast);

  nk_slice #(.WIDTH((8 * BYTES << LEVEL) + LEVEL + 2)) slice (
    .clk(clk), .clear(clear),
    .in_valid(tvalid && is_open), .in_ready(has_room), .in_data({tlast, count, tdata}),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
