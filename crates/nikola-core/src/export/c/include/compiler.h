// What the results need from the compiler, whatever its flags are.

#if !defined(__GNUC__) && !defined(__clang__)
#error "this file needs gcc 11 or later, or clang"
#endif
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "-ffast-math and its parts would change the results: build this file with -fno-fast-math"
#endif
#if __FLT_EVAL_METHOD__ < 0 || __FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2
#error "excess precision would change the results: on x86, build with -msse2 -mfpmath=sse"
#endif
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "this file needs a little-endian target"
#endif
_Static_assert(sizeof 1.0 == 8, "this file needs `double` and its constants to have 64 bits");

// Compilers fuse multiplies into adds by default. The code needs no vectoriser, since it has its
// own vectors, and those never cross a call that is not inlined.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#if __has_warning("-Wpsabi")
#pragma clang diagnostic ignored "-Wpsabi"
#endif
#else
#pragma GCC optimize("fp-contract=off", "no-tree-loop-vectorize", "no-tree-slp-vectorize")
#pragma GCC diagnostic ignored "-Wpsabi"
#endif

#ifdef _OPENMP
#include <omp.h>
#endif

// So that the memory of even a lone task counts as a tile.
#define NK_RUNTIME_STARTS_EVERY_TASK
