// One device's memory, with a byte of state for each byte.
#pragma once

#include <map>

#include "support.h"

namespace emulator {

// The bits of a byte's state.
constexpr uint8_t byte_allocated = 1, byte_written = 2;

// A range of addresses.
struct Span {
    uintptr_t start;
    size_t size;

    bool contains(uintptr_t address) const { return address - start < size; }
    bool contains(uintptr_t address, size_t length) const {
        return contains(address) && length <= size - (address - start);
    }
};

struct Allocation {
    Span span;
    bool pooled;
    bool free_is_queued;
};

class GlobalMemory {
public:
    explicit GlobalMemory(size_t capacity);

    // Null if there is no room.
    Allocation *allocate(size_t size, bool pooled);
    void release(uintptr_t start);

    // The last allocation that starts at or before `address`, or null.
    Allocation *at_or_before(uintptr_t address);

    Span addresses() const { return addresses_; }
    uint8_t *state(uintptr_t address) const { return states_ + (address - addresses_.start); }
    size_t capacity() const { return capacity_; }
    size_t available() const { return capacity_ - used_; }

private:
    size_t capacity_, used_ = 0;
    Span addresses_;
    uint8_t *states_;
    uintptr_t cursor_;
    std::map<uintptr_t, Allocation> allocations_;
};

} // namespace emulator
