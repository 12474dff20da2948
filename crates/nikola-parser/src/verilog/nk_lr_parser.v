// An LR parser. It gives the steps of one parse, and halts after an accept, a reject, or a step that
// overflows its stack. A shift takes a clock, and a reduction three.
//
// Its table is outside, and answers in the clock after `reads`. An address is {state, whether the
// symbol is a nonterminal, symbol}, and an entry is {step, value}. The value of a shift or a goto is
// a state, and that of a reduction is {count, symbol}.
module nk_lr_parser #(
  parameter TERMINALS = 1,  // The next number is the end of the input, and the one after any stray token.
  parameter DEPTH = 1,
  // The bits of each field.
  parameter STATE = 1,
  parameter SYMBOL = 2,
  parameter COUNT = 1,
  parameter VALUE = 3
) (
  input clk,
  input clear,
  input in_valid,
  output in_ready,
  input [17:0] in_data,  // {last, whether it has a token, the token}
  output reads,
  output [STATE+SYMBOL:0] address,
  input [VALUE+1:0] entry,
  output out_valid,
  input out_ready,
  output [1:0] out_step,
  output [SYMBOL-1:0] out_symbol,
  output [COUNT-1:0] out_count
);
  localparam [1:0] SHIFT = 1, REDUCE = 2;
  localparam LEVEL = $clog2(DEPTH + (1 << COUNT)), PLACE = DEPTH > 1 ? $clog2(DEPTH) : 1;
  localparam [SYMBOL-1:0] END = TERMINALS[SYMBOL-1:0], STRAY = END + 1'b1;

  // At most one is high: it waits for a token, has an action, has uncovered a state, or has a goto.
  reg is_hungry, has_action, has_popped, has_goto;
  reg has_ended;
  reg [SYMBOL-1:0] lookahead;
  reg [STATE-1:0] state, uncovered;
  reg [STATE-1:0] stack[0:DEPTH-1];  // The state below each symbol.
  reg [LEVEL-1:0] depth;

  wire [STATE-1:0] target = entry[STATE-1:0];
  wire [SYMBOL-1:0] nonterminal = entry[SYMBOL-1:0];
  assign out_valid = has_action;
  assign out_step = entry[VALUE+:2];
  assign out_symbol = out_step == SHIFT ? lookahead : nonterminal;
  assign out_count = out_step == SHIFT ? {COUNT{1'b0}} : entry[SYMBOL+:COUNT];

  wire pushes = out_count == 0;
  wire acts = has_action && out_ready && !(pushes && depth == DEPTH[LEVEL-1:0]);
  wire shifts = acts && out_step == SHIFT, reduces = acts && out_step == REDUCE;
  wire [LEVEL-1:0] base = depth - {{LEVEL - COUNT{1'b0}}, out_count};

  wire wants = is_hungry || shifts, eats = wants && (has_ended || in_valid && in_data[16]);
  wire is_stray = $signed({16'b0, in_data[15:0]}) >= TERMINALS;
  wire [SYMBOL-1:0] token = has_ended ? END : is_stray ? STRAY : in_data[SYMBOL-1:0];
  assign in_ready = wants && !has_ended;

  assign reads = eats || has_popped || has_goto;
  assign address = has_popped ? {pushes ? state : uncovered, 1'b1, nonterminal}
                              : {is_hungry ? state : target, 1'b0, has_goto ? lookahead : token};

  always @(posedge clk) begin
    if (acts && pushes) stack[depth[PLACE-1:0]] <= state;
    uncovered <= stack[base[PLACE-1:0]];
    if (eats) lookahead <= token;
    if (clear) begin
      {is_hungry, has_action, has_popped, has_goto} <= 4'b1000;
      has_ended <= 0;
      state <= 0;
      depth <= 0;
    end else begin
      is_hungry <= wants && !eats;
      has_action <= eats || has_goto || has_action && !out_ready;
      has_popped <= reduces;
      has_goto <= has_popped;
      if (in_valid && in_ready) has_ended <= in_data[17];
      if (shifts || has_goto) state <= target;
      if (acts) depth <= base + 1'b1;
    end
  end
endmodule
