// Writes a stream's bits to memory with no gaps, from `address` on. An array of its own starts a line,
// and gets zeros to the end of its last. With PART, the bytes on either side of the run are left alone.
module nk_run_writer #(
  parameter IN = 1,
  parameter PART = 0
) (
  input clk,
  input clear,
  input started,
  input [45:0] address,
  input in_valid,
  output in_ready,
  input [IN-1:0] in_data,
  input [$clog2(IN+1)-1:0] in_bits,
  input in_last,
  output valid,
  input ready,
  output [39:0] line,
  output [511:0] data,
  output [63:0] mask,
  output reg done
);
  reg [39:0] written;
  wire has_word, last, is_empty;
  assign valid = has_word && !is_empty;
  assign line = address[45:6] + written;
  always @(posedge clk) begin
    if (clear) written <= 0;
    else if (valid && ready) written <= written + 1'b1;
    done <= !clear && (done || has_word && ready && last);
  end

  generate
    if (PART == 0) begin : whole
      wire unused = &{1'b0, started, address[5:0]};
      assign mask = {64{1'b1}};
      nk_bit_pack #(.IN(IN), .WORD(512)) pack (
        .clk(clk), .clear(clear),
        .in_valid(in_valid), .in_ready(in_ready), .in_data(in_data), .in_bits(in_bits), .in_last(in_last),
        .out_valid(has_word), .out_ready(ready), .out_data(data), .out_last(last), .out_is_empty(is_empty)
      );
    end else begin : part
      // The bytes before the run go through the packer first, as a beat of their own.
      localparam WIDE = (IN > 512 ? IN : 512) + 1, COUNT = $clog2(WIDE + 1);
      reg has_led;
      reg [8:0] ending;  // The place in its line of the next bit.
      wire has_room;
      wire [15:0] given = has_led ? {{16 - $clog2(IN + 1) {1'b0}}, in_bits} : {7'd0, address[5:0], 3'd0};
      wire offers = has_led ? in_valid : started;
      wire [63:0] after_start = {64{1'b1}} << (written == 0 ? address[5:0] : 6'd0);
      wire [5:0] spare = last ? -ending[8:3] : 6'd0;
      wire unused = &{1'b0, given};
      assign mask = after_start & {64{1'b1}} >> spare;
      assign in_ready = has_led && has_room;
      always @(posedge clk) begin
        has_led <= !clear && (has_led || offers && has_room);
        if (clear) ending <= 0;
        else if (offers && has_room) ending <= ending + given[8:0];
      end
      nk_bit_pack #(.IN(WIDE), .WORD(512)) pack (
        .clk(clk), .clear(clear),
        .in_valid(offers), .in_ready(has_room), .in_data({{WIDE - IN{1'b0}}, has_led ? in_data : {IN{1'b0}}}),
        .in_bits(given[COUNT-1:0]), .in_last(has_led && in_last),
        .out_valid(has_word), .out_ready(ready), .out_data(data), .out_last(last), .out_is_empty(is_empty)
      );
    end
  endgenerate
endmodule
