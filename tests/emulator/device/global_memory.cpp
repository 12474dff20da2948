#include "device/global_memory.h"

#include <algorithm>

namespace emulator {
namespace {

// Allocations have pages to themselves, this far apart.
constexpr size_t gap = 64 << 10;

// An allocation starts this far into its first page, so it is no better aligned than CUDA promises.
constexpr size_t allocation_alignment = 256;

size_t footprint(size_t size) { return round_up(allocation_alignment + size, page_size); }

} // namespace

GlobalMemory::GlobalMemory(size_t capacity) : capacity_(capacity) {
    addresses_.size = std::max(size_t{32} << 30, round_up(4 * capacity, page_size));
    addresses_.start = reinterpret_cast<uintptr_t>(reserve<char>(addresses_.size));
    states_ = reserve<uint8_t>(addresses_.size);
    cursor_ = addresses_.start + gap;
}

// The cursor goes round the whole address space, so a freed address stays invalid for a long time.
Allocation *GlobalMemory::allocate(size_t size, bool pooled) {
    if (size > available()) return nullptr;
    size_t needed = footprint(size) + gap;
    for (int laps = 0; laps < 2;) {
        if (!addresses_.contains(cursor_, needed)) {
            cursor_ = addresses_.start + gap;
            laps++;
            continue;
        }
        if (const Allocation *other = at_or_before(cursor_ + needed)) {
            uintptr_t end = other->span.start - allocation_alignment + footprint(other->span.size);
            if (end + gap > cursor_) {
                cursor_ = end + gap;
                continue;
            }
        }
        uintptr_t start = cursor_ + allocation_alignment;
        cursor_ += needed;
        used_ += size;
        std::memset(state(start), byte_allocated, size);
        return &(allocations_[start] = {{start, size}, pooled, false});
    }
    return nullptr;
}

void GlobalMemory::release(uintptr_t start) {
    size_t size = allocations_.at(start).span.size;
    uintptr_t first_page = start - allocation_alignment;
    // Discarded pages read as zero, which is the state of a byte that is not allocated.
    madvise(state(first_page), footprint(size), MADV_DONTNEED);
    madvise(reinterpret_cast<void *>(first_page), footprint(size), MADV_DONTNEED);
    used_ -= size;
    allocations_.erase(start);
}

Allocation *GlobalMemory::at_or_before(uintptr_t address) {
    auto after = allocations_.upper_bound(address);
    return after == allocations_.begin() ? nullptr : &std::prev(after)->second;
}

} // namespace emulator
