// Sends streams of random bits through `nk_bit_pack`, and holds each word to a queue of single bits.
module bench #(
  parameter IN = 1,
  parameter WORD = 8,
  parameter STREAMS = 1,
  // With 0, beats have random sizes and both ends stall. Otherwise a stream is this many full beats.
  parameter FULL_BEATS = 0
);
  localparam QUEUE = 1 << 15;
  reg clk = 0, clear = 1, in_valid = 0, in_last, out_ready = 0, is_open = 0;
  reg [IN-1:0] in_data;
  reg [$clog2(IN+1)-1:0] in_bits;
  wire in_ready, out_valid, out_last, out_is_empty;
  wire [WORD-1:0] out_data;
  nk_bit_pack #(.IN(IN), .WORD(WORD)) packer (.*);

  reg queue[0:QUEUE-1];
  reg [IN-1:0] beat;
  reg [WORD-1:0] word;
  // The bits that have gone in and come out, and how many had gone in at the end of each stream.
  integer sent = 0, received = 0, ends[0:STREAMS-1];
  integer streams_sent = 0, streams_received = 0, beats = 0, clocks = 0, size, left, k;

  function chance(input integer one_in);
    chance = $unsigned($random) % one_in == 0;
  endfunction

  always #1 clk = !clk;
  always @(posedge clk) begin
    clear <= 0;
    clocks = clocks + 1;
    if (clocks > 1000 * STREAMS + 10 * FULL_BEATS) $fatal(1, "it hangs");

    if (!clear && out_valid !== 0 && out_ready) begin
      left = (streams_received < streams_sent ? ends[streams_received] : sent) - received;
      for (k = 0; k < WORD; k = k + 1) word[k] = k < left ? queue[(received+k)%QUEUE] : 1'b0;
      if (left <= WORD && streams_received == streams_sent) $fatal(1, "a word before its time");
      if ({out_valid, out_last, out_is_empty, out_data} !== {1'b1, left <= WORD, left == 0, word})
        $fatal(1, "%b %b %h, with %0d bits left of %h", out_last, out_is_empty, out_data, left, word);
      received = received + (left < WORD ? left : WORD);
      streams_received = streams_received + out_last;
      if (streams_received == STREAMS) begin
        $display("%0d", clocks);
        $finish;
      end
    end
    // Slow and fast spells, so that it both fills and drains.
    out_ready <= FULL_BEATS > 0 || chance(clocks & 64 ? 1 : 3);

    if (in_valid && in_ready) begin
      for (k = 0; k < in_bits; k = k + 1) queue[(sent+k)%QUEUE] = in_data[k];
      sent = sent + in_bits;
      beats = in_last ? 0 : beats + 1;
      if (in_last) ends[streams_sent] = sent;
      streams_sent = streams_sent + in_last;
    end
    if (!in_valid || in_ready) begin
      is_open = streams_sent < STREAMS && (FULL_BEATS > 0 || chance(clocks & 32 ? 1 : 3));
      size = FULL_BEATS > 0 || chance(4) ? IN : chance(4) ? 0 : $unsigned($random) % (IN + 1);
      if (FULL_BEATS == 0 && IN >= WORD && chance(4)) size = WORD;
      beat = {IN{1'bx}};
      for (k = 0; k < size; k = k + 1) beat[k] = $random;
      in_valid <= is_open;
      {in_data, in_bits, in_last} <= 'x;
      if (is_open) begin
        in_data <= beat;
        in_bits <= size;
        in_last <= FULL_BEATS > 0 ? beats + 1 == FULL_BEATS : chance(4);
      end
    end
  end
endmodule
