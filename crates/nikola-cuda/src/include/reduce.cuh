// Reductions. A sweep's last tile is never full, though it may be empty, and the total is made there.

// The prefix at the end of a tile that is not full.
template <class Team, int U, int V, int N, class Operator>
NK_INLINE nk_item<N> nk_fold_tile(const nk_tile<Team, U, V> &tile, nk_item<N> (&items)[U * V],
                                  const nk_nodes<N, U> &nodes, nk_item<N> prefix, const Operator &op) {
  Team team = tile.team;
  int group = Team::WARPS > 1 ? tile.length / tile.pitch() : 0;
  int lane = tile.length / V & (team.lanes() - 1), rank = group / U * 32 + lane;
  prefix = nk_fold_lanes<Team::WARPS * U>(team, prefix, nodes.groups, group, op);
  prefix = nk_fold_lanes<Team::MOST_LANES>(team, prefix, nk_pick(nodes.lanes, group % U),
                                           team.rank() == rank ? lane : 0, op);
  NK_UNROLL
  for (int step = V / 2; step >= 1; step /= 2) {
    if (team.rank() == rank && tile.length & step)
      prefix = op(prefix, nk_pick(items, group % U * V + (tile.length & (V - step)) - 1));
  }
  return nk_share(team, prefix, rank);
}

// Takes the next tile of a team's sweep. `total` starts as the seed.
template <class Team, int U, int V, int N, bool REGROUPS, class Operator>
NK_INLINE void nk_reduce(const nk_tile<Team, U, V> &tile, nk_items<N, U * V> &items,
                         nk_tree<N, REGROUPS> &tree, nk_item<N> &total, const Operator &op) {
  nk_nodes<N, U> nodes = {};
  if (tile.length) nodes = nk_climb(tile, items.each, op);
  if (tile.is_full()) return tree.push(tile.number, nodes.top, op);
  total = tree.fold(total, tile.number, op);
  if (tile.length) total = nk_fold_tile(tile, items.each, nodes, total, op);
}

// The reduction of the `count` items that `read` gives.
template <bool REGROUPS, class Team, int N, class Read, class Operator>
NK_INLINE nk_item<N> nk_reduce_all(Team team, i64 count, const Read &read, nk_item<N> total,
                                   const Operator &op) {
  nk_tree<N, REGROUPS> tree;
  NK_NO_UNROLL
  for (i64 number = 0; number < nk_tiles_to<1, 1>(team, count); number++) {
    auto tile = nk_take_tile<1, 1>(team, number, count);
    nk_items<N, 1> items = {};
    if (nk_first(tile) < count) items[0] = read(nk_first(tile));
    nk_reduce(tile, items, tree, total, op);
  }
  return total;
}

// Takes the next tile of a block's share of 2^level. Each share but the last posts its node. The
// last waits for those, and gives true once it has the total.
template <int U, int V, int N, bool REGROUPS, class Operator>
NK_INLINE bool nk_reduce_share(const nk_tile<nk_block, U, V> &tile, nk_items<N, U * V> &items,
                               nk_tree<N, REGROUPS> &tree, nk_item<N> &total, const Operator &op,
                               u64 *board, i64 level) {
  i64 share = tile.number >> level, done = tile.number - (share << level);
  nk_nodes<N, U> nodes = nk_climb(tile, items.each, op);
  if (tile.is_full()) {
    tree.push(done, nodes.top, op);
    if ((done + 1) >> level && nk_leads(tile.team)) nk_post(board, share, tree.at((int)level));
    return false;
  }
  auto read = [&](i64 earlier) NK_INLINED { return nk_await<N>(board, earlier); };
  total = tree.fold(nk_reduce_all<REGROUPS>(tile.team, share, read, total, op), done, op);
  total = nk_fold_tile(tile, items.each, nodes, total, op);
  return true;
}
