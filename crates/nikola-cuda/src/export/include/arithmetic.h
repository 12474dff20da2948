// The host's arithmetic, beyond the scalar header's.

// A volatile result cannot be contracted into the next operation.
#define NK_HOST_ROUNDED(F)                                                     \
  NK_INLINE F nk_rounded_##F(F a) { volatile F kept = a; return kept; }        \
  NK_INLINE F nk_add_##F(F a, F b) { return nk_rounded_##F(a + b); }           \
  NK_INLINE F nk_sub_##F(F a, F b) { return nk_rounded_##F(a - b); }           \
  NK_INLINE F nk_mul_##F(F a, F b) { return nk_rounded_##F(a * b); }           \
  NK_INLINE F nk_div_##F(F a, F b) { return nk_rounded_##F(a / b); }
NK_HOST_ROUNDED(f32)
NK_HOST_ROUNDED(f64)

// A value is the low bytes of its word.
template <class T> NK_INLINE T nk_of_bits(u64 bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}
template <class T> NK_INLINE u64 nk_to_bits(T value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

// Sizes saturate, so that one too large to count is also too large to allocate.
NK_INLINE i64 nk_saturated(__int128 size) {
  return size > INT64_MAX ? INT64_MAX : size < INT64_MIN ? INT64_MIN : (i64)size;
}
NK_INLINE i64 nk_plus(i64 a, i64 b) { return nk_saturated((__int128)a + b); }
NK_INLINE i64 nk_minus(i64 a, i64 b) { return nk_saturated((__int128)a - b); }
NK_INLINE i64 nk_times(i64 a, i64 b) { return nk_saturated((__int128)a * b); }
NK_INLINE i64 nk_doubled(i64 size, i64 times) { return nk_times(size, 1ll << times); }
NK_INLINE i64 nk_halved(i64 size, i64 times) { return size >> times; }
