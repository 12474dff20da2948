#pragma once

#include <cstdint>

namespace emulator {

// A linear congruential generator: every switch between threads draws from it.
class Random {
public:
    Random() = default;
    Random(uint64_t seed, uint64_t stream) : state_(scramble(scramble(seed) + stream)) {}

    uint32_t next() {
        state_ = state_ * 6364136223846793005 + 1442695040888963407;
        return state_ >> 32;
    }

    uint32_t below(uint32_t limit) { return uint64_t{next()} * limit >> 32; }
    bool one_in(uint32_t odds) { return below(odds) == 0; }

    // The position of one of the set bits, of which there must be some.
    unsigned bit_of(uint32_t mask) {
        unsigned turn = below(32);
        return (__builtin_ctz(mask >> turn | mask << (-turn & 31)) + turn) % 32;
    }

private:
    static uint64_t scramble(uint64_t x) {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9 + 1;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
    }

    uint64_t state_ = 0;
};

} // namespace emulator
