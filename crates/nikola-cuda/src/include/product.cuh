// Products. A block makes a square of 16 SIDE, a warp an eighth of that, and a thread SIDE by SIDE
// in registers. Both operands pass through shared memory, NK_DEPTH turns at a time, while the next
// turns are on their way. Each element still takes its turns in order.

#define NK_DEPTH 8

// One operand. Its neighbours in memory are ALONG_TURNS, or else along its own axis.
template <int SIDE, int N, bool ALONG_TURNS, class Read> struct nk_operand {
  static constexpr int SPAN = 16 * SIDE, EACH = SPAN * NK_DEPTH / NK_BLOCK, PITCH = SPAN + 4;
  nk_item<N> *shared;
  Read &read;
  i64 first;
  // How many of its rows, or columns, exist.
  int length;
  nk_item<N> fetched[EACH];

  // A thread's elements are near each other, so that few registers hold their addresses.
  NK_METHOD static int turn(int k) { return ALONG_TURNS ? threadIdx.x % 4 * 2 + k % 2 : threadIdx.x / 32; }
  NK_METHOD static int place(int k) {
    return ALONG_TURNS ? threadIdx.x / 4 + k / 2 * 64 : threadIdx.x % 32 + k * 32;
  }
  NK_METHOD void fetch(i64 start, int depth, u8 &failed) {
    NK_UNROLL
    for (int k = 0; k < EACH; k++)
      if (place(k) < length && (depth == NK_DEPTH || turn(k) < depth))
        failed |= (u8)read(first + place(0) + (place(k) - place(0)),
                           start + turn(0) + (turn(k) - turn(0)), fetched[k]);
  }
  NK_METHOD void stage(int half) {
    NK_UNROLL
    for (int k = 0; k < EACH; k++) shared[(half * NK_DEPTH + turn(k)) * PITCH + place(k)] = fetched[k];
  }
  // A thread's items come in fours, `apart` from each other.
  NK_METHOD void take(nk_item<N> *items, int half, int turn, int own, int apart) const {
    NK_UNROLL
    for (int k = 0; k < SIDE * N; k += 4) {
      const nk_item<N> *four = shared + (half * NK_DEPTH + turn) * PITCH + own + k / (4 * N) * apart;
      nk_load_aligned<4>((u32 *)items + k, (const u32 *)four + k % (4 * N));
    }
  }
};

template <int SIDE, int LEFT, int RIGHT, int STATE, bool LEFT_ALONG_TURNS, bool RIGHT_ALONG_TURNS,
          class Start, class Left, class Right, class Step, class Finish>
NK_INLINE void nk_product(i64 first_row, i64 first_column, i64 rows, i64 columns, i64 turns, Start &start,
                          Left &read_left, Right &read_right, Step &step, Finish &finish) {
  typedef nk_operand<SIDE, LEFT, LEFT_ALONG_TURNS, Left> Rows;
  typedef nk_operand<SIDE, RIGHT, RIGHT_ALONG_TURNS, Right> Columns;
  __shared__ __align__(16) nk_item<LEFT> lefts[2 * NK_DEPTH * Rows::PITCH];
  __shared__ __align__(16) nk_item<RIGHT> rights[2 * NK_DEPTH * Columns::PITCH];
  Rows left = {lefts, read_left, first_row, (int)nk_min_i64(rows - first_row, Rows::SPAN), {}};
  Columns right = {rights, read_right, first_column, (int)nk_min_i64(columns - first_column, Rows::SPAN), {}};
  int warp = threadIdx.x >> 5, lane = threadIdx.x & 31;
  int row = warp / 2 * 4 * SIDE + lane / 8 * 4, column = warp % 2 * 8 * SIDE + lane % 8 * 4;
  u8 failed = 0;

  nk_item<STATE> states[SIDE * SIDE] = {};
  auto for_each_state = [&](auto &visit) NK_INLINED {
    NK_UNROLL
    for (int k = 0; k < SIDE * SIDE; k++) {
      i64 i = first_row + row + k / SIDE / 4 * 16 + k / SIDE % 4;
      i64 j = first_column + column + k % SIDE / 4 * 32 + k % 4;
      if (i < rows && j < columns) nk_attempt(failed, visit, i, j, states[k]);
    }
  };
  auto take_turn = [&](int half, int turn) NK_INLINED {
    nk_item<LEFT> a[SIDE];
    nk_item<RIGHT> b[SIDE];
    left.take(a, half, turn, row, 16);
    right.take(b, half, turn, column, 32);
    NK_UNROLL
    for (int k = 0; k < SIDE * SIDE; k++) step(a[k / SIDE], b[k % SIDE], states[k]);
  };
  int half = 1;
  // Shares what was fetched, and fetches `depth` more turns.
  auto advance = [&](i64 first, int depth) NK_INLINED {
    half ^= 1;
    left.stage(half);
    right.stage(half);
    __syncthreads();
    left.fetch(first, depth, failed);
    right.fetch(first, depth, failed);
  };
  auto depth_at = [&](i64 first) NK_INLINED { return (int)nk_min_i64(turns - first, NK_DEPTH); };

  for_each_state(start);
  left.fetch(0, depth_at(0), failed);
  right.fetch(0, depth_at(0), failed);
  i64 done = 0;
  NK_NO_UNROLL
  for (; done + 2 * NK_DEPTH <= turns; done += NK_DEPTH) {
    advance(done + NK_DEPTH, NK_DEPTH);
    NK_UNROLL
    for (int turn = 0; turn < NK_DEPTH; turn++) take_turn(half, turn);
  }
  NK_NO_UNROLL
  for (; done < turns; done += NK_DEPTH) {
    advance(done + NK_DEPTH, depth_at(done + NK_DEPTH));
    NK_NO_UNROLL
    for (int turn = 0; turn < depth_at(done); turn++) take_turn(half, turn);
  }
  // One thread's failure leaves junk in the states of others, on which a loop might never end.
  if (!__syncthreads_or(failed)) for_each_state(finish);
}
