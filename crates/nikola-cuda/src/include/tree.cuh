// The canonical order. Position m has a node: the perfect tree over the lowbit(m) elements before
// it. The prefix at m is the prefix at m - lowbit(m), combined with that node.
//
// Nodes are found in a run, then across lanes, then across a block's groups of lanes, and then
// across tiles. The operator sees only what the interpreter would give it, since it may fail.

// Gives each lane the node that ends with it. Only the first `valid` lanes hold anything.
template <int WIDTH, class Team, class Item, class Operator>
NK_INLINE Item nk_climb_lanes(Team team, Item node, int valid, const Operator &op) {
  NK_UNROLL
  for (int step = 1; step < WIDTH; step *= 2) {
    if (step >= team.lanes()) break;
    Item left = nk_from(team, node, team.lane() ^ step);
    if ((~team.lane() & (2 * step - 1)) == 0 && team.lane() < valid) node = op(left, node);
  }
  return node;
}

// The prefix after `count` lanes, which is less than all.
template <int WIDTH, class Team, class Item, class Operator>
NK_INLINE Item nk_fold_lanes(Team team, Item prefix, Item node, int count, const Operator &op) {
  NK_UNROLL
  for (int step = WIDTH / 2; step >= 1; step /= 2) {
    if (step >= team.lanes()) continue;
    Item block = nk_from(team, node, (count & -step) - 1);
    if (count & step) prefix = op(prefix, block);
  }
  return prefix;
}

template <int N, int U> struct nk_nodes {
  nk_item<N> lanes[U], groups, top;
};

// Turns the tile's items into their nodes.
template <class Team, int U, int V, int N, class Operator>
NK_INLINE nk_nodes<N, U> nk_climb(const nk_tile<Team, U, V> &tile, nk_item<N> *items, const Operator &op) {
  constexpr int GROUPS = Team::WARPS * U;
  static_assert(GROUPS <= 32 && (U == 1 || Team::WARPS > 1), "a lane holds each group's node");
  Team team = tile.team;
  nk_nodes<N, U> nodes = {};
  NK_UNROLL
  for (int u = 0; u < U; u++) {
    nk_item<N> *run = items + u * V;
    int left = tile.length - tile.offset(u);
    NK_UNROLL
    for (int step = 1; step < V; step *= 2) {
      NK_UNROLL
      for (int k = 0; k < V; k++)
        if ((~k & (2 * step - 1)) == 0 && k < left) run[k] = op(run[k - step], run[k]);
    }
    nodes.lanes[u] = nk_climb_lanes<Team::MOST_LANES>(team, run[V - 1], left >= V ? 32 : 0, op);
  }
  if constexpr (GROUPS == 1) {
    nodes.top = nk_from(team, nodes.lanes[0], -1);
  } else {
    nk_meet(team);
    NK_UNROLL
    for (int u = 0; u < U; u++)
      if (team.lane() == 31) nk_exchange<N>()[team.warp() * U + u] = nodes.lanes[u];
    nk_meet(team);
    nodes.groups = nk_exchange<N>()[team.lane() & (GROUPS - 1)];
    nodes.groups = nk_climb_lanes<GROUPS>(team, nodes.groups, tile.length / tile.pitch(), op);
    nodes.top = nk_from(team, nodes.groups, GROUPS - 1);
  }
  return nodes;
}

// The nodes over whole tiles: one for each set bit of their count. An operator that REGROUPS gives
// the same however it is grouped, and needs only a running total.
template <int N, bool REGROUPS> struct nk_tree {
  nk_item<N> blocks[REGROUPS ? 1 : 48];

  NK_METHOD nk_tree() {}
  NK_METHOD nk_item<N> &at(int level) { return blocks[REGROUPS ? 0 : level]; }

  template <class Operator> NK_METHOD void push(i64 number, nk_item<N> node, const Operator &op) {
    int level = 0;
    if constexpr (REGROUPS) {
      if (number) node = op(blocks[0], node);
    } else {
      for (; number >> level & 1; level++) node = op(blocks[level], node);
    }
    at(level) = node;
  }

  template <class Operator> NK_METHOD nk_item<N> fold(nk_item<N> prefix, i64 count, const Operator &op) {
    if constexpr (REGROUPS) return count ? op(prefix, blocks[0]) : prefix;
    for (; count; count -= 1ll << (63 - __clzll(count))) prefix = op(prefix, at(63 - __clzll(count)));
    return prefix;
  }
};
