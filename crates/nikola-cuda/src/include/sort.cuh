// Stable sorts. A grid sorts by one byte in each pass over the keys, and a team by merging.

// Counts each byte's values, for all passes at once.
template <class Key> NK_INLINE void nk_count_digits(const Key *keys, i64 count, i64 passes, u64 *counts) {
  __shared__ u32 own[sizeof(Key)][NK_BLOCK];
  constexpr int V = 16 / sizeof(Key);
  for (int pass = 0; pass < passes; pass++) own[pass][threadIdx.x] = 0;
  __syncthreads();
  for (i64 turn = 0, first; (first = (nk_next_share(turn) * NK_BLOCK + threadIdx.x) * V) < count; turn++) {
    Key run[V] = {};
    if (first + V <= count) nk_load_window<1, 0, V, 0>(run, keys + first, 0);
    NK_UNROLL
    for (int k = 0; k < V; k++) {
      if (first + k >= count) break;
      if (first + V > count) run[k] = keys[first + k];
      NK_UNROLL
      for (int pass = 0; pass < (int)sizeof(Key); pass++)
        if (pass < passes) atomicAdd(&own[pass][run[k] >> 8 * pass & 255], 1u);
    }
  }
  __syncthreads();
  for (int pass = 0; pass < passes; pass++)
    if (u64 found = own[pass][threadIdx.x]) atomicAdd(counts + pass * NK_BLOCK + threadIdx.x, found);
}

// The lanes whose digit is this one's. Eight ballots are faster than one match.
NK_INLINE u32 nk_alike(u32 digit) {
  u32 alike = ~0u;
  NK_UNROLL
  for (int bit = 0; bit < 8; bit++) {
    u32 set = __ballot_sync(~0u, digit >> bit & 1);
    alike &= digit >> bit & 1 ? set : ~set;
  }
  return alike;
}

NK_INLINE u64 nk_sum_before(u64 own) {
  u64 sum = nk_sum_lanes(nk_block{}, own), within = sum - own;
  return nk_sum_warps(nk_block{}, sum) + within;
}

// What each tile says of this thread's digit: first its own count, and then the count up to its end.
// A post is a count over a mark of two bits, in 32 bits unless it `is_wide`.
struct nk_digit_posts {
  static constexpr u64 OWN = 1, TOTAL = 2;
  u64 *board;
  bool is_wide;

  NK_METHOD void post(i64 tile, u64 mark, u64 count) const {
    if (is_wide) ((volatile u64 *)board)[tile * NK_BLOCK + threadIdx.x] = count << 2 | mark;
    else ((volatile u32 *)board)[tile * NK_BLOCK + threadIdx.x] = (u32)(count << 2 | mark);
  }
  NK_METHOD u64 before(i64 tile) const {
    u64 sum = 0;
    while (tile > 0) {
      i64 at = (tile - 1) * NK_BLOCK + threadIdx.x;
      u64 post = is_wide ? ((volatile u64 *)board)[at] : ((volatile u32 *)board)[at];
      sum += post >> 2;
      tile = post & TOTAL ? 0 : post ? tile - 1 : tile;
    }
    return sum;
  }
};

// Moves a tile of EACH keys a thread to their places. The board has a ticket, and then the posts.
// `order` may be null in the first pass.
template <int EACH, bool HAS_ORDER, class Key>
NK_INLINE void nk_sort_pass(const Key *keys, const i64 *order, Key *new_keys, i64 *new_order, i64 count,
                            i64 pass, const u64 *counts, u64 *board, bool is_wide) {
  constexpr int SIZE = EACH * NK_BLOCK;
  __shared__ u16 starts[nk_block::WARPS][NK_BLOCK], sources[HAS_ORDER ? SIZE : 1];
  __shared__ Key sorted[SIZE];
  __shared__ i64 shifts[NK_BLOCK];
  int own = threadIdx.x, warp = own >> 5, lane = own & 31, first = warp * EACH * 32 + lane;
  NK_UNROLL
  for (int k = 0; k < nk_block::WARPS; k++) starts[k][own] = 0;
  i64 tile = nk_take_ticket(board, 0, gridDim.x), start = tile * SIZE;
  int length = (int)nk_min_i64(count - start, SIZE), shift = 8 * (int)pass;
  __syncthreads();

  // What is past the end has the greatest key, and so stays past it.
  Key held[EACH];
  int ranks[EACH];
  NK_UNROLL
  for (int k = 0; k < EACH; k++)
    held[k] = first + 32 * k < length ? keys[start + first + 32 * k] : (Key)~0ull;
  NK_UNROLL
  for (int k = 0; k < EACH; k++) {
    u32 digit = held[k] >> shift & 255, alike = nk_alike(digit);
    ranks[k] = starts[warp][digit] + __popc(alike & ((1u << lane) - 1));
    __syncwarp(~0u);
    if (alike >> lane == 1) starts[warp][digit] = (u16)(ranks[k] + 1);
    __syncwarp(~0u);
  }
  __syncthreads();

  u32 found = 0;
  NK_UNROLL
  for (int k = 0; k < nk_block::WARPS; k++) found += starts[k][own];
  nk_digit_posts posts = {board + 1, is_wide};
  posts.post(tile, posts.OWN, found);
  // One sum serves both the tile's counts, in the low bits, and the array's.
  u64 lesser = nk_sum_before(counts[pass * NK_BLOCK + own] << 16 | found);
  u32 place = lesser & 0xffff;
  NK_UNROLL
  for (int k = 0; k < nk_block::WARPS; k++) {
    u32 in_warp = starts[k][own];
    starts[k][own] = (u16)place;
    place += in_warp;
  }
  __syncthreads();
  NK_UNROLL
  for (int k = 0; k < EACH; k++) {
    int at = starts[warp][held[k] >> shift & 255] + ranks[k];
    sorted[at] = held[k];
    if (HAS_ORDER) sources[at] = (u16)(first + 32 * k);
  }
  u64 before = posts.before(tile);
  posts.post(tile, posts.TOTAL, before + found);
  shifts[own] = (i64)((lesser >> 16) + before - (lesser & 0xffff));
  __syncthreads();

  NK_UNROLL
  for (int k = 0; k < EACH; k++) {
    int at = own + k * NK_BLOCK;
    if (at >= length) break;
    i64 to = shifts[sorted[at] >> shift & 255] + at;
    new_keys[to] = sorted[at];
    if (HAS_ORDER) new_order[to] = order ? order[start + sources[at]] : start + sources[at];
  }
}

// Moves one key to its place in the merge of two sorted runs of 2^pass.
template <bool HAS_ORDER, class Key>
NK_INLINE void nk_merge_pass(const Key *keys, const i64 *order, Key *new_keys, i64 *new_order, i64 count,
                             i64 pass, i64 at) {
  i64 size = 1ll << pass, other = nk_min_i64((at & -size) ^ size, count);
  i64 low = other, high = nk_min_i64(other + size, count);
  while (low < high) {
    i64 middle = (low + high) >> 1;
    if (at & size ? keys[middle] <= keys[at] : keys[middle] < keys[at]) low = middle + 1;
    else high = middle;
  }
  i64 to = (at & ~size) + low - other;
  new_keys[to] = keys[at];
  if (HAS_ORDER) new_order[to] = order ? order[at] : at;
}
