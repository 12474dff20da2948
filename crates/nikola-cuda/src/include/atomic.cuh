// Updates that any number of threads may make to one place.

template <class T> NK_INLINE void nk_atomic_min(T *place, T value) { atomicMin(place, value); }
template <class T> NK_INLINE void nk_atomic_max(T *place, T value) { atomicMax(place, value); }

#define NK_ATOMIC(name, function)                                                  \
  template <class T> NK_INLINE void nk_atomic_##name(T *place, T value) {          \
    if constexpr (sizeof(T) == 8) function((u64 *)place, (u64)value);              \
    else function((u32 *)place, (u32)value);                                       \
  }
NK_ATOMIC(add, atomicAdd)
NK_ATOMIC(and, atomicAnd)
NK_ATOMIC(or, atomicOr)
NK_ATOMIC(xor, atomicXor)
template <> NK_METHOD void nk_atomic_add<f32>(f32 *place, f32 value) { atomicAdd(place, value); }
template <> NK_METHOD void nk_atomic_add<f64>(f64 *place, f64 value) { atomicAdd(place, value); }

// Raises a place to `claim`, or for zero, clears it.
NK_INLINE void nk_claim(u64 *place, i64 claim) {
  if (claim) atomicMax(place, (u64)claim);
  else *place = 0;
}
