// Float arithmetic that no flag of nvcc's can change: it never contracts or approximates these.

#define NK_ROUNDED(F, letter)                                                \
  NK_INLINE F nk_add_##F(F a, F b) { return __##letter##add_rn(a, b); }      \
  NK_INLINE F nk_sub_##F(F a, F b) { return __##letter##sub_rn(a, b); }      \
  NK_INLINE F nk_mul_##F(F a, F b) { return __##letter##mul_rn(a, b); }      \
  NK_INLINE F nk_div_##F(F a, F b) { return __##letter##div_rn(a, b); }
NK_ROUNDED(f32, f)
NK_ROUNDED(f64, d)

// Flushing subnormals would reach even those. No macro tells of it, so this asks the optimiser, as
// CUDA's own math library does, and gives the assembler a word that it must refuse.
#ifdef __NVCC__
extern "C" __device__ int __nvvm_reflect(const char *);
NK_INLINE void nk_check_flags() {
  if (__nvvm_reflect("__CUDA_FTZ")) asm volatile("nikola_must_be_built_without_ftz_and_use_fast_math;");
}
#else
NK_INLINE void nk_check_flags() {}
#endif
