#include "device/shared_memory.h"

#include <algorithm>

#include "device/fault.h"

namespace emulator {

void SharedMemory::start_block(size_t size) {
    bool clock_may_wrap = clock_ >> 31;
    if (size > size_ || clock_may_wrap) {
        if (size_) {
            munmap(bytes_, size_);
            munmap(word_cells_, size_ / 4 * sizeof(Cell));
            munmap(byte_cells_, size_ * sizeof(Cell));
        }
        size_ = round_up(size, 1 << 20);
        bytes_ = reserve<char>(size_);
        word_cells_ = reserve<Cell>(size_ / 4);
        byte_cells_ = reserve<Cell>(size_);
        std::memset(warps_, 0, sizeof warps_);
        clock_ = 0;
    }
    block_started_ = block_synced_ = ++clock_;
}

void SharedMemory::sync_warp(unsigned warp, uint32_t lanes) {
    WarpClock &clock = warps_[warp];
    clock.last_sync = ++clock_;
    if (lanes == ~0u) {
        clock.last_full_sync = clock_;
        return;
    }
    Time merged[warp_size] = {};
    for (unsigned lane : Bits{lanes}) {
        for (unsigned i = 0; i < warp_size; i++) merged[i] = std::max(merged[i], clock.joined[lane][i]);
    }
    for (unsigned lane : Bits{lanes}) merged[lane] = clock_;
    for (unsigned lane : Bits{lanes}) std::memcpy(clock.joined[lane], merged, sizeof merged);
}

// Of these lanes of the thread's own warp, the ones whose accesses at `time` it is not ordered after.
inline uint32_t SharedMemory::unordered_lanes(unsigned thread, uint32_t lanes, Time time) const {
    const WarpClock &clock = warps_[thread / warp_size];
    if (time < clock.last_full_sync) return 0;
    lanes &= ~(1u << thread % warp_size);
    if (time >= clock.last_sync) return lanes;
    for (unsigned lane : Bits{lanes}) {
        if (time < clock.joined[thread % warp_size][lane]) lanes &= ~(1u << lane);
    }
    return lanes;
}

// A member of the group that `thread` is not ordered after, or nobody.
inline unsigned SharedMemory::rival(const Group &group, unsigned thread) const {
    if (group.time < block_synced_) return nobody;
    uint32_t lanes = group.lanes;
    if (group.warp == thread / warp_size) lanes = unordered_lanes(thread, lanes, group.time);
    return lanes ? group.warp * warp_size + __builtin_ctz(lanes) : group.outsider;
}

inline void SharedMemory::join(Group &group, unsigned thread) const {
    uint16_t warp = thread / warp_size;
    uint32_t lane = 1u << thread % warp_size;
    if (group.time < block_synced_) {
        group = {clock_, lane, warp, nobody};
    } else if (group.warp != warp) {
        group.outsider = thread;
    } else {
        // Whatever is ordered after this access is also ordered after the members dropped here.
        uint32_t others = unordered_lanes(thread, group.lanes, group.time);
        if (!others) group.time = clock_;
        group.lanes = others | lane;
    }
}

// Returns whether the cell had been written.
template <Access access> inline bool SharedMemory::record_in(Cell &cell, unsigned thread, size_t offset) {
    auto refuse = [&](unsigned other, Access earlier) {
        if (other == nobody) return;
        fault(Fault::race, "its %s of shared memory at %#zx is not ordered after the %s by thread %u",
              name_of(access), offset, name_of(earlier), other);
    };
    if (cell.written >= block_synced_ && cell.writer != thread) {
        uint16_t warp = cell.writer / warp_size;
        refuse(rival({cell.written, 1u << cell.writer % warp_size, warp, nobody}, thread), Access::write);
    }
    if (access != Access::read) refuse(rival(cell.readers, thread), Access::read);
    if (access != Access::atomic) refuse(rival(cell.atomics, thread), Access::atomic);

    bool was_written = cell.written >= block_started_;
    if (access == Access::write) {
        cell.written = clock_;
        cell.writer = thread;
        cell.readers.time = cell.atomics.time = 0;
    } else {
        join(access == Access::read ? cell.readers : cell.atomics, thread);
    }
    return was_written;
}

template <Access access> size_t SharedMemory::record(unsigned thread, size_t offset, size_t size) {
    size_t written = 0;
    for (size_t end = offset + size; offset < end;) {
        Cell &word = word_cells_[offset / 4];
        if (word.split < block_started_) {
            if (offset % 4 == 0 && end - offset >= 4) {
                written += 4 * record_in<access>(word, thread, offset);
                offset += 4;
                continue;
            }
            std::fill_n(&byte_cells_[offset / 4 * 4], 4, word);
            word.split = clock_;
        }
        written += record_in<access>(byte_cells_[offset], thread, offset);
        offset++;
    }
    return written;
}

template size_t SharedMemory::record<Access::read>(unsigned, size_t, size_t);
template size_t SharedMemory::record<Access::write>(unsigned, size_t, size_t);
template size_t SharedMemory::record<Access::atomic>(unsigned, size_t, size_t);

} // namespace emulator
