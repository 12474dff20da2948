// Atomics, fences and sleep. Only one thread runs at a time, so plain operations serve.

#include <cmath>
#include <type_traits>

#include "device/access.h"

using namespace emulator;

namespace {

float flush_subnormal(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0f, x) : x; }

template <class T, class Update> T atomically(T *address, Update update) {
    if (running.random.one_in(16)) yield();
    check_scalar<Access::atomic, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(address);
    T old = *address;
    *address = update(old);
    if (std::memcmp(address, &old, sizeof old) == 0) {
        count_poll();
    } else {
        running.idle_polls = 0;
    }
    return old;
}

} // namespace

#define DEFINE_ATOMIC(name, T, result)                                                             \
    T name(T *address, T value) {                                                                  \
        return atomically(address, [=](T old) { return result; });                                 \
    }
EMULATOR_ATOMICS(DEFINE_ATOMIC)

unsigned atomicCAS(unsigned *address, unsigned expected, unsigned value) {
    return atomically(address, [=](auto old) { return old == expected ? value : old; });
}

unsigned long long atomicCAS(unsigned long long *address, unsigned long long expected,
                             unsigned long long value) {
    return atomically(address, [=](auto old) { return old == expected ? value : old; });
}

// Every write is seen at once. The call itself keeps g++ from moving accesses across it.
void __threadfence() {}

void __nanosleep(unsigned) {
    count_poll();
    yield();
}
