// Reads a job's tokens from the card, where they lie 32 to a line, and gives them one a clock.
module nk_token_reader #(
  parameter FIRST_LINE = 0
) (
  input clk,
  input clear,
  input [31:0] tokens,
  output request_valid,
  input request_ready,
  output [39:0] line,
  output [15:0] count,
  input data_valid,
  output data_ready,
  input [511:0] data,
  output out_valid,
  input out_ready,
  output [17:0] out_data  // {last, whether it has a token, the token}
);
  localparam [27:0] RUN = 256;
  reg [27:0] next_line, lines_unasked;
  reg [31:0] tokens_unread;

  assign request_valid = !clear && lines_unasked != 0;
  assign line = {12'b0, next_line};
  assign count = lines_unasked < RUN ? lines_unasked[15:0] : RUN[15:0];

  // Once every token is read, an empty beat ends the input. The parser takes no second one.
  wire is_empty = tokens_unread == 0;
  wire is_taken;
  wire [5:0] in_line = tokens_unread < 32 ? tokens_unread[5:0] : 6'd32;
  assign data_ready = is_taken && !is_empty;

  always @(posedge clk)
    if (clear) begin
      next_line <= FIRST_LINE[27:0];
      lines_unasked <= {1'b0, tokens[31:5]} + {27'b0, |tokens[4:0]};
      tokens_unread <= tokens;
    end else begin
      if (request_valid && request_ready) begin
        next_line <= next_line + RUN;
        lines_unasked <= lines_unasked - {12'b0, count};
      end
      if (is_taken) tokens_unread <= tokens_unread - {26'b0, in_line};
    end

  nk_unpack #(.WIDTH(16), .LEVEL(5)) unpack (
    .clk(clk), .clear(clear),
    .in_valid(data_valid || is_empty), .in_ready(is_taken), .in_data({is_empty, in_line, data}),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
