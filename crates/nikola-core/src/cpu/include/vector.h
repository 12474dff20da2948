// The operations of `scalar.h` on vectors, lane by lane. They are total, so any lane may hold junk.

#ifdef NK_BLEND_i8
#define NK_SELECT(M, mask, yes, no) NK_BLEND_##M(mask, yes, no)
#else
#define NK_SELECT(M, mask, yes, no) ((mask & (v##M)yes) | (~mask & (v##M)no))
#endif

// `code` is that of x86's `cmpps`.
#ifdef NK_COMPARE_f32
#define NK_COMPARE_INTS(T, symbol, code) NK_HIDDEN(a symbol b)
#define NK_COMPARE_FLOATS(F, symbol, code) NK_COMPARE_##F(a, b, code)
#else
#define NK_COMPARE_INTS(T, symbol, code) (a symbol b)
#define NK_COMPARE_FLOATS NK_COMPARE_INTS
#endif

// M is the type of T's masks.
#define NK_ANY_VECTOR(T, M, COMPARE)                                            \
  NK_INLINE v##T nk_splat_v##T(T a) { return a - (v##T){0}; }                   \
  NK_INLINE v##M nk_lt_v##T(v##T a, v##T b) { return (v##M)COMPARE(T, <, 1); }  \
  NK_INLINE v##M nk_le_v##T(v##T a, v##T b) { return (v##M)COMPARE(T, <=, 2); } \
  NK_INLINE v##M nk_eq_v##T(v##T a, v##T b) { return (v##M)COMPARE(T, ==, 0); } \
  NK_INLINE v##M nk_ne_v##T(v##T a, v##T b) { return (v##M)COMPARE(T, !=, 4); } \
  NK_INLINE v##T nk_select_v##T(v##M mask, v##T yes, v##T no) {                 \
    return (v##T)NK_SELECT(M, mask, yes, no);                                   \
  }

