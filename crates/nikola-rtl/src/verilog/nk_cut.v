// Cuts the dense lines of each run into beats {last, count, elements}. Each row starts a new beat.
module nk_cut #(
  parameter LINE = 64,  // In bytes, as an element is.
  parameter BYTES = 1,
  parameter LEVEL = 0  // The log2 of the lanes.
) (
  input clk,
  input clear,
  input run_valid,
  output run_ready,
  input [39:0] lines,
  input [5:0] skip,
  input [39:0] rows,
  input [31:0] width,
  input in_valid,
  output in_ready,
  input [8*LINE-1:0] in_data,
  output out_valid,
  input out_ready,
  output [(8*BYTES<<LEVEL)+LEVEL+1:0] out_data
);
  localparam [31:0] LANES = 1 << LEVEL, BEAT = BYTES << LEVEL, WHOLE = LINE;
  reg [8*(LINE+BEAT)-1:0] held;  // Zero above `level` bytes.
  reg [11:0] level;
  reg [39:0] taken, row;
  reg [31:0] column;

  wire has_room;
  wire [31:0] rest = width - column;
  wire ends_row = rest <= LANES, last = width == 0 || ends_row && row + 1'b1 == rows;
  wire [11:0] count = ends_row ? rest[11:0] : LANES[11:0], needed = count << $clog2(BYTES);
  wire offers = run_valid && level >= needed, gives = offers && has_room;
  wire [11:0] leaving = gives ? needed : 12'd0, staying = level - leaving;
  wire [5:0] skipped = taken == 0 ? skip : 6'd0;
  wire takes = in_valid && in_ready;
  assign run_ready = gives && last;
  assign in_ready = run_valid && taken != lines && staying <= BEAT[11:0];

  always @(posedge clk)
    if (clear || run_ready) begin
      held <= 0;
      level <= 0;
      taken <= 0;
      row <= 0;
      column <= 0;
    end else begin
      if (takes) begin
        held <= held >> {leaving, 3'd0} | {{8 * BEAT{1'b0}}, in_data >> {skipped, 3'd0}} << {staying, 3'd0};
        level <= staying + WHOLE[11:0] - {6'd0, skipped};
        taken <= taken + 1'b1;
      end else if (gives) begin
        held <= held >> {leaving, 3'd0};
        level <= staying;
      end
      if (gives) column <= ends_row ? 32'd0 : column + LANES;
      if (gives && ends_row) row <= row + 1'b1;
    end

  nk_slice #(.WIDTH(8 * BEAT + LEVEL + 2)) slice (
    .clk(clk), .clear(clear),
    .in_valid(offers), .in_ready(has_room), .in_data({last, count[LEVEL:0], held[8*BEAT-1:0]}),
    .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data)
  );
endmodule
