// Packs beats that are partly full into full ones; `in_flush` ends a row. It keeps back the newest
// elements until more come, so that only an empty array ends with an empty beat.
module nk_pack #(
  parameter WIDTH = 1,
  parameter LEVEL = 0  // The log2 of the lanes.
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [(WIDTH<<LEVEL)+LEVEL+1:0] in_data,
  input in_flush,
  output out_valid,
  input out_ready,
  output [(WIDTH<<LEVEL)+LEVEL+1:0] out_data
);
  localparam BEAT = WIDTH << LEVEL;
  localparam [LEVEL+1:0] LANES = 1 << LEVEL;
  wire [BEAT-1:0] elements;
  wire [LEVEL:0] count;
  wire last;
  assign {last, count, elements} = in_data;

  reg [BEAT-1:0] held;
  reg [LEVEL:0] level;
  reg is_flushing, is_ending;
  wire [LEVEL:0] staying = is_flushing ? {LEVEL + 1{1'b0}} : level;
  wire [LEVEL+1:0] total = {1'b0, staying} + {1'b0, count};
  wire [BEAT-1:0] is_new = {BEAT{1'b1}} << staying * WIDTH;
  wire [2*BEAT-1:0] moved = {{BEAT{1'b0}}, elements} << staying * WIDTH;
  wire [BEAT-1:0] joined = held & ~is_new | moved[BEAT-1:0];
  wire overflows = in_valid && total > LANES;

  always @(posedge clk) begin
    if (in_ready && in_valid) held <= overflows ? moved[2*BEAT-1:BEAT] : joined;
    if (clear) level <= 0;
    else if (in_ready) level <= !in_valid ? staying : overflows ? total[LEVEL:0] - LANES[LEVEL:0] : total[LEVEL:0];
    is_flushing <= !clear && (in_ready ? in_valid && (in_flush || last) : is_flushing);
    if (in_ready) is_ending <= last;
  end

  nk_slice #(.WIDTH(BEAT + LEVEL + 2)) slice (
    .clk(clk), .clear(clear),
    .in_valid(is_flushing ? |level || is_ending : overflows), .in_ready(in_ready),
    .in_data(is_flushing ? {is_ending, level, held} : {1'b0, LANES[LEVEL:0], joined}),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
