// Moves between registers and memory, 16 bytes at a time where the addresses allow.

// An array stays in registers only while every index into it is a constant.
template <class T, int N> NK_INLINE void nk_clear(T (&values)[N]) {
  NK_UNROLL
  for (int k = 0; k < N; k++) values[k] = T{};
}
template <class T, int N, class Value> NK_INLINE void nk_set(T (&values)[N], i64 index, Value value) {
  NK_UNROLL
  for (int k = 0; k < N; k++) values[k] = k == (int)index ? (T)value : values[k];
}
template <class T, int N> NK_INLINE T nk_pick(const T (&values)[N], int index) {
  T picked = values[0];
  NK_UNROLL
  for (int k = 1; k < N; k++) picked = k == index ? values[k] : picked;
  return picked;
}

template <int BYTES> struct nk_access { typedef uint4 type; };
template <> struct nk_access<8> { typedef uint2 type; };
template <> struct nk_access<4> { typedef u32 type; };
template <> struct nk_access<2> { typedef u16 type; };
template <> struct nk_access<1> { typedef u8 type; };

template <int V, class T> NK_INLINE bool nk_is_aligned(const T *place, i64 pitch) {
  constexpr int BYTES = V * sizeof(T) < 16 ? V * sizeof(T) : 16;
  return V == 1 || (((u64)place | (u64)pitch * sizeof(T)) & (BYTES - 1)) == 0;
}

template <int V, class T> NK_INLINE void nk_load_aligned(T *values, const T *place) {
  typedef typename nk_access<V * sizeof(T)>::type Access;
  constexpr int EACH = sizeof(Access) / sizeof(T);
  NK_UNROLL
  for (int k = 0; k < V; k += EACH) {
    Access loaded = *(const Access *)(place + k);
    memcpy(values + k, &loaded, sizeof loaded);
  }
}

template <int V, class T> NK_INLINE void nk_store_aligned(T *place, const T *values) {
  typedef typename nk_access<V * sizeof(T)>::type Access;
  constexpr int EACH = sizeof(Access) / sizeof(T);
  NK_UNROLL
  for (int k = 0; k < V; k += EACH) {
    Access stored;
    memcpy(&stored, values + k, sizeof stored);
    // An assignment may be merged with the stores of the unaligned path, and then split. The
    // intrinsic is not, but it reaches only global memory.
    if constexpr (EACH == 1) place[k] = values[k];
    else if (__isGlobal(place)) __stwb((Access *)(place + k), stored);
    else *(Access *)(place + k) = stored;
  }
}

// ROWS runs of V from `place` on, each with the BEFORE and AFTER elements beside it.
template <int ROWS, int BEFORE, int V, int AFTER, class T>
NK_INLINE void nk_load_window(T *window, const T *place, i64 pitch) {
  constexpr int WIDTH = BEFORE + V + AFTER;
  if (nk_is_aligned<V>(place, ROWS > 1 ? pitch : 0)) {
    NK_UNROLL
    for (int row = 0; row < ROWS; row++)
      nk_load_aligned<V>(window + row * WIDTH + BEFORE, place + row * pitch);
  } else {
    NK_UNROLL
    for (int k = 0; k < ROWS * V; k++)
      window[k / V * WIDTH + BEFORE + k % V] = place[k / V * pitch + k % V];
  }
  NK_UNROLL
  for (int k = 0; k < ROWS * WIDTH; k++) {
    int column = k % WIDTH - BEFORE;
    if (column < 0 || column >= V) window[k] = place[k / WIDTH * pitch + column];
  }
}

template <int ROWS, int V, class T>
NK_INLINE void nk_store_window(T *place, i64 pitch, const T *values) {
  if (nk_is_aligned<V>(place, ROWS > 1 ? pitch : 0)) {
    NK_UNROLL
    for (int row = 0; row < ROWS; row++) nk_store_aligned<V>(place + row * pitch, values + row * V);
  } else {
    NK_UNROLL
    for (int k = 0; k < ROWS * V; k++) place[k / V * pitch + k % V] = values[k];
  }
}

// Writes the tile's elements, save the last `unknown` of a full one.
template <class Team, int U, int V, class T>
NK_INLINE void nk_store_tile(const nk_tile<Team, U, V> &tile, T *data, const T *values, int unknown) {
  int left = (tile.is_full() ? tile.length - unknown : tile.length) - tile.offset(0);
  T *place = data + nk_first(tile);
  if (U * V > 1 && left >= (U - 1) * tile.pitch() + V && nk_is_aligned<V>(place, 0)) {
    NK_UNROLL
    for (int u = 0; u < U; u++) nk_store_aligned<V>(place + u * tile.pitch(), values + u * V);
  } else {
    NK_UNROLL
    for (int k = 0; k < U * V; k++) {
      int at = k / V * tile.pitch() + k % V;
      if (at < left) place[at] = values[k];
    }
  }
}
