// A team is the threads that share a loop: one, an aligned part of a warp, or a whole block.
// A tile is what a team takes at once. Each thread has U runs of V neighbouring elements in it.

#define NK_BLOCK 256
extern __shared__ uint4 nk_dynamic_shared[];

template <int MOST> struct nk_team {
  static constexpr int WARPS = MOST > 32 ? MOST / 32 : 1, MOST_LANES = MOST / WARPS;
  int width;

  NK_METHOD int lanes() const { return MOST == 32 ? width : MOST_LANES; }
  NK_METHOD int size() const { return lanes() * WARPS; }
  NK_METHOD int rank() const { return (int)threadIdx.x & (size() - 1); }
  NK_METHOD int lane() const { return (int)threadIdx.x & (lanes() - 1); }
  NK_METHOD int warp() const { return WARPS > 1 ? (int)threadIdx.x >> 5 : 0; }
  NK_METHOD u32 mask() const { return ~0u >> (32 - lanes()) << (threadIdx.x & (32 - lanes())); }
  NK_METHOD u32 from(u32 word, int source) const {
    if constexpr (MOST == 1) return word;
    else return __shfl_sync(mask(), word, source & (lanes() - 1), lanes());
  }
};
typedef nk_team<NK_BLOCK> nk_block;

template <int MOST> NK_INLINE void nk_meet(nk_team<MOST> team) {
  if constexpr (MOST > 32) __syncthreads();
  else if constexpr (MOST > 1) __syncwarp(team.mask());
}
template <int MOST> NK_INLINE bool nk_any(nk_team<MOST> team, bool holds) {
  if constexpr (MOST > 32) return __syncthreads_or(holds);
  else if constexpr (MOST > 1) return __any_sync(team.mask(), holds);
  else return holds;
}
template <int MOST> NK_INLINE nk_team<MOST> nk_join(i64 width) { return {(int)width}; }
template <class Team> NK_INLINE bool nk_leads(Team team) { return team.rank() == 0; }
template <class Team> NK_INLINE i64 nk_rank(Team team) { return team.rank(); }
template <class Team> NK_INLINE i64 nk_size(Team team) { return team.size(); }

// A team's number in its block, and in the grid; and how many teams the grid has.
template <class Team> NK_INLINE i64 nk_place(Team team) {
  return threadIdx.x >> (__ffs(team.size()) - 1);
}
template <class Team> NK_INLINE i64 nk_number(Team team) {
  return ((i64)blockIdx.x * NK_BLOCK + threadIdx.x) >> (__ffs(team.size()) - 1);
}
template <class Team> NK_INLINE i64 nk_teams(Team team) {
  return ((i64)gridDim.x * NK_BLOCK) >> (__ffs(team.size()) - 1);
}
template <class T> NK_INLINE T *nk_shared(i64 offset) {
  return (T *)((char *)nk_dynamic_shared + offset);
}

template <class Team, int U, int V> struct nk_tile {
  Team team;
  i64 number, start;
  // How many of its elements exist.
  int length;

  NK_METHOD int pitch() const { return team.lanes() * V; }
  NK_METHOD int size() const { return team.size() * U * V; }
  NK_METHOD bool is_full() const { return length == size(); }
  // Where in the tile this thread's run starts.
  NK_METHOD int offset(int run) const { return (team.warp() * U + run) * pitch() + team.lane() * V; }
};

template <int U, int V, class Team>
NK_INLINE nk_tile<Team, U, V> nk_take_tile(Team team, i64 number, i64 count) {
  int size = team.size() * U * V;
  return {team, number, number * size, (int)nk_min_i64(count - number * size, size)};
}
// The tiles up to the one that holds the position `last`, which may be -1.
template <int U, int V, class Team> NK_INLINE i64 nk_tiles_to(Team team, i64 last) {
  return (last >> (__ffs(team.size() * U * V) - 1)) + 1;
}
template <class Tile> NK_INLINE i64 nk_first(const Tile &tile) { return tile.start + tile.offset(0); }
template <class Tile> NK_INLINE i64 nk_pitch(const Tile &tile) { return tile.pitch(); }

// The number of the share that this block takes after `turn` others. Blocks that wait for earlier
// shares take tickets, since nothing says in what order blocks start.
NK_INLINE i64 nk_next_share(i64 turn) { return blockIdx.x + turn * gridDim.x; }
NK_INLINE i64 nk_take_ticket(u64 *tickets, i64 turn, i64 shares) {
  __shared__ u64 ticket;
  if (turn > 0 && gridDim.x >= shares) return shares;
  if (shares == 1) return 0;
  if (turn > 0) __syncthreads();
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1ull);
  __syncthreads();
  return (i64)ticket;
}
