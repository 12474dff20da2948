// Makes CUDA source acceptable to g++. It follows interface.h in front of every kernel's source,
// and includes nothing, since system headers would take longer to compile than most kernels.

#define __CUDA_ARCH__ 900

// g++ does not instrument a struct that a call takes from memory or returns into it, so calls are
// inlined, as they are for the device.
#define __global__ __attribute__((flatten))
#define __device__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

// In this model each variable is found by a call to __tls_get_addr, which the emulator answers
// from the running block's memory.
#define __shared__ __attribute__((tls_model("global-dynamic"))) static thread_local

#define threadIdx (::emulator::Index{::emulator::thread_index()})
#define blockIdx (::emulator::Index{::emulator::block_index()})
#define blockDim (::emulator::Index{::emulator::block_size()})
#define gridDim (::emulator::Index{::emulator::grid_size()})

namespace emulator {

struct Index {
    unsigned x;
};

template <class Vector> inline void check_alignment(const Vector *vector) {
    auto address = reinterpret_cast<unsigned long>(vector);
    if (address % sizeof(Vector)) misaligned_vector(address, sizeof(Vector));
}

template <auto kernel, class = decltype(kernel)> struct Trampoline;

template <auto kernel, class... Parameters> struct Trampoline<kernel, void (*)(Parameters...)> {
    static_assert(((sizeof(Parameters) == 8) && ...), "every kernel parameter must be 8 bytes");

    template <unsigned... i>
    __attribute__((no_sanitize("thread"))) static void run(const unsigned long long *parameters) {
        kernel(*reinterpret_cast<const Parameters *>(parameters + i)...);
    }

    static constexpr KernelEntry entry(const char *name, unsigned static_shared_bytes,
                                       unsigned max_threads, unsigned /* min_blocks */ = 0) {
        constexpr unsigned count = sizeof...(Parameters);
        return {name, run<__integer_pack(count)...>, count, max_threads, static_shared_bytes};
    }
};

} // namespace emulator

struct alignas(8) uint2 {
    unsigned x, y;

    uint2() = default;
    constexpr uint2(unsigned x, unsigned y) : x(x), y(y) {}
    uint2(const uint2 &other) { *this = other; }
    uint2 &operator=(const uint2 &other) {
        emulator::check_alignment(this);
        emulator::check_alignment(&other);
        x = other.x, y = other.y;
        return *this;
    }
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;

    uint4() = default;
    constexpr uint4(unsigned x, unsigned y, unsigned z, unsigned w) : x(x), y(y), z(z), w(w) {}
    uint4(const uint4 &other) { *this = other; }
    uint4 &operator=(const uint4 &other) {
        emulator::check_alignment(this);
        emulator::check_alignment(&other);
        x = other.x, y = other.y, z = other.z, w = other.w;
        return *this;
    }
};

inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }

// A store with a cache hint, which only global memory takes.
template <class T> inline void __stwb(T *address, T value) {
    if (!__isGlobal(address)) emulator::not_global(address);
    *address = value;
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

#define EMULATOR_ROUNDED(T, letter, suffix)                                                        \
    inline T __##letter##add_rn(T a, T b) { return a + b; }                                        \
    inline T __##letter##sub_rn(T a, T b) { return a - b; }                                        \
    inline T __##letter##mul_rn(T a, T b) { return a * b; }                                        \
    inline T __##letter##div_rn(T a, T b) { return a / b; }                                        \
    inline T __##letter##sqrt_rn(T a) { return __builtin_sqrt##suffix(a); }
EMULATOR_ROUNDED(float, f, f)
EMULATOR_ROUNDED(double, d, )

extern "C" void *__wrap_memmove(void *to, const void *from, unsigned long size);
extern "C" void *__wrap_memset(void *to, int byte, unsigned long size);

// g++ instruments a copy of a scalar's size, but would expand others inline and unchecked.
inline void *memcpy(void *to, const void *from, unsigned long size) {
    bool is_scalar = size <= 8 && (size & (size - 1)) == 0;
    return is_scalar ? __builtin_memcpy(to, from, size) : __wrap_memmove(to, from, size);
}
inline void *memset(void *to, int byte, unsigned long size) { return __wrap_memset(to, byte, size); }

// The C library's, which are exact or correctly rounded. CUDA overloads the double names for float.
#define EMULATOR_MATH(name, PARAMETERS)                                                            \
    extern "C" float name##f(PARAMETERS(float)) noexcept;                                          \
    extern "C" double name(PARAMETERS(double)) noexcept;                                           \
    float name(PARAMETERS(float)) noexcept __asm__(#name "f");
#define EMULATOR_ONE(T) T
#define EMULATOR_TWO(T) T, T
#define EMULATOR_THREE(T) T, T, T
EMULATOR_MATH(fabs, EMULATOR_ONE)
EMULATOR_MATH(floor, EMULATOR_ONE)
EMULATOR_MATH(ceil, EMULATOR_ONE)
EMULATOR_MATH(trunc, EMULATOR_ONE)
EMULATOR_MATH(nearbyint, EMULATOR_ONE)
EMULATOR_MATH(fmod, EMULATOR_TWO)
EMULATOR_MATH(fma, EMULATOR_THREE)
