// Bins in the canonical order: each leaf of 4,096 keys is folded from left to right, and the leaves
// are combined by the tree, skipping those that have nothing for a bin. A cell is one column of a bin.

#define NK_LEAF_LEVEL 12
#define NK_LEAF (1 << NK_LEAF_LEVEL)

NK_INLINE void nk_give(i64 &place, i64 key) { place = key; }

// With few bins, a block threads a list through one leaf's rows for each bin, and folds up to
// NK_LEAF cells from `first` on. The table has an item and a mark for each cell and leaf.
template <int N, class Key, class Value, class Operator>
NK_INLINE void nk_fold_leaves(i64 leaf, i64 first, i64 rows, i64 width, i64 bins, u32 *table,
                              Key &key_of, Value &value_of, const Operator &op) {
  __shared__ u16 next[NK_LEAF], heads[NK_LEAF];
  i64 start = leaf << NK_LEAF_LEVEL, leaves = (rows + NK_LEAF - 1) >> NK_LEAF_LEVEL;
  int length = (int)nk_min_i64(rows - start, NK_LEAF), lane = threadIdx.x & 31;
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += NK_BLOCK) heads[bin] = NK_LEAF;
  for (int row = threadIdx.x; row < length; row += NK_BLOCK) {
    i64 key = 0;
    nk_attempt(op.failed, key_of, start + row, key);
    next[row] = (u16)key;
  }
  if (__syncthreads_or(op.failed)) return;
  for (int group = threadIdx.x < 32 ? (length - 1) & -32 : -1; group >= 0; group -= 32) {
    int row = group + lane;
    u32 key = row < length ? next[row] : NK_LEAF;
    u32 alike = __match_any_sync(~0u, key), later = alike >> lane >> 1;
    if (row < length) next[row] = later ? row + __ffs(later) : heads[key];
    __syncwarp(~0u);
    if (row < length && __ffs(alike) - 1 == lane) heads[key] = (u16)row;
    __syncwarp(~0u);
  }
  __syncthreads();
  for (i64 cell = first + threadIdx.x; cell < nk_min_i64(first + NK_LEAF, bins * width); cell += NK_BLOCK) {
    nk_item<N> total = {};
    u32 is_marked = 0;
    for (int row = heads[cell / width]; row != NK_LEAF && !op.failed; row = next[row]) {
      nk_item<N> value = {};
      nk_attempt(op.failed, value_of, start + row, cell % width, value);
      total = is_marked ? op(total, value) : value;
      is_marked = 1;
    }
    u32 *entry = table + (cell * leaves + leaf) * (N + 1);
    *(nk_item<N> *)entry = total;
    entry[N] = is_marked;
  }
}

// Combines one cell's entries of that table into its old value.
template <class Team, int N, class Operator>
NK_INLINE nk_item<N> nk_fold_cell(Team team, const u32 *entries, i64 leaves, nk_item<N> old,
                                  const Operator &op) {
  typedef nk_item<N + 1> Entry;
  auto strip = [](const Entry &entry) NK_INLINED {
    nk_item<N> item;
    memcpy(&item, &entry, sizeof item);
    return item;
  };
  auto mark = [](const nk_item<N> &item) NK_INLINED {
    Entry entry;
    memcpy(&entry, &item, sizeof item);
    entry.words[N] = 1;
    return entry;
  };
  auto skipping = [&](Entry left, Entry right) NK_INLINED {
    return !right.words[N] ? left : !left.words[N] ? right : mark(op(strip(left), strip(right)));
  };
  auto read = [&](i64 leaf) NK_INLINED { return ((const Entry *)entries)[leaf]; };
  return strip(nk_reduce_all<false>(team, leaves, read, mark(old), skipping));
}

// With many bins, the rows are sorted by key. A run is those with one key in one leaf. Its first
// row gets its fold, for each column, and the place where it ends.
template <int N, class Value, class Operator>
NK_INLINE void nk_fold_run(i64 first, i64 column, i64 rows, i64 width, const u64 *keys, const i64 *order,
                           u32 *folds, i64 *ends, Value &value_of, const Operator &op) {
  auto is_in_run = [&](i64 at) NK_INLINED {
    return keys[at] == keys[first] && (order[at] ^ order[first]) >> NK_LEAF_LEVEL == 0;
  };
  if (first > 0 && is_in_run(first - 1)) return;
  nk_item<N> total = {};
  i64 at = first;
  for (; at < rows && is_in_run(at) && !op.failed; at++) {
    nk_item<N> value = {};
    nk_attempt(op.failed, value_of, order[at], column, value);
    total = at > first ? op(total, value) : value;
  }
  ((nk_item<N> *)folds)[first * width + column] = total;
  if (column == 0) ends[first] = at;
}

// Combines the runs of the key that starts at `first` into the cell's old value. Two neighbours
// meet at the level of the highest bit in which their leaves differ.
template <int N, class Operator>
NK_INLINE nk_item<N> nk_fold_key(i64 first, i64 column, i64 rows, i64 width, const u64 *keys, const i64 *order,
                                 const u32 *folds, const i64 *ends, nk_item<N> total, const Operator &op) {
  nk_item<N> waiting[64 - NK_LEAF_LEVEL], node;
  i64 leaves = (rows + NK_LEAF - 1) >> NK_LEAF_LEVEL, levels = 0;
  for (i64 at = first;;) {
    node = ((const nk_item<N> *)folds)[at * width + column];
    i64 leaf = order[at] >> NK_LEAF_LEVEL;
    at = ends[at];
    bool is_last = at == rows || keys[at] != keys[first];
    int root = 63 - __clzll(leaf ^ leaves);
    int level = is_last ? root : 63 - __clzll(leaf ^ order[at] >> NK_LEAF_LEVEL);
    for (; levels & ((1ll << level) - 1); levels &= levels - 1) node = op(waiting[__ffsll(levels) - 1], node);
    if (level >= root) {
      total = op(total, node);
    } else {
      waiting[level] = node;
      levels |= 1ll << level;
    }
    if (is_last) return total;
  }
}
