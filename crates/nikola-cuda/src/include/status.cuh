// What the kernels of one call share: the first failure, and the scalars that stay on the device.
// A trap would leave the device unusable until the process ends, so a failure is only a flag.

// The words are the flag, the failure's details, and from NK_FIRST_CELL on, a cell for each scalar.
// The flag holds the number of the launch that failed, and below that, one more than the check's.
struct nk_status {
  u64 *words;
  u64 launch;
};
#define NK_CHECK_BITS 24

template <class T> NK_INLINE T nk_of_bits(u64 bits) { return (T)bits; }
template <> NK_METHOD f32 nk_of_bits<f32>(u64 bits) { return __uint_as_float((u32)bits); }
template <> NK_METHOD f64 nk_of_bits<f64>(u64 bits) { return __longlong_as_double((i64)bits); }
template <class T> NK_INLINE u64 nk_to_bits(T value) { return (u64)value; }
template <> NK_METHOD u64 nk_to_bits<f32>(f32 value) { return __float_as_uint(value); }
template <> NK_METHOD u64 nk_to_bits<f64>(f64 value) { return (u64)__double_as_longlong(value); }

template <class T> NK_INLINE T nk_cell(nk_status w, i64 cell) {
  return nk_of_bits<T>(w.words[NK_FIRST_CELL + cell]);
}
template <class T> NK_INLINE void nk_set_cell(nk_status w, i64 cell, T value) {
  w.words[NK_FIRST_CELL + cell] = nk_to_bits<T>(value);
}

template <class... Details> NK_INLINE bool nk_fail(nk_status w, i64 check, Details... details) {
  if (atomicCAS(w.words, 0ull, w.launch << NK_CHECK_BITS | (u64)(check + 1)) == 0) {
    u64 *place = w.words;
    ((*++place = (u64)details), ...);
  }
  return true;
}

// All threads of a launch get the same answer, so they may leave without meeting at a barrier.
NK_INLINE bool nk_failed_earlier(nk_status w) {
  return w.launch > 1 && (*w.words >> NK_CHECK_BITS) - 1 < w.launch - 1;
}
NK_INLINE bool nk_has_failed(nk_status w) { return *(volatile u64 *)w.words != 0; }

// A thread that has failed does no more work, but still meets the others where they wait for it.
template <class Work, class... Arguments>
NK_INLINE void nk_attempt(u8 &failed, Work &work, Arguments &&...arguments) {
  if (!failed) failed = (u8)work(arguments...);
}

// The elements of a shape, or -1 if it is not valid.
template <class... Extents> NK_INLINE i64 nk_count(Extents... extents) {
  if (((extents < 0) || ...)) return -1;
  if constexpr (sizeof...(extents) == 1) {
    if ((((i64)extents >= (1ll << 62) - 256) || ...)) return -1;
  } else {
    if (!((... * (f64)nk_max_i64(extents, 1)) < 4611686018427387904.0)) return -1;
  }
  return (... * (i64)extents);
}

// The bits that a number below `limit` needs.
NK_INLINE i64 nk_bits_below(i64 limit) { return limit > 1 ? 64 - __clzll(limit - 1) : 0; }
