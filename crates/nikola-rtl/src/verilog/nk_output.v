// An AXI4-Stream port that gives one packet for each job. After a fault it ends the packet with an
// empty beat. Bytes that are not kept are zero, and every NaN has the one encoding.
module nk_output #(
  parameter LEVEL = 0,  // The log2 of the lanes.
  parameter BYTES = 1,
  parameter EXPONENT = 0  // Its bits, for floats.
) (
  input clk,
  input idle,
  input closing,
  input in_valid,
  output in_ready,
  input [(8*BYTES<<LEVEL)+LEVEL+1:0] in_data,
  output reg sent,
  output reg closed,
  output tvalid,
  input tready,
  output [(8*BYTES<<LEVEL)-1:0] tdata,
  output [(BYTES<<LEVEL)-1:0] tkeep,
  output tlast
);
  localparam WIDTH = 8 * BYTES, LANES = 1 << LEVEL;
  wire [LEVEL:0] count = in_data[WIDTH*LANES+:LEVEL+1];
  wire valid = !sent && (closing || in_valid), last = closing || in_data[WIDTH*LANES+LEVEL+1];
  wire [WIDTH*LANES-1:0] data;
  wire [LANES-1:0] keeps, kept;
  wire has_beat;

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : lanes
      wire [WIDTH-1:0] given = in_data[lane*WIDTH+:WIDTH];
      wire [WIDTH-1:0] element;
      if (EXPONENT > 0) begin : float
        localparam FRACTION = WIDTH - 1 - EXPONENT;
        wire is_nan = &given[FRACTION+:EXPONENT] && |given[FRACTION-1:0];
        assign element = is_nan ? {1'b0, {EXPONENT + 1{1'b1}}, {FRACTION - 1{1'b0}}} : given;
      end else begin : other
        assign element = given;
      end
      assign keeps[lane] = !closing && count > lane;
      assign data[lane*WIDTH+:WIDTH] = keeps[lane] ? element : {WIDTH{1'b0}};
      assign tkeep[lane*BYTES+:BYTES] = {BYTES{kept[lane]}};
    end
  endgenerate

  assign tvalid = has_beat && !idle;
  always @(posedge clk) begin
    sent <= !idle && (sent || valid && in_ready && last);
    closed <= !idle && (closed || has_beat && tready && tlast);
  end

  nk_slice #(.WIDTH(WIDTH * LANES + LANES + 1)) slice (
    .clk(clk), .clear(idle),
    .in_valid(valid), .in_ready(in_ready), .in_data({last, keeps, data}),
    .out_valid(has_beat), .out_ready(tready), .out_data({tlast, kept, tdata})
  );
endmodule
