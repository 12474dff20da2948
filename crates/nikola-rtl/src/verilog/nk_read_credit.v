// Asks the channels only for what its own buffers can hold, so the mux never waits on a reader.
// A run of channel lines becomes descriptors that end at multiples of 32 lines; its lines leave in order.
// If ABREAST, a run is of every channel, and their lines leave side by side, channel 0 lowest.
module nk_read_credit #(
  parameter CHANNELS = 4,
  parameter BEAT = 64,
  parameter LINE = 26,
  parameter ABREAST = 0
) (
  input clk,
  input clear,  // Drops everything. It must last until the mux has no line left to give.
  input run_valid,
  output run_ready,
  input [2:0] run_channel,
  input [LINE-1:0] run_line,
  input [8:0] run_count,
  output out_valid,
  input out_ready,
  output [(ABREAST != 0 ? CHANNELS : 1)*8*BEAT-1:0] out_data,

  output ask_valid,
  input ask_ready,
  output [CHANNELS-1:0] ask_channels,
  output [LINE-1:0] ask_line,
  output [4:0] ask_length,  // One less than its lines.
  input [CHANNELS-1:0] fill_valid,
  input [CHANNELS*8*BEAT-1:0] fill_data
);
  localparam WIDTH = 8 * BEAT, LEVEL = 7;
  localparam [CHANNELS-1:0] FIRST = 1;

  reg [8:0] credit;  // The lines that the fullest buffer still has room for, at the least.
  wire has_piece, may_queue;
  wire [2:0] channel;
  wire [8:0] count;
  wire [CHANNELS-1:0] has_line, giving, has_room;
  wire may_ask = count <= credit && may_queue;
  wire asks = ask_valid && ask_ready, gives = out_valid && out_ready;
  assign ask_valid = has_piece && may_ask;
  assign ask_channels = ABREAST != 0 ? {CHANNELS{1'b1}} : FIRST << channel;
  assign ask_length = count[4:0] - 1'b1;

  always @(posedge clk)
    credit <= clear ? 9'd1 << LEVEL : credit - (asks ? count : 9'd0) + {8'd0, gives};

  nk_pieces #(.LINE(LINE), .TAG(3)) pieces (
    .clk(clk), .clear(clear), .room(9'd32 - {4'd0, ask_line[4:0]}),
    .in_valid(run_valid), .in_ready(run_ready), .in_line(run_line), .in_count(run_count), .in_tag(run_channel),
    .out_valid(has_piece), .out_ready(ask_ready && may_ask), .out_line(ask_line), .out_count(count), .out_tag(channel)
  );

  genvar c;
  generate
    for (c = 0; c < CHANNELS; c = c + 1) begin : lane
      wire [WIDTH-1:0] line;
      nk_fifo #(.WIDTH(WIDTH), .LEVEL(LEVEL)) buffer (
        .clk(clk), .clear(clear),
        .in_valid(fill_valid[c]), .in_ready(has_room[c]), .in_data(fill_data[c*WIDTH+:WIDTH]),
        .out_valid(has_line[c]), .out_ready(gives && giving[c]), .out_data(line)
      );
    end

    if (ABREAST != 0) begin : abreast
      assign may_queue = 1;
      assign giving = {CHANNELS{1'b1}};
      assign out_valid = &has_line;
      for (c = 0; c < CHANNELS; c = c + 1) begin : side
        assign out_data[c*WIDTH+:WIDTH] = lane[c].line;
      end
    end else begin : in_turn
      reg [4:0] given;
      wire has_oldest;
      wire [4:0] length;
      assign out_valid = has_oldest && |(has_line & giving);

      always @(posedge clk)
        if (clear) given <= 0;
        else if (gives) given <= given == length ? 5'd0 : given + 1'b1;

      nk_fifo #(.WIDTH(CHANNELS + 5), .LEVEL(6)) order (
        .clk(clk), .clear(clear),
        .in_valid(asks), .in_ready(may_queue), .in_data({ask_channels, ask_length}),
        .out_valid(has_oldest), .out_ready(gives && given == length), .out_data({giving, length})
      );

      for (c = 0; c < CHANNELS; c = c + 1) begin : choice
        wire [WIDTH-1:0] line;
        if (c == 0) begin : first
          assign line = lane[c].line;
        end else begin : later
          assign line = giving[c] ? lane[c].line : choice[c-1].line;
        end
      end
      assign out_data = choice[CHANNELS-1].line;
    end
  endgenerate

  wire unused = &has_room;
endmodule
