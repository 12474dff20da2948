// Moves between vectors and memory. No address needs alignment, and none past the end is touched.

// The first `bytes` at `place`, and then zeros.
NK_INLINE vu8 nk_load_bytes(const void *place, i64 bytes) {
  if (__builtin_constant_p(bytes) && bytes <= 16) {
    u64 words[2] = {0, 0};
    __builtin_memcpy(words, place, (size_t)bytes);
    return (vu8)(vu64){words[0], words[1]};
  }
  vu8 lanes = {0};
  __builtin_memcpy(&lanes, place, (size_t)bytes & (NK_WIDTH - 1));
  return lanes;
}

// Writing around the cache saves reading each line first. It pays once an array outgrows the cache.
#define NK_STREAM_BYTES (16 << 20)

// A temporary array is read again soon, so it must be larger than a result.
NK_INLINE u8 nk_should_stream(i64 count, i64 size, u8 is_result) {
  return count >= (is_result ? 1 : 2) * NK_STREAM_BYTES / size;
}

// The ends of a row are stored plainly, and a line that is written both ways is slow.
NK_INLINE u8 nk_is_long_row(i64 length, i64 size) { return length >= 2048 / size; }

// How many elements of `size` bytes `place` is past a multiple of `unit` of them.
NK_INLINE i64 nk_misalignment(const void *place, i64 size, i64 unit) {
  return (i64)((uintptr_t)place / (u64)size % (u64)unit);
}

NK_INLINE void nk_stream_bytes(void *place, vu8 lanes) {
#ifdef NK_STREAM_CHUNK
  // In pieces of 16 bytes, which is as much alignment as allocators give.
  union {
    vu8 whole;
    nk_chunk chunks[NK_WIDTH / 16];
  } split = {lanes};
  NK_STREAM_CHUNK((nk_chunk *)place, split.chunks[0]);
#if NK_WIDTH >= 32
  NK_STREAM_CHUNK((nk_chunk *)place + 1, split.chunks[1]);
#endif
#if NK_WIDTH >= 64
  NK_STREAM_CHUNK((nk_chunk *)place + 2, split.chunks[2]);
  NK_STREAM_CHUNK((nk_chunk *)place + 3, split.chunks[3]);
#endif
#else
  __builtin_memcpy(place, &lanes, NK_WIDTH);
#endif
}

NK_INLINE u8 nk_can_stream(u8 should, const void *place) {
  return nk_unlikely(should) && (uintptr_t)place % 16 == 0;
}

// Makes what was streamed visible to other threads.
NK_INLINE void nk_end_stream(NK_UNUSED u8 should) {
#ifdef NK_STREAM_FENCE
  if (should) NK_STREAM_FENCE();
#endif
}

// Moves under a mask, for elements of `size` bytes. They need no branch on the count.
#if defined(NK_LOAD_BYTES)
#define NK_HAS_MASKED_MOVES(T) 1
NK_INLINE u64 nk_bytes_below(i64 count, i64 size) {
  const i64 bytes = count < 0 ? 0 : count * size;
  return (((u64)1 << (bytes & 63)) - 1) | -(u64)(bytes >= 64);
}
NK_INLINE vi32 nk_load_masked(const void *place, i64 first, i64 count, i64 size) {
  const void *start = (const char *)place + first * size;
  return (vi32)NK_LOAD_BYTES(start, nk_bytes_below(count - first, size));
}
NK_INLINE void nk_store_masked(void *place, i64 first, i64 count, i64 size, vi32 words) {
  void *start = (char *)place + first * size;
  NK_STORE_BYTES(start, nk_bytes_below(count - first, size), (nk_chars)words);
}
#elif defined(NK_LOAD_WORDS)
#define NK_HAS_MASKED_MOVES(T) (sizeof(T) >= 4)
NK_INLINE vi32 nk_words_below(i64 count, i64 size) {
  return (vi32){0, 4, 8, 12, 16, 20, 24, 28} < (i32)(count * size);
}
NK_INLINE vi32 nk_load_masked(const void *place, i64 first, i64 count, i64 size) {
  return NK_LOAD_WORDS((const char *)place + first * size, nk_words_below(count - first, size));
}
NK_INLINE void nk_store_masked(void *place, i64 first, i64 count, i64 size, vi32 words) {
  NK_STORE_WORDS((char *)place + first * size, nk_words_below(count - first, size), words);
}
#else
#define NK_HAS_MASKED_MOVES(T) 0
#define nk_load_masked(...) (vi32){0}
#define nk_store_masked(...) (void)0
#endif

