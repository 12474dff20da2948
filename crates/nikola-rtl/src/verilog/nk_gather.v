// Reads the element at each wanted lane's address through a card port, a lane a clock, and gives the
// beats in order. An element in the same line as the one before it needs no request.
module nk_gather #(
  parameter BYTES = 1,
  parameter LANES = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [46*LANES-1:0] in_addresses,
  input [LANES-1:0] in_wanted,
  output valid,
  input ready,
  output [39:0] line,
  input answer_valid,
  output answer_ready,
  input [511:0] answer,
  output reg out_valid,
  input out_ready,
  output reg [8*BYTES*LANES-1:0] out_data
);
  reg [46*LANES-1:0] addresses;
  reg [LANES-1:0] wanted;
  reg [39:0] asked;
  reg is_busy, has_asked;
  wire has_place;
  wire is_final = wanted >> 1 == 0, is_new = wanted[0] && !(has_asked && line == asked);
  wire steps = is_busy && has_place && (ready || !is_new);
  assign line = addresses[45:6];
  assign valid = is_busy && has_place && is_new;
  assign in_ready = !is_busy || steps && is_final;

  always @(posedge clk) begin
    is_busy <= !clear && (in_valid || !in_ready);
    has_asked <= !clear && (has_asked || valid && ready);
    if (valid && ready) asked <= line;
    if (in_ready) {addresses, wanted} <= {in_addresses, in_wanted};
    else if (steps) {addresses, wanted} <= {addresses >> 46, wanted >> 1};
  end

  wire is_waiting, ends_beat, needs_answer;
  wire [5:0] offset;
  wire has_room = out_ready || !out_valid;
  wire moves = is_waiting && has_room && (answer_valid || !needs_answer);
  assign answer_ready = is_waiting && has_room && needs_answer;
  nk_fifo #(.WIDTH(8), .LEVEL(6)) lanes (
    .clk(clk), .clear(clear),
    .in_valid(steps), .in_ready(has_place), .in_data({is_final, is_new, wanted[0] ? addresses[5:0] : 6'd0}),
    .out_valid(is_waiting), .out_ready(moves), .out_data({ends_beat, needs_answer, offset})
  );

  reg [511:0] kept;
  reg [5:0] lane;
  wire [511:0] source = needs_answer ? answer : kept;
  wire [5:0] element = offset >> $clog2(BYTES);
  always @(posedge clk)
    if (clear) begin
      out_valid <= 0;
      out_data <= 0;
      kept <= 0;
      lane <= 0;
    end else begin
      if (has_room) out_valid <= moves && ends_beat;
      if (moves) begin
        out_data[lane*8*BYTES+:8*BYTES] <= source[element*8*BYTES+:8*BYTES];
        kept <= source;
        lane <= ends_beat ? 6'd0 : lane + 1'b1;
      end
    end
endmodule
