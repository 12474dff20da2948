// What the results need from the compiler, whatever its flags are.

#if !defined(__GNUC__) && !defined(__clang__)
#error "this file needs gcc 11 or later, or clang"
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