// gcc does not find the one instruction for these.
#ifdef NK_WIDEST_EXTREME
#define NK_EXTREME(T, M, symbol, name)                         \
  (sizeof(T) <= NK_WIDEST_EXTREME ? NK_INSTRUCTION(name, a, b) \
                                  : (v##T)NK_SELECT(M, (v##M)(a symbol b), a, b))
#else
#define NK_EXTREME(T, M, symbol, name) (v##T) NK_SELECT(M, (v##M)(a symbol b), a, b)
#endif

// LANE is how x86's instructions name T. The `by` forms have one divisor for all lanes. A power of two
// is then a shift, after a bias that makes it round toward zero.
#define NK_INT_VECTOR(T, U, M, IS_SIGNED, LANE)                                                 \
  NK_ANY_VECTOR(T, M, NK_COMPARE_INTS)                                                          \
  NK_INLINE v##T nk_add_v##T(v##T a, v##T b) { return (v##T)((v##U)a + (v##U)b); }              \
  NK_INLINE v##T nk_sub_v##T(v##T a, v##T b) { return (v##T)((v##U)a - (v##U)b); }              \
  NK_INLINE v##T nk_mul_v##T(v##T a, v##T b) { return (v##T)((v##U)a * (v##U)b); }              \
  NK_INLINE v##T nk_neg_v##T(v##T a) { return (v##T)(-(v##U)a); }                               \
  NK_INLINE v##T nk_not_v##T(v##T a) { return ~a; }                                             \
  NK_INLINE v##T nk_xor_v##T(v##T a, v##T b) { return a ^ b; }                                  \
  NK_INLINE v##T nk_min_v##T(v##T a, v##T b) { return NK_EXTREME(T, M, <, "vpmin" LANE); }      \
  NK_INLINE v##T nk_max_v##T(v##T a, v##T b) { return NK_EXTREME(T, M, >, "vpmax" LANE); }      \
  NK_INLINE v##T nk_abs_v##T(v##T a) { return IS_SIGNED ? nk_max_v##T(a, nk_neg_v##T(a)) : a; } \
  NK_INLINE v##T nk_shl_v##T(v##T a, v##T b) {                                                  \
    return (v##T)((v##U)a << ((v##U)b & (U)(8 * sizeof(T) - 1)));                               \
  }                                                                                             \
  NK_INLINE v##T nk_shr_v##T(v##T a, v##T b) { return a >> (b & (T)(8 * sizeof(T) - 1)); }      \
  NK_INLINE v##M nk_traps_v##T(v##T b) {                                                        \
    return IS_SIGNED ? (v##M)((b == 0) | (b == (T)-1)) : (v##M)(b == 0);                        \
  }                                                                                             \
  NK_INLINE v##T nk_divisor_v##T(v##T b) {                                                      \
    return (b & ~(v##T)nk_traps_v##T(b)) | ((v##T)nk_traps_v##T(b) & 1);                        \
  }                                                                                             \
  NK_INLINE v##T nk_div_v##T(v##T a, v##T b) {                                                  \
    v##T flip = (v##T)nk_traps_v##T(b);                                                         \
    return nk_sub_v##T((a / nk_divisor_v##T(b)) ^ flip, flip);                                  \
  }                                                                                             \
  NK_INLINE v##T nk_rem_v##T(v##T a, v##T b) { return a % nk_divisor_v##T(b); }                 \
  NK_INLINE v##T nk_bias_v##T(v##T a, T b) {                                                    \
    return IS_SIGNED ? (a >> (8 * (int)sizeof(T) - 1)) & (T)(b - 1) : (v##T){0};                \
  }                                                                                             \
  NK_INLINE v##T nk_div_by_v##T(v##T a, T b) {                                                  \
    if (b < 1 || (b & (b - 1))) return nk_div_v##T(a, nk_splat_v##T(b));                        \
    return (a + nk_bias_v##T(a, b)) >> __builtin_ctzll((u64)b);                                 \
  }                                                                                             \
  NK_INLINE v##T nk_rem_by_v##T(v##T a, T b) {                                                  \
    if (b < 1 || (b & (b - 1))) return nk_rem_v##T(a, nk_splat_v##T(b));                        \
    return ((a + nk_bias_v##T(a, b)) & (T)(b - 1)) - nk_bias_v##T(a, b);                        \
  }                                                                                             \
  NK_INLINE v##T nk_count_ones_v##T(v##T a) {                                                   \
    v##U x = (v##U)a;                                                                           \
    x -= (x >> 1) & (U)0x5555555555555555;                                                      \
    x = (x & (U)0x3333333333333333) + ((x >> 2) & (U)0x3333333333333333);                       \
    x = (x + (x >> 4)) & (U)0x0f0f0f0f0f0f0f0f;                                                 \
    for (int step = 8; step < 8 * (int)sizeof(T); step *= 2) x += x >> step;                    \
    return (v##T)(x & 127);                                                                     \
  }                                                                                             \
  NK_INLINE v##T nk_leading_zeros_v##T(v##T a) {                                                \
    v##U x = (v##U)a;                                                                           \
    for (int step = 1; step < 8 * (int)sizeof(T); step *= 2) x |= x >> step;                    \
    return nk_count_ones_v##T((v##T)~x);                                                        \
  }

NK_INT_VECTOR(i8, u8, i8, 1, "sb")
NK_INT_VECTOR(i16, u16, i16, 1, "sw")
NK_INT_VECTOR(i32, u32, i32, 1, "sd")
NK_INT_VECTOR(i64, u64, i64, 1, "sq")
NK_INT_VECTOR(u8, u8, i8, 0, "ub")
NK_INT_VECTOR(u16, u16, i16, 0, "uw")
NK_INT_VECTOR(u32, u32, i32, 0, "ud")
NK_INT_VECTOR(u64, u64, i64, 0, "uq")

NK_INLINE vi64 nk_within_vi64(vi64 index, vi64 extent) {
  return (vi64)((index >= 0) & (index < extent));
}

// The high half of each 64-bit product.
NK_INLINE vu32 nk_high_product(vu32 a, vu32 b) {
  const u64 low = UINT32_MAX;
#ifdef NK_MUL_EVEN
  vu64 even = (vu64)NK_MUL_EVEN((vi32)a, (vi32)b);
  vu64 odd = (vu64)NK_MUL_EVEN((vi32)((vu64)a >> 32), (vi32)((vu64)b >> 32));
#else
  vu64 even = ((vu64)a & low) * ((vu64)b & low), odd = ((vu64)a >> 32) * ((vu64)b >> 32);
#endif
  return (vu32)(even >> 32 | (odd & ~low));
}

NK_INLINE u8 nk_any(vi8 mask) {
#ifdef NK_BYTE_BITS
  return NK_BYTE_BITS(mask) != 0;
#else
  u64 bits = 0;
  for (int k = 0; k < NK_LANES(u64); k++) bits |= ((vu64)mask)[k];
  return bits != 0;
#endif
}

// The lanes that `picks` numbers, of `low` and then `high`.
NK_INLINE vi32 nk_permute_vi32(vi32 low, vi32 high, vi32 picks) {
#if defined(NK_PERMUTE_PAIR)
  return NK_PERMUTE_PAIR(low, high, picks);
#elif defined(NK_PERMUTE_WORDS)
  return nk_select_vi32(picks > 7, NK_PERMUTE_WORDS(high, picks), NK_PERMUTE_WORDS(low, picks));
#else
  NK_EACH_LANE(i32, (picks[k] & NK_LANES(i32) ? high : low)[picks[k] & (NK_LANES(i32) - 1)]);
#endif
}

NK_INLINE vi64 nk_permute_vi64(vi64 low, vi64 high, vi64 picks) {
  vu64 words = (vu64)picks << 1 | (vu64)picks << 33 | (u64)1 << 32;
  return (vi64)nk_permute_vi32((vi32)low, (vi32)high, (vi32)words);
}

#ifdef NK_SQRT_f32
#define NK_SQRT(F, scalar) return NK_SQRT_##F(a)
#else
#define NK_SQRT(F, scalar) NK_EACH_LANE(F, scalar(a[k]))
#endif

#ifdef NK_FMA_f32
#define NK_FMA(F, scalar) return NK_FMA_##F(a, b, c)
#else
#define NK_FMA(F, scalar) NK_EACH_LANE(F, scalar(a[k], b[k], c[k]))
#endif

// The modes are those of x86's `roundps`.
#ifdef NK_ROUND_f32
#define NK_ROUND(F, scalar, mode) return NK_ROUND_##F(a, mode)
#else
#define NK_ROUND(F, scalar, mode) NK_EACH_LANE(F, scalar(a[k]))
#endif

#ifdef NK_LESSER_f32
#define NK_LESSER(F, M) NK_LESSER_##F(a, b)
#define NK_GREATER(F, M) NK_GREATER_##F(a, b)
#else
#define NK_LESSER(F, M) (v##F) NK_SELECT(M, (v##M)(a < b), a, b)
#define NK_GREATER(F, M) (v##F) NK_SELECT(M, (v##M)(b < a), a, b)
#endif

// `lesser` is `a < b ? a : b`. `min` mends that where `b` is NaN, and where both are zeros.
#define NK_FLOAT_VECTOR(F, M, MAGNITUDE)                                                     \
  NK_ANY_VECTOR(F, M, NK_COMPARE_FLOATS)                                                     \
  NK_INLINE v##F nk_neg_v##F(v##F a) { return -a; }                                          \
  NK_INLINE v##F nk_abs_v##F(v##F a) { return (v##F)((v##M)a & MAGNITUDE); }                 \
  NK_INLINE v##F nk_sqrt_v##F(v##F a) { NK_SQRT(F, nk_sqrt_##F); }                           \
  NK_INLINE v##F nk_round_ties_even_v##F(v##F a) { NK_ROUND(F, nk_round_ties_even_##F, 8); } \
  NK_INLINE v##F nk_floor_v##F(v##F a) { NK_ROUND(F, nk_floor_##F, 9); }                     \
  NK_INLINE v##F nk_ceil_v##F(v##F a) { NK_ROUND(F, nk_ceil_##F, 10); }                      \
  NK_INLINE v##F nk_trunc_v##F(v##F a) { NK_ROUND(F, nk_trunc_##F, 11); }                    \
  NK_INLINE v##F nk_rem_v##F(v##F a, v##F b) { NK_EACH_LANE(F, nk_rem_##F(a[k], b[k])); }    \
  NK_INLINE v##F nk_mul_add_v##F(v##F a, v##F b, v##F c) { NK_FMA(F, nk_mul_add_##F); }      \
  NK_INLINE v##F nk_canonical_nan_v##F(v##F a) {                                             \
    return nk_select_v##F(nk_ne_v##F(a, a), nk_splat_v##F((F)__builtin_nan("")), a);         \
  }                                                                                          \
  NK_INLINE v##F nk_lesser_v##F(v##F a, v##F b) { return NK_LESSER(F, M); }                  \
  NK_INLINE v##F nk_greater_v##F(v##F a, v##F b) { return NK_GREATER(F, M); }                \
  NK_INLINE v##F nk_min_v##F(v##F a, v##F b) {                                               \
    v##F least = nk_select_v##F(nk_ne_v##F(b, b), a, nk_lesser_v##F(a, b));                  \
    return (v##F)((v##M)least | (nk_eq_v##F(a, b) & (v##M)a));                               \
  }                                                                                          \
  NK_INLINE v##F nk_max_v##F(v##F a, v##F b) {                                               \
    v##F greatest = nk_select_v##F(nk_ne_v##F(b, b), a, nk_greater_v##F(a, b));              \
    return (v##F)((v##M)greatest & ~(nk_eq_v##F(a, b) & ~(v##M)a));                          \
  }

NK_FLOAT_VECTOR(f32, i32, INT32_MAX)
NK_FLOAT_VECTOR(f64, i64, INT64_MAX)

// Conversions as C's, of values that are in range: in place, from one half, and into two halves.
#define NK_CONVERT(From, To) \
  NK_INLINE v##To nk_convert_v##From##_v##To(v##From a) { return __builtin_convertvector(a, v##To); }
#define NK_HALVES(T)      \
  union {                 \
    v##T whole;           \
    NK_HALF(T) halves[2]; \
  }
#ifdef NK_JOIN_INSTRUCTION
#define NK_WIDEN_HALF(name, half, To) (v##To) NK_WIDENED(name, half)
#define NK_JOIN_HALVES(low, high, To) (v##To) NK_JOINED(low, high)
#else
#define NK_WIDEN_HALF(name, half, To) __builtin_convertvector(half, v##To)
#define NK_JOIN_HALVES(low, high, To) (NK_HALVES(To)){.halves = {low, high}}.whole
#endif
#define NK_WIDEN(From, To, INSTRUCTION)                           \
  NK_INLINE v##To nk_widen_v##From##_v##To(v##From a, int half) { \
    NK_HALVES(From) split = {a};                                  \
    return NK_WIDEN_HALF(INSTRUCTION, split.halves[half], To);    \
  }
#define NK_NARROW(From, To)                                                \
  NK_INLINE v##To nk_narrow_v##From##_v##To(v##From low, v##From high) {   \
    NK_HALF(To) first = __builtin_convertvector(low, __typeof__(first));   \
    NK_HALF(To) second = __builtin_convertvector(high, __typeof__(first)); \
    return NK_JOIN_HALVES(first, second, To);                              \
  }

NK_CONVERT(i32, f32)
NK_CONVERT(u32, f32)
NK_CONVERT(f32, i32)
NK_WIDEN(i8, i16, "vpmovsxbw")
NK_WIDEN(i16, i32, "vpmovsxwd")
NK_WIDEN(i32, i64, "vpmovsxdq")
NK_WIDEN(u8, u16, "vpmovzxbw")
NK_WIDEN(u16, u32, "vpmovzxwd")
NK_WIDEN(u32, u64, "vpmovzxdq")
NK_WIDEN(i32, f64, "vcvtdq2pd")
NK_WIDEN(f32, f64, "vcvtps2pd")
NK_NARROW(f64, f32)
NK_NARROW(f64, i32)
