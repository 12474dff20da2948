// A block's shared memory, and the history that finds races and unwritten reads in it.
//
// A clock ticks at each __syncthreads and __syncwarp. An earlier access is ordered before the
// running thread's if its time is less than that of a tick which joined the two threads. The clock
// runs on from one block to the next, so nothing has to be cleared between them.
#pragma once

#include "device/global_memory.h"

namespace emulator {

constexpr unsigned warp_size = 32, max_block_size = 1024, max_warps = max_block_size / warp_size;

enum class Access { read, write, atomic };

inline const char *name_of(Access access) {
    return access == Access::read ? "read" : access == Access::write ? "write" : "atomic";
}

class SharedMemory {
public:
    // Readies at least `size` bytes, all unwritten, for a new block.
    void start_block(size_t size);
    void sync_block() { block_synced_ = ++clock_; }
    void sync_warp(unsigned warp, uint32_t lanes);

    // Faults on a race. Returns how many of the bytes had been written before.
    template <Access access> size_t record(unsigned thread, size_t offset, size_t size);

    uintptr_t start() const { return reinterpret_cast<uintptr_t>(bytes_); }

private:
    using Time = uint32_t;
    static constexpr uint16_t nobody = 0xffff;

    // Threads whose accesses do not conflict with each other: readers, or users of atomics.
    struct Group {
        Time time; // Of the oldest access, so that no race is reported that did not happen.
        uint32_t lanes;
        uint16_t warp;
        uint16_t outsider; // A thread of some other warp, or nobody.
    };

    // The history of a 4-byte word, or of one byte once its word has been accessed in part.
    struct Cell {
        Time written, split;
        uint16_t writer;
        Group readers, atomics;
    };

    struct WarpClock {
        Time last_sync, last_full_sync;
        Time joined[warp_size][warp_size]; // When each lane last heard from each other lane.
    };

    template <Access access> bool record_in(Cell &cell, unsigned thread, size_t offset);
    uint32_t unordered_lanes(unsigned thread, uint32_t lanes, Time time) const;
    unsigned rival(const Group &group, unsigned thread) const;
    void join(Group &group, unsigned thread) const;

    size_t size_ = 0;
    char *bytes_ = nullptr;
    Cell *word_cells_ = nullptr, *byte_cells_ = nullptr;
    Time clock_ = 0, block_started_ = 0, block_synced_ = 0;
    WarpClock warps_[max_warps] = {};
};

} // namespace emulator
