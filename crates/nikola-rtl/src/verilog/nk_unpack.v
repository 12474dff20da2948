// Turns beats of 2^LEVEL lanes into beats of one.
module nk_unpack #(
  parameter WIDTH = 1,
  parameter LEVEL = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [(WIDTH<<LEVEL)+LEVEL+1:0] in_data,
  output out_valid,
  input out_ready,
  output [WIDTH+1:0] out_data
);
  reg [LEVEL-1:0] lane;
  wire [(WIDTH<<LEVEL)-1:0] elements;
  wire [LEVEL:0] count;
  wire last, has_room;
  wire ends_beat = {1'b0, lane} + 1'b1 >= count;
  assign {last, count, elements} = in_data;
  assign in_ready = has_room && in_valid && ends_beat;
  always @(posedge clk)
    if (clear || in_ready) lane <= 0;
    else if (in_valid && has_room) lane <= lane + 1'b1;

  nk_slice #(.WIDTH(WIDTH + 2)) slice (
    .clk(clk), .clear(clear),
    .in_valid(in_valid), .in_ready(has_room),
    .in_data({last && ends_beat, |count, elements[lane*WIDTH+:WIDTH]}),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
