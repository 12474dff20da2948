// The checks on a memory access by the running thread.
#pragma once

#include "counters.h"
#include "device/fault.h"
#include "device/scheduler.h"

namespace emulator {

// The general check. A struct may have padding, so it counts as written if any of it is.
template <Access access> void check_range(uintptr_t address, size_t size, size_t alignment, bool is_struct);

template <Access access> inline void count_global(size_t size) {
    if (access != Access::write) counters.bytes_read += size;
    if (access != Access::read) counters.bytes_written += size;
    if (access == Access::write) running.idle_polls = 0;
}

// Checks an access as wide as the unsigned integer `Word`. The common cases are settled here.
template <Access access, class Word> inline void check_scalar(const void *pointer) {
    auto address = reinterpret_cast<uintptr_t>(pointer);
    if (access != Access::atomic && running.stack.contains(address)) return;
    if (running.global.contains(address) && address % sizeof(Word) == 0) {
        constexpr Word each_byte = Word(~Word{0}) / 0xff;
        constexpr Word allocated = each_byte * byte_allocated, written = each_byte * byte_written;
        Word &state = *reinterpret_cast<Word *>(running.states + (address - running.global.start));
        if (access == Access::write && (state & allocated) == allocated) state |= written;
        if (state == (allocated | written)) return count_global<access>(sizeof(Word));
    }
    check_range<access>(address, sizeof(Word), sizeof(Word), false);
}

} // namespace emulator
