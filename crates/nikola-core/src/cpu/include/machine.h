// The few operations that need an instruction by name. Each has a portable form in `vector.h`,
// which is used where its macro is not defined here. `immintrin.h` would add 400 ms to a compile.

#if defined(NK_SSE2) || defined(NK_AVX2) || defined(NK_AVX512)
typedef char nk_chars __attribute__((vector_size(NK_WIDTH)));
typedef long long nk_chunk __attribute__((vector_size(16)));
#ifdef __clang__
#define NK_STREAM_CHUNK(place, chunk) __builtin_nontemporal_store(chunk, place)
#else
#define NK_STREAM_CHUNK(place, chunk) __builtin_ia32_movntdq(place, chunk)
#endif
#define NK_STREAM_FENCE() __builtin_ia32_sfence()
// One of AVX or later, where the compilers' builtins differ.
#define NK_INSTRUCTION(name, a, b)                               \
  ({                                                             \
    __typeof__(a) result;                                        \
    __asm__(name " %2, %1, %0" : "=v"(result) : "v"(a), "v"(b)); \
    result;                                                      \
  })
#endif

#if defined(NK_SSE2)
#define NK_BYTE_BITS(mask) (u32) __builtin_ia32_pmovmskb128((nk_chars)mask)
#define NK_SQRT_f32 __builtin_ia32_sqrtps
#define NK_SQRT_f64 __builtin_ia32_sqrtpd
#define NK_LESSER_f32 __builtin_ia32_minps
#define NK_LESSER_f64 __builtin_ia32_minpd
#define NK_GREATER_f32 __builtin_ia32_maxps
#define NK_GREATER_f64 __builtin_ia32_maxpd

#elif defined(NK_AVX2)
#define NK_BYTE_BITS(mask) (u32) __builtin_ia32_pmovmskb256((nk_chars)mask)
#define NK_SQRT_f32 __builtin_ia32_sqrtps256
#define NK_SQRT_f64 __builtin_ia32_sqrtpd256
#define NK_LESSER_f32 __builtin_ia32_minps256
#define NK_LESSER_f64 __builtin_ia32_minpd256
#define NK_GREATER_f32 __builtin_ia32_maxps256
#define NK_GREATER_f64 __builtin_ia32_maxpd256
#define NK_FMA_f32 __builtin_ia32_vfmaddps256
#define NK_FMA_f64 __builtin_ia32_vfmaddpd256
#define NK_ROUND_f32(a, mode) __builtin_ia32_roundps256(a, mode)
#define NK_ROUND_f64(a, mode) __builtin_ia32_roundpd256(a, mode)
#define NK_LOAD_WORDS(place, mask) __builtin_ia32_maskloadd256((const vi32 *)(place), mask)
#define NK_STORE_WORDS(place, mask, words) __builtin_ia32_maskstored256((vi32 *)(place), mask, words)
#define NK_WORD_BITS(mask) __builtin_ia32_movmskps256((vf32)mask)
#define NK_PERMUTE_WORDS __builtin_ia32_permvarsi256
#ifdef __clang__
#define NK_BLEND_i8(m, yes, no) __builtin_ia32_pblendvb256((nk_chars)no, (nk_chars)yes, (nk_chars)m)
#define NK_BLEND_i16 NK_BLEND_i8
#define NK_BLEND_i32(m, yes, no) __builtin_ia32_blendvps256((vf32)no, (vf32)yes, (vf32)m)
#define NK_BLEND_i64(m, yes, no) __builtin_ia32_blendvpd256((vf64)no, (vf64)yes, (vf64)m)
#else
// gcc spends instructions on masks wherever it can see what they are.
#define NK_BLEND(instruction, m, yes, no)                                                \
  ({                                                                                     \
    __typeof__(yes) blended;                                                             \
    __asm__(instruction " %3, %2, %1, %0" : "=x"(blended) : "x"(no), "xm"(yes), "x"(m)); \
    blended;                                                                             \
  })
#define NK_BLEND_i8(m, yes, no) NK_BLEND("vpblendvb", m, yes, no)
#define NK_BLEND_i16 NK_BLEND_i8
#define NK_BLEND_i32(m, yes, no) NK_BLEND("vblendvps", m, yes, no)
#define NK_BLEND_i64(m, yes, no) NK_BLEND("vblendvpd", m, yes, no)
#define NK_HIDDEN(mask)         \
  ({                            \
    __auto_type hidden = mask;  \
    __asm__("" : "+x"(hidden)); \
    hidden;                     \
  })
#define NK_MUL_EVEN __builtin_ia32_pmuludq256
#define NK_COMPARE_f32 __builtin_ia32_cmpps256
#define NK_COMPARE_f64 __builtin_ia32_cmppd256
#define NK_JOIN_INSTRUCTION "vinsertf128 $1, %2, %t1, %0"
#define NK_JOIN_REGISTER "x"  // It cannot reach the registers that AVX-512 adds.
#define NK_WIDEST_EXTREME 4
#endif

