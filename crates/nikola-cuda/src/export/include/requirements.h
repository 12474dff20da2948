#if __cplusplus < 201703L
#error "this file needs C++17: give nvcc -std=c++17"
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "these kernels need a warp's threads to be scheduled apart: give nvcc -arch=sm_70 or later"
#endif

// A program uses few of the helpers, and each is written once for every type and size.
// Its own code may compare a size with itself, or divide by one of zero in a loop that never runs.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used, unsigned_compare_with_zero
#pragma nv_diag_suppress loop_not_reachable, code_is_unreachable, divide_by_zero, mod_by_zero
#endif
#pragma GCC diagnostic ignored "-Wtautological-compare"

// The GPU's pass sees only the kernels and their helpers, which include nothing.
#ifndef __CUDA_ARCH__
#include <cuda_runtime.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <atomic>
#include <memory>
#include <vector>
#endif
