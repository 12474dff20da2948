// The scalar operations, with the rules that C leaves undefined or defines otherwise.

#define NK_ANY_SCALAR(T)                                                    \
  NK_INLINE u8 nk_lt_##T(T a, T b) { return a < b; }                        \
  NK_INLINE u8 nk_le_##T(T a, T b) { return a <= b; }                       \
  NK_INLINE u8 nk_eq_##T(T a, T b) { return a == b; }                       \
  NK_INLINE u8 nk_ne_##T(T a, T b) { return a != b; }                       \
  NK_INLINE T nk_select_##T(u8 c, T yes, T no) { return c ? yes : no; }

// U is the unsigned twin, and W is wide enough that C does not promote it to a signed type.
// Division is total: the program has already failed, or masked the lane, where a divisor is zero.
#define NK_INT(T, U, W, IS_SIGNED)                                                         \
  NK_ANY_SCALAR(T)                                                                         \
  NK_INLINE T nk_add_##T(T a, T b) { return (T)((W)a + (W)b); }                            \
  NK_INLINE T nk_sub_##T(T a, T b) { return (T)((W)a - (W)b); }                            \
  NK_INLINE T nk_mul_##T(T a, T b) { return (T)((W)a * (W)b); }                            \
  NK_INLINE T nk_neg_##T(T a) { return nk_sub_##T(0, a); }                                 \
  NK_INLINE T nk_not_##T(T a) { return (T)~a; }                                            \
  NK_INLINE T nk_xor_##T(T a, T b) { return a ^ b; }                                       \
  NK_INLINE T nk_abs_##T(T a) { return nk_lt_##T(a, 0) ? nk_neg_##T(a) : a; }              \
  NK_INLINE T nk_min_##T(T a, T b) { return a < b ? a : b; }                               \
  NK_INLINE T nk_max_##T(T a, T b) { return a > b ? a : b; }                               \
  NK_INLINE T nk_shl_##T(T a, T b) { return (T)((W)a << (b & (8 * sizeof a - 1))); }       \
  NK_INLINE T nk_shr_##T(T a, T b) { return (T)(a >> (b & (8 * sizeof a - 1))); }          \
  NK_INLINE T nk_div_##T(T a, T b) {                                                       \
    return b == 0 || (IS_SIGNED && b == (T)-1) ? nk_neg_##T(a) : (T)(a / b);               \
  }                                                                                        \
  NK_INLINE T nk_rem_##T(T a, T b) {                                                       \
    return b == 0 || (IS_SIGNED && b == (T)-1) ? 0 : (T)(a % b);                           \
  }                                                                                        \
  NK_INLINE T nk_count_ones_##T(T a) { return (T)__builtin_popcountll((U)a); }             \
  NK_INLINE T nk_leading_zeros_##T(T a) {                                                  \
    return (T)((a ? __builtin_clzll((U)a) : 64) - (64 - 8 * (int)sizeof a));               \
  }

NK_INT(i8, u8, u32, 1)
NK_INT(i16, u16, u32, 1)
NK_INT(i32, u32, u32, 1)
NK_INT(i64, u64, u64, 1)
NK_INT(u8, u8, u32, 0)
NK_INT(u16, u16, u32, 0)
NK_INT(u32, u32, u32, 0)
NK_INT(u64, u64, u64, 0)

NK_INLINE u8 nk_within_i64(i64 index, i64 extent) { return index >= 0 && index < extent; }
// The same for an array's extent, which is never negative.
NK_INLINE u8 nk_is_index(i64 index, i64 extent) { return (u64)index < (u64)extent; }

// A limit of T that F cannot hold rounds up to a power of two, which is past it.
#define NK_SATURATE(F, T, LEAST, GREATEST)                                            \
  NK_INLINE T nk_saturate_##F##_##T(F a) {                                            \
    return a != a ? 0 : a <= (F)LEAST ? LEAST : a >= (F)GREATEST ? GREATEST : (T)a;   \
  }

// U has the same bits, and S ends the names of F's builtins.
#define NK_FLOAT(F, U, S)                                                              \
  NK_ANY_SCALAR(F)                                                                     \
  NK_INLINE U nk_bits_##F(F a) { union { F f; U u; } x = {a}; return x.u; }             \
  NK_INLINE F nk_from_bits_##F(U a) { union { U u; F f; } x = {a}; return x.f; }        \
  NK_INLINE F nk_neg_##F(F a) { return -a; }                                           \
  NK_INLINE F nk_abs_##F(F a) { return __builtin_fabs##S(a); }                         \
  NK_INLINE F nk_sqrt_##F(F a) { return __builtin_sqrt##S(a); }                        \
  NK_INLINE F nk_floor_##F(F a) { return __builtin_floor##S(a); }                      \
  NK_INLINE F nk_ceil_##F(F a) { return __builtin_ceil##S(a); }                        \
  NK_INLINE F nk_trunc_##F(F a) { return __builtin_trunc##S(a); }                      \
  NK_INLINE F nk_round_ties_even_##F(F a) { return __builtin_nearbyint##S(a); }        \
  NK_INLINE F nk_rem_##F(F a, F b) { return __builtin_fmod##S(a, b); }                 \
  NK_INLINE F nk_mul_add_##F(F a, F b, F c) { return __builtin_fma##S(a, b, c); }      \
  NK_INLINE F nk_canonical_nan_##F(F a) {                                              \
    return nk_from_bits_##F(a != a ? nk_bits_##F(__builtin_nan##S("")) : nk_bits_##F(a)); \
  }                                                                                    \
  NK_INLINE F nk_min_##F(F a, F b) {                                                   \
    if (a == b) return nk_from_bits_##F(nk_bits_##F(a) | nk_bits_##F(b));              \
    return a < b || b != b ? a : b;                                                    \
  }                                                                                    \
  NK_INLINE F nk_max_##F(F a, F b) {                                                   \
    if (a == b) return nk_from_bits_##F(nk_bits_##F(a) & nk_bits_##F(b));              \
    return a > b || b != b ? a : b;                                                    \
  }                                                                                    \
  NK_SATURATE(F, i8, INT8_MIN, INT8_MAX)                                               \
  NK_SATURATE(F, i16, INT16_MIN, INT16_MAX)                                            \
  NK_SATURATE(F, i32, INT32_MIN, INT32_MAX)                                            \
  NK_SATURATE(F, i64, INT64_MIN, INT64_MAX)                                            \
  NK_SATURATE(F, u8, 0, UINT8_MAX)                                                     \
  NK_SATURATE(F, u16, 0, UINT16_MAX)                                                   \
  NK_SATURATE(F, u32, 0, UINT32_MAX)                                                   \
  NK_SATURATE(F, u64, 0, UINT64_MAX)

NK_FLOAT(f32, u32, f)
NK_FLOAT(f64, u64, )