#elif defined(NK_AVX512)
#define NK_BYTE_BITS(mask) __builtin_ia32_cvtb2mask512((nk_chars)mask)
#define NK_FMA_f32(a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, 0xffff, 4)
#define NK_FMA_f64(a, b, c) __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xff, 4)
#define NK_ROUND_f32(a, mode) __builtin_ia32_rndscaleps_mask(a, mode, a, 0xffff, 4)
#define NK_ROUND_f64(a, mode) __builtin_ia32_rndscalepd_mask(a, mode, a, 0xff, 4)
#define NK_LOAD_BYTES(place, bits) __builtin_ia32_loaddquqi512_mask(place, (nk_chars){0}, bits)
#define NK_STORE_BYTES(place, bits, bytes) __builtin_ia32_storedquqi512_mask(place, bytes, bits)
#define NK_GATHER_WORDS(base, at) __builtin_ia32_gathersiv16si((vi32){0}, base, at, 0xffff, 4)
#define NK_WORD_BITS(mask) __builtin_ia32_cvtd2mask512((vi32)mask)
#define NK_COMPRESS_WORDS(words, bits) __builtin_ia32_compresssi512_mask(words, words, bits)
#define NK_LESSER_f32(a, b) NK_INSTRUCTION("vminps", a, b)
#define NK_LESSER_f64(a, b) NK_INSTRUCTION("vminpd", a, b)
#define NK_GREATER_f32(a, b) NK_INSTRUCTION("vmaxps", a, b)
#define NK_GREATER_f64(a, b) NK_INSTRUCTION("vmaxpd", a, b)
#ifdef __clang__
#define NK_SQRT_f32(a) __builtin_ia32_sqrtps512(a, 4)
#define NK_SQRT_f64(a) __builtin_ia32_sqrtpd512(a, 4)
#define NK_PERMUTE_PAIR(low, high, picks) __builtin_ia32_vpermi2vard512(low, picks, high)
#else
#define NK_PERMUTE_PAIR __builtin_shuffle
#define NK_SQRT_f32(a) __builtin_ia32_sqrtps512_mask(a, a, 0xffff, 4)
#define NK_SQRT_f64(a) __builtin_ia32_sqrtpd512_mask(a, a, 0xff, 4)
#define NK_MUL_EVEN(a, b) NK_INSTRUCTION("vpmuludq", a, b)
#define NK_JOIN_INSTRUCTION "vinsertf64x4 $1, %2, %g1, %0"
#define NK_JOIN_REGISTER "v"
#define NK_WIDEST_EXTREME 8
#endif

#elif defined(NK_NEON)
// Assembly, because gcc and clang give their NEON builtins different names.
#define NK_NEON_UNARY(name, T, instruction, lanes)                      \
  NK_INLINE v##T nk_neon_##name##_##T(v##T a) {                         \
    __asm__(instruction " %0." lanes ", %1." lanes : "=w"(a) : "w"(a)); \
    return a;                                                           \
  }
#define NK_NEON_FLOAT(T, lanes)                                                       \
  NK_NEON_UNARY(sqrt, T, "fsqrt", lanes)                                              \
  NK_NEON_UNARY(8, T, "frintn", lanes)                                                \
  NK_NEON_UNARY(9, T, "frintm", lanes)                                                \
  NK_NEON_UNARY(10, T, "frintp", lanes)                                               \
  NK_NEON_UNARY(11, T, "frintz", lanes)                                               \
  NK_INLINE v##T nk_neon_fma_##T(v##T a, v##T b, v##T c) {                            \
    __asm__("fmla %0." lanes ", %1." lanes ", %2." lanes : "+w"(c) : "w"(a), "w"(b)); \
    return c;                                                                         \
  }
NK_NEON_FLOAT(f32, "4s")
NK_NEON_FLOAT(f64, "2d")
#define NK_SQRT_f32 nk_neon_sqrt_f32
#define NK_SQRT_f64 nk_neon_sqrt_f64
#define NK_FMA_f32 nk_neon_fma_f32
#define NK_FMA_f64 nk_neon_fma_f64
#define NK_ROUND_f32(a, mode) nk_neon_##mode##_f32(a)
#define NK_ROUND_f64(a, mode) nk_neon_##mode##_f64(a)
#endif

// gcc widens a vector in pieces, and joins halves through memory.
#ifdef NK_JOIN_INSTRUCTION
#define NK_WIDENED(name, half)                        \
  ({                                                  \
    vi8 wide;                                         \
    __asm__(name " %1, %0" : "=v"(wide) : "v"(half)); \
    wide;                                             \
  })
#define NK_JOINED(low, high)                                  \
  ({                                                          \
    vi8 joined;                                               \
    __asm__(NK_JOIN_INSTRUCTION                               \
            : "=" NK_JOIN_REGISTER(joined)                    \
            : NK_JOIN_REGISTER(low), NK_JOIN_REGISTER(high)); \
    joined;                                                   \
  })
#endif

// Newer clang has generic builtins in place of some of the above.
#if defined(__clang__) && defined(__has_builtin)
#if __has_builtin(__builtin_elementwise_sqrt) && __has_builtin(__builtin_elementwise_fma)
#undef NK_SQRT_f32
#undef NK_SQRT_f64
#undef NK_FMA_f32
#undef NK_FMA_f64
#define NK_SQRT_f32 __builtin_elementwise_sqrt
#define NK_SQRT_f64 __builtin_elementwise_sqrt
#define NK_FMA_f32 __builtin_elementwise_fma
#define NK_FMA_f64 __builtin_elementwise_fma
#endif
#endif
