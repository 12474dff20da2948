// An item is the fields of one element, as the words that a shuffle moves.

template <int N> struct nk_item {
  u32 words[N];
};

template <int N, int COUNT> struct nk_items {
  nk_item<N> each[COUNT];
  NK_METHOD nk_item<N> &operator[](i64 k) { return each[k]; }
};

template <class T, int N> NK_INLINE T nk_get(const nk_item<N> &item, i64 at) {
  if constexpr (sizeof(T) == 8) return nk_of_bits<T>((u64)item.words[at + 1] << 32 | item.words[at]);
  else return nk_of_bits<T>(item.words[at]);
}
template <class T, int N> NK_INLINE void nk_put(nk_item<N> &item, i64 at, T value) {
  item.words[at] = (u32)nk_to_bits<T>(value);
  if constexpr (sizeof(T) == 8) item.words[at + 1] = (u32)(nk_to_bits<T>(value) >> 32);
}

template <class Team, int N> NK_INLINE nk_item<N> nk_from(Team team, nk_item<N> item, int lane) {
  NK_UNROLL
  for (int k = 0; k < N; k++) item.words[k] = team.from(item.words[k], lane);
  return item;
}

// Where the warps of a block trade items. Meet before writing it, and again before reading it.
template <int N> NK_INLINE nk_item<N> *nk_exchange() {
  __shared__ nk_item<N> items[32];
  return items;
}

// What the thread of this rank holds.
template <class Team, int N> NK_INLINE nk_item<N> nk_share(Team team, nk_item<N> item, int rank) {
  if constexpr (Team::WARPS == 1) {
    return nk_from(team, item, rank);
  } else {
    nk_meet(team);
    if (team.rank() == rank) *nk_exchange<N>() = item;
    nk_meet(team);
    return *nk_exchange<N>();
  }
}

// The program's operator, as a function of two items.
template <class Code> struct nk_operator {
  Code &code;
  u8 &failed;

  template <class Item> NK_METHOD Item operator()(Item left, Item right) const {
    Item combined = left;
    failed |= (u8)code(left, right, combined);
    return combined;
  }
};
template <class Code> NK_INLINE nk_operator<Code> nk_as_operator(Code &code, u8 &failed) {
  return {code, failed};
}

// Blocks post items on a board that starts as zeros. Each word has its own mark in the same 64-bit
// store, so no fence is needed.
template <int N> NK_INLINE void nk_post(u64 *board, i64 index, nk_item<N> item) {
  NK_UNROLL
  for (int k = 0; k < N; k++) ((volatile u64 *)board)[index * N + k] = 1ull << 32 | item.words[k];
}
template <int N> NK_INLINE nk_item<N> nk_await(u64 *board, i64 index) {
  for (nk_item<N> item;;) {
    u64 marks = ~0ull;
    NK_UNROLL
    for (int k = 0; k < N; k++) {
      u64 word = ((volatile u64 *)board)[index * N + k];
      item.words[k] = (u32)word;
      marks &= word;
    }
    if (marks >> 32) return item;
  }
}
