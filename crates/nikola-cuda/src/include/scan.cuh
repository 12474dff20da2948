// Scans. An inclusive scan's element is the prefix after it, so the last of a full tile is left to
// the next tile, which starts from that prefix.

// Turns the tile's nodes into the elements of its scan, from the prefix at its start.
template <bool INCLUSIVE, class Team, int U, int V, int N, class Operator>
NK_INLINE void nk_descend(const nk_tile<Team, U, V> &tile, nk_items<N, U * V> &items,
                          const nk_nodes<N, U> &nodes, nk_item<N> start, const Operator &op) {
  constexpr int GROUPS = Team::WARPS * U;
  Team team = tile.team;
  bool is_group = team.lane() < GROUPS && team.lane() * tile.pitch() <= tile.length;
  nk_item<N> groups = nk_fold_lanes<GROUPS>(team, start, nodes.groups, is_group ? team.lane() : 0, op);
  NK_UNROLL
  for (int u = 0; u < U; u++) {
    int left = tile.length - tile.offset(u), group = team.warp() * U + u;
    nk_item<N> prefixes[V + 1] = {};
    prefixes[0] = nk_fold_lanes<Team::MOST_LANES>(team, GROUPS > 1 ? nk_from(team, groups, group) : start,
                                                  nodes.lanes[u], left >= 0 ? team.lane() : 0, op);
    NK_UNROLL
    for (int k = 1; k < V; k++)
      if (k <= left) prefixes[k] = op(prefixes[k & (k - 1)], items[u * V + k - 1]);
    if constexpr (INCLUSIVE) {
      prefixes[V] = nk_from(team, prefixes[0], team.lane() + 1);
      if constexpr (GROUPS > 1) {
        nk_item<N> next_group = nk_from(team, groups, group + 1);
        if (team.lane() == 31) prefixes[V] = next_group;
      }
    }
    NK_UNROLL
    for (int k = 0; k < V; k++) items[u * V + k] = prefixes[k + INCLUSIVE];
  }
}

template <int N, bool REGROUPS> struct nk_scanner {
  // Beside each node, the prefix at its end.
  nk_tree<N, REGROUPS> tree, prefixes;
  nk_item<N> seed;

  NK_METHOD nk_scanner(nk_item<N> seed) : seed(seed) {}
  NK_METHOD nk_item<N> before(i64 number) { return number ? prefixes.at(__ffsll(number) - 1) : seed; }
};

// Scans the next tile of a team's sweep, and gives the prefix at its start.
template <bool INCLUSIVE, class Team, int U, int V, int N, bool REGROUPS, class Operator>
NK_INLINE nk_item<N> nk_scan(const nk_tile<Team, U, V> &tile, nk_items<N, U * V> &items,
                             nk_scanner<N, REGROUPS> &scanner, const Operator &op) {
  nk_item<N> start = scanner.before(tile.number);
  nk_nodes<N, U> nodes = nk_climb(tile, items.each, op);
  if (tile.is_full()) {
    if constexpr (REGROUPS) {
      scanner.prefixes.at(0) = op(start, nodes.top);
    } else {
      i64 next = tile.number + 1;
      int level = __ffsll(next) - 1;
      scanner.tree.push(tile.number, nodes.top, op);
      scanner.prefixes.at(level) = op(scanner.before(next & tile.number), scanner.tree.at(level));
    }
  }
  nk_descend<INCLUSIVE>(tile, items, nodes, start, op);
  return start;
}

// The prefix at the start of a block's tile, in one pass. Each full tile posts its node, and the
// last of each 32 also posts theirs, a level up. A tile needs at most 31 posts from each level.
template <int U, int V, int N, class Operator>
NK_INLINE nk_item<N> nk_look_back(const nk_tile<nk_block, U, V> &tile, nk_item<N> node,
                                  nk_item<N> prefix, const Operator &op, u64 *board, i64 tiles) {
  __shared__ nk_item<N> found[5 * nk_block::WARPS];
  nk_block team = tile.team;
  int lane = team.lane();
  if (team.warp() == 0 && tile.is_full()) {
    u64 *posts = board;
    NK_NO_UNROLL
    for (i64 number = tile.number, count = tiles;; number >>= 5, posts += count * N, count >>= 5) {
      if (lane == 0) nk_post(posts, number, node);
      if (~number & 31) break;
      if (lane < 31) node = nk_await<N>(posts, number - 31 + lane);
      node = nk_from(team, nk_climb_lanes<32>(team, node, 32, op), 31);
    }
  }
  i64 number = tile.number >> 5 * team.warp();
  if (int digit = (int)number & 31) {
    for (int level = 0; level < team.warp(); level++) board += (tiles >> 5 * level) * N;
    if (lane < digit) node = nk_await<N>(board, number - digit + lane);
    node = nk_climb_lanes<32>(team, node, digit, op);
    int bit = __ffs(lane + 1) - 1;
    if (digit >> bit == (lane + 1) >> bit) found[5 * team.warp() + bit] = node;
  }
  nk_meet(team);
  for (i64 rest = tile.number; rest; rest -= 1ll << (63 - __clzll(rest)))
    prefix = op(prefix, found[63 - __clzll(rest)]);
  return prefix;
}

// As `nk_scan`, for a block whose one tile is its share.
template <bool INCLUSIVE, int U, int V, int N, class Operator>
NK_INLINE nk_item<N> nk_scan_share(const nk_tile<nk_block, U, V> &tile, nk_items<N, U * V> &items,
                                   nk_item<N> seed, const Operator &op, u64 *board, i64 tiles) {
  nk_nodes<N, U> nodes = nk_climb(tile, items.each, op);
  nk_item<N> start = nk_look_back(tile, nodes.top, seed, op, board, tiles);
  nk_descend<INCLUSIVE>(tile, items, nodes, start, op);
  return start;
}
