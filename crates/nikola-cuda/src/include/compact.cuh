// Counting across a team, and keeping some of a tile's elements in order.

NK_INLINE nk_item<2> nk_count_item(u64 count) { return {{(u32)count, (u32)(count >> 32)}}; }

// The sum over this lane and those before it.
template <class Team> NK_INLINE u64 nk_sum_lanes(Team team, u64 sum) {
  NK_UNROLL
  for (int step = 1; step < Team::MOST_LANES; step *= 2) {
    if (step >= team.lanes()) break;
    u64 earlier = nk_get<u64>(nk_from(team, nk_count_item(sum), team.lane() - step), 0);
    if (team.lane() >= step) sum += earlier;
  }
  return sum;
}

// The sum over earlier warps of what each one's last lane holds. That becomes the sum over all.
template <class Team> NK_INLINE u64 nk_sum_warps(Team team, u64 &sum) {
  u64 earlier = 0;
  if constexpr (Team::WARPS > 1) {
    nk_meet(team);
    if (team.lane() == 31) nk_exchange<2>()[team.warp()] = nk_count_item(sum);
    nk_meet(team);
    sum = 0;
    NK_UNROLL
    for (int warp = 0; warp < Team::WARPS; warp++) {
      if (warp == team.warp()) earlier = sum;
      sum += nk_get<u64>(nk_exchange<2>()[warp], 0);
    }
  }
  return earlier;
}

// Gives each element that is kept its place among the tile's, and the others -1. Gives their count.
template <class Team, int U, int V>
NK_INLINE i64 nk_rank_kept(const nk_tile<Team, U, V> &tile, const u8 *keeps, i32 *places) {
  static_assert(U <= 4, "each run is counted in 16 bits of one word");
  u64 own = 0;
  NK_UNROLL
  for (int k = 0; k < U * V; k++) own += (u64)keeps[k] << k / V * 16;
  u64 sums = nk_sum_lanes(tile.team, own);
  u64 runs = nk_get<u64>(nk_from(tile.team, nk_count_item(sums), -1), 0);
  // The product adds each run's count to those of the later runs.
  u64 starts = sums - own + runs * 0x0001000100010000ull, total = runs * 0x0001000100010001ull >> 48;
  int earlier = (int)nk_sum_warps(tile.team, total);
  NK_UNROLL
  for (int u = 0; u < U; u++) {
    int place = earlier + (int)(starts >> 16 * u & 0xffff);
    NK_UNROLL
    for (int k = u * V; k < (u + 1) * V; k++) places[k] = keeps[k] ? place++ : -1;
  }
  return (i64)total;
}

// How many elements the tiles before a block's have kept.
template <int U, int V>
NK_INLINE i64 nk_kept_before(const nk_tile<nk_block, U, V> &tile, i64 kept, u64 *board, i64 tiles) {
  auto add = [](nk_item<2> a, nk_item<2> b) NK_INLINED {
    return nk_count_item(nk_get<u64>(a, 0) + nk_get<u64>(b, 0));
  };
  return nk_get<i64>(nk_look_back(tile, nk_count_item(kept), nk_count_item(0), add, board, tiles), 0);
}

template <class T, int COUNT>
NK_INLINE void nk_keep(T *place, const i32 (&places)[COUNT], const T *values) {
  NK_UNROLL
  for (int k = 0; k < COUNT; k++)
    if (places[k] >= 0) place[places[k]] = values[k];
}
