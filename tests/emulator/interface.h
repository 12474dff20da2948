// What a compiled kernel and the emulator know of each other. This text also starts every kernel's
// source, so it includes nothing.
#ifndef EMULATOR_INTERFACE_H
#define EMULATOR_INTERFACE_H

namespace emulator {

// A module exports `emulator_kernels`, an array of these that ends with a null name.
struct KernelEntry {
    const char *name;
    void (*run)(const unsigned long long *parameters);
    unsigned parameter_count;
    unsigned max_threads;
    unsigned static_shared_bytes;
};

} // namespace emulator

#pragma GCC visibility push(default)

namespace emulator {

// None of these changes during a thread's life, which is all that `const` needs.
[[gnu::const]] unsigned thread_index();
[[gnu::const]] unsigned block_index();
[[gnu::const]] unsigned block_size();
[[gnu::const]] unsigned grid_size();
[[gnu::const]] void *dynamic_shared();

[[noreturn]] void not_global(const void *address);
[[noreturn]] void misaligned_vector(unsigned long address, unsigned size);

} // namespace emulator

void __syncthreads(int line = __builtin_LINE());
int __syncthreads_or(int predicate, int line = __builtin_LINE());
void __syncwarp(unsigned mask = ~0u);
unsigned __shfl_sync(unsigned mask, unsigned value, int lane, int width = 32);
int __any_sync(unsigned mask, int predicate);
unsigned __ballot_sync(unsigned mask, int predicate);
unsigned __match_any_sync(unsigned mask, unsigned value);
unsigned __isGlobal(const void *address);
void __threadfence();
void __nanosleep(unsigned nanoseconds);

// X(name, type, the new value in terms of `old` and `value`)
#define EMULATOR_ATOMICS(X)                                                                        \
    X(atomicAdd, unsigned, old + value)                                                            \
    X(atomicAdd, unsigned long long, old + value)                                                  \
    X(atomicAdd, float, flush_subnormal(flush_subnormal(old) + flush_subnormal(value)))            \
    X(atomicAdd, double, old + value)                                                              \
    EMULATOR_ORDER_ATOMICS(X, int)                                                                 \
    EMULATOR_ORDER_ATOMICS(X, unsigned)                                                            \
    EMULATOR_ORDER_ATOMICS(X, long long)                                                           \
    EMULATOR_ORDER_ATOMICS(X, unsigned long long)                                                  \
    EMULATOR_BIT_ATOMICS(X, unsigned)                                                              \
    EMULATOR_BIT_ATOMICS(X, unsigned long long)
#define EMULATOR_ORDER_ATOMICS(X, T)                                                               \
    X(atomicMin, T, value < old ? value : old)                                                     \
    X(atomicMax, T, value > old ? value : old)
#define EMULATOR_BIT_ATOMICS(X, T)                                                                 \
    X(atomicAnd, T, old & value)                                                                   \
    X(atomicOr, T, old | value)                                                                    \
    X(atomicXor, T, old ^ value)

#define EMULATOR_DECLARE(name, T, result) T name(T *address, T value);
EMULATOR_ATOMICS(EMULATOR_DECLARE)
#undef EMULATOR_DECLARE

unsigned atomicCAS(unsigned *address, unsigned expected, unsigned value);
unsigned long long atomicCAS(unsigned long long *address, unsigned long long expected,
                             unsigned long long value);

#pragma GCC visibility pop

#endif
