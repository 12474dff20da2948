// Vectors of NK_WIDTH bytes. A mask is a vector of signed integers, each all ones or all zeros.

// A loose one may lie anywhere in an array.
#define NK_VECTOR_TYPE(T)                                \
  typedef T v##T __attribute__((vector_size(NK_WIDTH))); \
  typedef T loose_v##T __attribute__((vector_size(NK_WIDTH), aligned(1), may_alias));
NK_VECTOR_TYPE(i8)
NK_VECTOR_TYPE(i16)
NK_VECTOR_TYPE(i32)
NK_VECTOR_TYPE(i64)
NK_VECTOR_TYPE(u8)
NK_VECTOR_TYPE(u16)
NK_VECTOR_TYPE(u32)
NK_VECTOR_TYPE(u64)
NK_VECTOR_TYPE(f32)
NK_VECTOR_TYPE(f64)

#define NK_HALF(T) T __attribute__((vector_size(NK_WIDTH / 2)))
#define NK_LANES(T) (NK_WIDTH / (int)sizeof(T))
#define NK_EACH_LANE(T, value)                            \
  v##T lanes = {0};                                       \
  for (int k = 0; k < NK_LANES(T); k++) lanes[k] = value; \
  return lanes

#ifdef __clang__
#define NK_SHUFFLE(Mask, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define NK_SHUFFLE(Mask, a, b, ...) __builtin_shuffle(a, b, (Mask){__VA_ARGS__})
#endif
