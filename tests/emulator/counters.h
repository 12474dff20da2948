#pragma once

#include <cstdint>

namespace emulator {

// What nikola_emulator_count reports. The README defines each.
struct Counters {
    uint64_t launches, blocks, shared_bytes, waits, live_bytes, live_blocks;
    uint64_t bytes_in, bytes_out, pageable_bytes, bytes_copied, bytes_read, bytes_written;
};

inline Counters counters;

} // namespace emulator
