#include "device/access.h"

namespace emulator {
namespace {

[[noreturn]] void outside_allocations(Access access, uintptr_t address, size_t size) {
    if (const Allocation *near = running.launch->memory->at_or_before(address)) {
        size_t offset = address - near->span.start;
        if (offset < near->span.size + 8 * page_size) {
            fault(Fault::out_of_bounds, "%zu-byte %s at byte %zu of an allocation of %zu", size,
                  name_of(access), offset, near->span.size);
        }
    }
    fault(Fault::out_of_bounds, "%zu-byte %s at %#zx, which is freed or was never allocated", size,
          name_of(access), address);
}

// Returns how many of the bytes had been written before.
template <Access access> size_t record_global(uintptr_t address, size_t size) {
    uint8_t *states = running.launch->memory->state(address);
    size_t written = 0;
    for (size_t i = 0; i < size; i++) {
        if (!(states[i] & byte_allocated)) outside_allocations(access, address, size);
        written += (states[i] & byte_written) != 0;
        if (access == Access::write) states[i] |= byte_written;
    }
    count_global<access>(size);
    return written;
}

inline void check_shared_bounds(Access access, size_t offset, size_t size) {
    if (offset < static_shared_offset - page_size) {
        Span dynamic{dynamic_shared_offset, running.launch->dynamic_shared_bytes};
        if (dynamic.contains(offset, size)) return;
        fault(Fault::out_of_bounds, "%zu-byte %s at byte %td of %zu of dynamic shared memory", size,
              name_of(access), static_cast<ptrdiff_t>(offset - dynamic.start), dynamic.size);
    }
    const std::vector<uint8_t> &is_variable = running.launch->module->is_shared_variable;
    if (is_variable[offset] && is_variable[offset + size - 1]) return;
    fault(Fault::out_of_bounds, "%zu-byte %s outside every shared variable", size, name_of(access));
}

} // namespace

template <Access access> void check_range(uintptr_t address, size_t size, size_t alignment, bool is_struct) {
    const Module &module = *running.launch->module;
    Span shared{running.block->shared.start(), module.is_shared_variable.size()};
    bool is_shared = shared.contains(address, size);
    if (!is_shared && !running.global.contains(address, size)) {
        bool is_local = access != Access::atomic && running.stack.contains(address, size);
        if (size == 0 || is_local || module.image.contains(address, size)) return;
        fault(Fault::out_of_bounds, "%zu-byte %s at %#zx, which is not this device's memory", size,
              name_of(access), address);
    }
    if (size == 0) return;
    const char *space = is_shared ? "shared" : "global";
    if (address & (alignment - 1)) {
        fault(Fault::misaligned, "%zu-byte %s of %s memory at %#zx", size, name_of(access), space, address);
    }
    size_t written;
    if (is_shared) {
        check_shared_bounds(access, address - shared.start, size);
        written = running.block->shared.record<access>(running.thread, address - shared.start, size);
    } else {
        written = record_global<access>(address, size);
    }
    if (access != Access::write && written < (is_struct ? 1 : size)) {
        fault(Fault::unwritten, "%zu-byte %s of %s memory at %#zx", size, name_of(access), space, address);
    }
}

template void check_range<Access::read>(uintptr_t, size_t, size_t, bool);
template void check_range<Access::write>(uintptr_t, size_t, size_t, bool);
template void check_range<Access::atomic>(uintptr_t, size_t, size_t, bool);

void not_global(const void *address) {
    fault(Fault::out_of_bounds, "global store at %p, which is not global memory", address);
}

void misaligned_vector(unsigned long address, unsigned size) {
    fault(Fault::misaligned, "%u-byte vector at %#lx", size, address);
}

void *dynamic_shared() {
    return reinterpret_cast<void *>(running.block->shared.start() + dynamic_shared_offset);
}

} // namespace emulator

unsigned __isGlobal(const void *address) {
    return emulator::running.global.contains(reinterpret_cast<uintptr_t>(address), 1);
}
