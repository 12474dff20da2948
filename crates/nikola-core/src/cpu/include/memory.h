// Moves between vectors and memory. No address needs alignment, and none past the end is touched.

// The first `bytes` at `place`, and then zeros.
NK_INLINE vu8 nk_load_bytes(const void *place, i64 bytes, NK_UNUSED i64 size) {
  if (__builtin_constant_p(bytes) && bytes <= 16) {
    u64 words[2] = {0, 0};
    __builtin_memcpy(words, place, (size_t)bytes);
    return (vu8)(vu64){words[0], words[1]};
  }
#ifdef NK_LOAD_WORDS
  if (size >= 4) return (vu8)NK_LOAD_WORDS(place, (vi32)((vi32){0, 4, 8, 12, 16, 20, 24, 28} < (i32)bytes));
#endif
  vu8 lanes = {0};
  __builtin_memcpy(&lanes, place, (size_t)bytes & (NK_WIDTH - 1));
  return lanes;
}

// Writing around the cache saves reading each line first. It pays once an array outgrows the cache.
#define NK_STREAM_BYTES (16 << 20)

NK_INLINE u8 nk_should_stream(i64 count, i64 size) { return count >= NK_STREAM_BYTES / size; }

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
  return should && (uintptr_t)place % 16 == 0;
}

// Makes what was streamed visible to other threads.
NK_INLINE void nk_end_stream(NK_UNUSED u8 should) {
#ifdef NK_STREAM_FENCE
  if (should) NK_STREAM_FENCE();
#endif
}

// The `some` forms move the elements from `first` on that are below `count`.
#define NK_MOVES(T)                                                                         \
  NK_INLINE v##T nk_load_v##T(const T *place) {                                             \
    v##T lanes;                                                                             \
    __builtin_memcpy(&lanes, place, NK_WIDTH);                                              \
    return lanes;                                                                           \
  }                                                                                         \
  NK_INLINE void nk_store_v##T(T *place, v##T lanes) {                                      \
    __builtin_memcpy(place, &lanes, NK_WIDTH);                                              \
  }                                                                                         \
  NK_INLINE void nk_stream_v##T(T *place, v##T lanes) { nk_stream_bytes(place, (vu8)lanes); } \
  NK_INLINE v##T nk_load_some_v##T(const T *place, i64 first, i64 count) {                  \
    if (count - first >= NK_LANES(T)) return nk_load_v##T(place + first);                   \
    if (count <= first) return (v##T){0};                                                   \
    return (v##T)nk_load_bytes(place + first, (count - first) * (i64)sizeof(T), sizeof(T)); \
  }                                                                                         \
  NK_INLINE void nk_store_some_v##T(T *place, i64 first, i64 count, v##T lanes) {           \
    if (count - first >= NK_LANES(T))                                                       \
      nk_store_v##T(place + first, lanes);                                                  \
    else if (count > first)                                                                 \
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
