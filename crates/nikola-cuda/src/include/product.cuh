// Products. A block makes a square of 16 SIDE, a warp an eighth of that, and a thread SIDE by SIDE
// in registers. Both operands pass through shared memory, NK_DEPTH turns at a time, while the next
// turns are on their way. Each element still takes its turns in order.

#define NK_DEPTH 8

// One operand. Its neighbours in memory are ALONG_TURNS, or else along its own axis. One that
// IS_PLAIN is an array's words as they lie, and `read` gives their address.
template <int SIDE, int N, bool ALONG_TURNS, bool IS_PLAIN, class Read> struct nk_operand {
  static constexpr int SPAN = 16 * SIDE, EACH = SPAN * NK_DEPTH / NK_BLOCK, PITCH = SPAN + 4;
  nk_item<N> *shared;
  Read &read;
  i64 first;
  // How many of its rows, or columns, exist.
  int length;
  nk_item<N> fetched[EACH];

  // A thread's elements are neighbours in memory.
  NK_METHOD static int turn() { return ALONG_TURNS ? threadIdx.x * EACH % NK_DEPTH : threadIdx.x / 32; }
  NK_METHOD static int place() { return ALONG_TURNS ? threadIdx.x * EACH / NK_DEPTH : threadIdx.x % 32 * EACH; }
  NK_METHOD static int turn(int k) { return turn() + (ALONG_TURNS ? k : 0); }
  NK_METHOD static int place(int k) { return place() + (ALONG_TURNS ? 0 : k); }

  NK_METHOD void fetch(i64 start, int depth, u8 &failed) {
    auto exists = [&](int k) NK_INLINED { return place(k) < length && (depth == NK_DEPTH || turn(k) < depth); };
    if constexpr (IS_PLAIN) {
      const u32 *words = nullptr;
      read(first + place(), start + turn(), words);
      if (exists(EACH - 1) && nk_is_aligned<EACH>(words, 0)) return nk_load_aligned<EACH>((u32 *)fetched, words);
      NK_UNROLL
      for (int k = 0; k < EACH; k++)
        if (exists(k)) fetched[k].words[0] = words[k];
    } else {
      NK_UNROLL
      for (int k = 0; k < EACH; k++)
        if (exists(k)) failed |= (u8)read(first + place(k), start + turn(k), fetched[k]);
    }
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

NK_INLINE void nk_point(const u32 *&words, const void *address) { words = (const u32 *)address; }

// Where there is a `result`, `finish` leaves its word in the state, and four are stored at once.
template <int SIDE, int LEFT, int RIGHT, int STATE, bool LEFT_ALONG_TURNS, bool LEFT_IS_PLAIN,
          bool RIGHT_ALONG_TURNS, bool RIGHT_IS_PLAIN, bool HAS_RESULT,
          class Start, class Left, class Right, class Step, class Finish>
NK_INLINE void nk_product(i64 first_row, i64 first_column, i64 rows, i64 columns, i64 turns, Start &start,
                          Left &read_left, Right &read_right, Step &step, Finish &finish, void *result) {
  typedef nk_operand<SIDE, LEFT, LEFT_ALONG_TURNS, LEFT_IS_PLAIN, Left> Rows;
  typedef nk_operand<SIDE, RIGHT, RIGHT_ALONG_TURNS, RIGHT_IS_PLAIN, Right> Columns;
  __shared__ __align__(16) nk_item<LEFT> lefts[2 * NK_DEPTH * Rows::PITCH];
  __shared__ __align__(16) nk_item<RIGHT> rights[2 * NK_DEPTH * Columns::PITCH];
  Rows left = {lefts, read_left, first_row, (int)nk_min_i64(rows - first_row, Rows::SPAN), {}};
  Columns right = {rights, read_right, first_column, (int)nk_min_i64(columns - first_column, Rows::SPAN), {}};
  int warp = threadIdx.x >> 5, lane = threadIdx.x & 31;
  int row = warp / 2 * 4 * SIDE + lane / 8 * 4, column = warp % 2 * 8 * SIDE + lane % 8 * 4;
  u8 failed = 0;

  nk_item<STATE> states[SIDE * SIDE] = {};
  auto row_of = [&](int k) NK_INLINED { return first_row + row + k / SIDE / 4 * 16 + k / SIDE % 4; };
  auto column_of = [&](int k) NK_INLINED { return first_column + column + k % SIDE / 4 * 32 + k % 4; };
  auto for_each_state = [&](auto &visit) NK_INLINED {
    NK_UNROLL
    for (int k = 0; k < SIDE * SIDE; k++) {
      i64 i = row_of(k), j = column_of(k);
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
  if (__syncthreads_or(failed)) return;
  for_each_state(finish);
  NK_UNROLL
  for (int k = 0; k < SIDE * SIDE * HAS_RESULT; k += 4) {
    i64 i = row_of(k), j = column_of(k);
    u32 *place = (u32 *)result + i * columns + j;
    if (i < rows && j + 4 <= columns && nk_is_aligned<4>(place, 0)) {
      nk_store_aligned<4>(place, (const u32 *)(states + k));
    } else {
      NK_UNROLL
      for (int own = 0; own < 4; own++)
        if (i < rows && j + own < columns) place[own] = states[k + own].words[0];
    }
  }
}