// The `some` forms move the elements from `first` on that are below `count`.
#define NK_MOVES(T)                                                                            \
  NK_INLINE v##T nk_load_v##T(const T *place) { return *(const loose_v##T *)place; }           \
  NK_INLINE void nk_store_v##T(T *place, v##T lanes) { *(loose_v##T *)place = lanes; }         \
  NK_INLINE void nk_stream_v##T(T *place, v##T lanes) { nk_stream_bytes(place, (vu8)lanes); }  \
  NK_INLINE v##T nk_load_some_v##T(const T *place, i64 first, i64 count) {                     \
    if (NK_HAS_MASKED_MOVES(T)) return (v##T)nk_load_masked(place, first, count, sizeof(T));         \
    if (count - first >= NK_LANES(T)) return nk_load_v##T(place + first);                      \
    if (count <= first) return (v##T){0};                                                      \
    return (v##T)nk_load_bytes(place + first, (count - first) * (i64)sizeof(T));               \
  }                                                                                            \
  NK_INLINE void nk_store_some_v##T(T *place, i64 first, i64 count, v##T lanes) {              \
    if (count - first >= NK_LANES(T))                                                          \
      nk_store_v##T(place + first, lanes);                                                     \
    else if (NK_HAS_MASKED_MOVES(T))                                                                \
      nk_store_masked(place, first, count, sizeof(T), (vi32)lanes);                             \
    else if (count > first)                                                                    \
      __builtin_memcpy(place + first, &lanes, ((count - first) * sizeof(T)) & (NK_WIDTH - 1)); \
  }

NK_MOVES(i8)
NK_MOVES(i16)
NK_MOVES(i32)
NK_MOVES(i64)
NK_MOVES(u8)
NK_MOVES(u16)
NK_MOVES(u32)
NK_MOVES(u64)
NK_MOVES(f32)
NK_MOVES(f64)

#ifdef NK_GATHER_WORDS
#define NK_CAN_GATHER 1
#else
#define NK_CAN_GATHER 0
#define NK_GATHER_WORDS(base, at) (vi32){0}
#endif

// For vectors of 16 lanes, with no negative index. Taking lanes out is what costs, so they come in
// pairs.
#define NK_LOAD_PAIR(base, pair) base[pair & UINT32_MAX], base[pair >> 32]
#define NK_GATHER(T)                                                            \
  NK_INLINE v##T nk_gather_v##T(const nk_worker *w, const T *base, vi32 at) {   \
    if (NK_CAN_GATHER && w->gathers_fast) return (v##T)NK_GATHER_WORDS(base, at); \
    const vu64 pairs = (vu64)at;                                                \
    return (v##T){NK_LOAD_PAIR(base, pairs[0]), NK_LOAD_PAIR(base, pairs[1]),   \
                  NK_LOAD_PAIR(base, pairs[2]), NK_LOAD_PAIR(base, pairs[3]),   \
                  NK_LOAD_PAIR(base, pairs[4]), NK_LOAD_PAIR(base, pairs[5]),   \
                  NK_LOAD_PAIR(base, pairs[6]), NK_LOAD_PAIR(base, pairs[7])};  \
  }

#if NK_WIDTH == 64
NK_GATHER(i32)
NK_GATHER(u32)
NK_GATHER(f32)
#endif

// Asks for the `bytes` that lie `ahead` bytes past `place`, which need not be in the array.
NK_INLINE void nk_prefetch(const void *place, i64 ahead, i64 bytes) {
  for (i64 line = 0; line < bytes; line += 64)
    __builtin_prefetch((const void *)((uintptr_t)place + (u64)ahead + (u64)line));
}

// How far ahead to ask for one of `rows` rows that are read together, and lie `pitch` bytes apart.
// Short ones end too soon for the hardware to run ahead, so there it is the next such rows.
NK_INLINE i64 nk_tile_ahead(i64 pitch, i64 rows) { return (u64)pitch <= 1024 ? pitch * rows : 256; }
