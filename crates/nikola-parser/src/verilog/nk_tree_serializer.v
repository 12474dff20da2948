// Writes the tree of a bottom-up parse as it grows: a record for each reduction, packed into words.
//
//   record = [symbol] [count] [tag, payload] x count
//
// Its stack has the tag and payload of each symbol on the parser's, so nothing is read back. A shift
// takes a clock, and a reduction one for each child. A step that does not fit changes nothing: it
// raises `fault`, which is held until `clear`, and the stream ends after the last whole record.
module nk_tree_serializer #(
  parameter DEPTH = 1,
  parameter MEMORY_BYTES = 1,
  parameter MAX_RECORDS = 1,
  parameter WORD = 8,
  // The bits of a record's fields. Any may be 0, but not both of the first two.
  parameter SYMBOL = 1,
  parameter COUNT = 1,
  parameter PAYLOAD = 1,
  // The bits of the ports, which are at least 1.
  parameter IN_SYMBOL = 1,
  parameter IN_COUNT = 1
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [1:0] in_step,
  input [IN_SYMBOL-1:0] in_symbol,  // The terminal of a shift, or the nonterminal of a reduction.
  input [IN_COUNT-1:0] in_count,  // Zero for a shift.
  output out_valid,
  input out_ready,
  output [WORD-1:0] out_data,
  output out_last,
  output out_is_empty,
  output reg [31:0] records,
  output reg [31:0] position,  // How many tokens it has shifted.
  output reg [2:0] fault
);
  localparam [1:0] REJECT = 0, SHIFT = 1, REDUCE = 2, ACCEPT = 3;
  localparam [2:0] NONE = 0, SYNTAX = 1, STACK = 2, MEMORY = 3, RECORDS = 4;
  localparam HEAD = SYMBOL + COUNT, SLOT = 1 + PAYLOAD, BEAT = HEAD + SLOT, BITS = $clog2(BEAT + 1);
  localparam SIZE = BITS + IN_COUNT, ROOM = 1 + $clog2(MEMORY_BYTES + (1 << SIZE)) + 3;
  localparam LEVEL = $clog2(DEPTH + (1 << IN_COUNT)), PLACE = DEPTH > 1 ? $clog2(DEPTH) : 1;

  // The bits of a record. Synthesis would spend a multiplier on a product.
  function [SIZE-1:0] size_of(input [IN_COUNT-1:0] children);
    integer k;
    begin
      size_of = HEAD[SIZE-1:0];
      for (k = 0; k < IN_COUNT; k = k + 1) if (children[k]) size_of = size_of + (SLOT[SIZE-1:0] << k);
    end
  endfunction

  wire has_step, is_done;
  wire [1:0] step;
  wire [IN_SYMBOL-1:0] symbol;
  wire [IN_COUNT-1:0] count;
  wire [SIZE-1:0] size;
  nk_slice #(.WIDTH(2 + IN_SYMBOL + IN_COUNT + SIZE)) steps (
    .clk(clk), .clear(clear),
    .in_valid(in_valid), .in_ready(in_ready), .in_data({in_step, in_symbol, in_count, size_of(in_count)}),
    .out_valid(has_step), .out_ready(is_done), .out_data({step, symbol, count, size})
  );

  reg [SLOT-1:0] stack[0:DEPTH-1];
  reg [LEVEL-1:0] depth;
  reg [IN_COUNT-1:0] child;
  reg [ROOM-1:0] room;  // The bits of memory that no record has.
  reg has_ended;
  // The beat for the packer. A record's head goes with its first child.
  reg has_beat, has_head, has_slot;
  reg [HEAD-1:0] head;
  reg [SLOT-1:0] slot;
  wire is_packed;

  wire is_reduction = step == REDUCE, is_first = child == 0, is_last = count == 0 || child + 1'b1 == count;
  wire [ROOM-1:0] room_after = room - {{ROOM - SIZE{1'b0}}, size};
  wire [2:0] cause =
      step == REJECT ? SYNTAX :
      step == ACCEPT ? NONE :
      is_reduction && room_after[ROOM-1] ? MEMORY :
      is_reduction && records == MAX_RECORDS ? RECORDS :
      count == 0 && depth == DEPTH[LEVEL-1:0] ? STACK : NONE;
  wire moves = !has_beat || is_packed, looks = has_step && moves && !has_ended;
  wire ends = looks && (step == ACCEPT || cause != NONE), acts = looks && !ends;
  assign is_done = acts && is_last;

  wire [LEVEL-1:0] base = depth - {{LEVEL - IN_COUNT{1'b0}}, count};
  wire [LEVEL-1:0] place = base + {{LEVEL - IN_COUNT{1'b0}}, child};
  // These are wider than their fields, so that a field may have no bits.
  wire [31:0] number = {{32 - IN_SYMBOL{1'b0}}, symbol};
  wire [32:0] made = is_reduction ? {records, 1'b1} : {number, 1'b0};
  wire [31:0] fields = number | {{32 - IN_COUNT{1'b0}}, count} << SYMBOL;
  wire unused = &{made[32:SLOT], fields[31:HEAD], place[LEVEL-1:PLACE-1]};

  always @(posedge clk) begin
    if (is_done) stack[base[PLACE-1:0]] <= made[SLOT-1:0];
    if (moves) begin
      slot <= stack[place[PLACE-1:0]];
      head <= fields[HEAD-1:0];
      has_head <= acts && is_first;
      has_slot <= acts && count != 0;
    end
    if (clear) begin
      {depth, child, records, position, has_beat, has_ended} <= 0;
      room <= {MEMORY_BYTES[ROOM-4:0], 3'b0};
      fault <= NONE;
    end else begin
      if (moves) has_beat <= ends || acts && is_reduction;
      if (ends) {has_ended, fault} <= {1'b1, cause};
      if (acts) child <= is_last ? {IN_COUNT{1'b0}} : child + 1'b1;
      if (is_done) depth <= base + 1'b1;
      if (is_done && is_reduction) {records, room} <= {records + 1'b1, room_after};
      if (is_done && step == SHIFT) position <= position + 1'b1;
    end
  end

  nk_bit_pack #(.IN(BEAT), .WORD(WORD)) packer (
    .clk(clk), .clear(clear),
    .in_valid(has_beat), .in_ready(is_packed), .in_last(has_ended),
    .in_data(has_head ? {slot, head} : {{HEAD{1'b0}}, slot}),
    .in_bits((has_head ? HEAD[BITS-1:0] : {BITS{1'b0}}) + (has_slot ? SLOT[BITS-1:0] : {BITS{1'b0}})),
    .out_valid(out_valid), .out_ready(out_ready),
    .out_data(out_data), .out_last(out_last), .out_is_empty(out_is_empty)
  );
endmodule
