// A compiled program, loaded.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "device/global_memory.h"
#include "interface.h"

namespace emulator {

// A block's shared memory is laid out as a gap, the dynamic part, a gap, then the static variables.
constexpr size_t max_shared_bytes = 227 << 10;
constexpr size_t dynamic_shared_offset = (16 << 10) + 16;
constexpr size_t static_shared_offset = 272 << 10;

// Where a static variable goes, given the linker's offset for it. Multiplying leaves a gap after
// each, and an odd factor leaves it no better aligned than it was.
constexpr size_t shared_variable_offset(size_t linked) { return static_shared_offset + 3 * linked; }

class Module {
public:
    // Null if `object` cannot be loaded.
    static std::unique_ptr<Module> load(std::string_view object);
    Module(const Module &) = delete;
    ~Module();

    const KernelEntry *kernels = nullptr;
    // The module's own code and constants.
    Span image{};
    // For each byte of a block's shared memory, whether a static variable is there.
    std::vector<uint8_t> is_shared_variable;

private:
    explicit Module(void *library) : library_(library) {}

    void *library_;
};

} // namespace emulator
