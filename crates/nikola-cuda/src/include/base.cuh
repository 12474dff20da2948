// Types, and the names that the scalar header expects. NVRTC has no system headers.

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

#define NK_INLINE static __device__ __forceinline__
#define NK_METHOD __device__ __forceinline__
#define NK_INLINED __attribute__((always_inline))
#define NK_CALLED __attribute__((noinline))
#define NK_UNROLL _Pragma("unroll")
#define NK_NO_UNROLL _Pragma("unroll 1")
#define NK_UNUSED
#define nk_unlikely(condition) __builtin_expect(!!(condition), 0)

#ifndef NULL
#define NULL nullptr
#endif
#ifndef INT8_MAX
#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807ll
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295u
#define UINT64_MAX 18446744073709551615ull
#endif

// In an exported file, the host has the scalar header too.
#ifdef __CUDA_ARCH__
#define __builtin_popcountll __popcll
#define __builtin_clzll __clzll
#define __builtin_fabsf fabsf
#define __builtin_fabs fabs
#define __builtin_sqrtf __fsqrt_rn
#define __builtin_sqrt __dsqrt_rn
#define __builtin_floorf floorf
#define __builtin_floor floor
#define __builtin_ceilf ceilf
#define __builtin_ceil ceil
#define __builtin_truncf truncf
#define __builtin_trunc trunc
#define __builtin_nearbyintf nearbyintf
#define __builtin_nearbyint nearbyint
#define __builtin_fmodf fmodf
#define __builtin_fmod fmod
#define __builtin_fmaf fmaf
#define __builtin_fma fma
#define __builtin_nanf(payload) __uint_as_float(0x7fc00000u)
#define __builtin_nan(payload) __longlong_as_double(0x7ff8000000000000ll)
#define __builtin_inff() __uint_as_float(0x7f800000u)
#define __builtin_inf() __longlong_as_double(0x7ff0000000000000ll)
#endif
