// Compiles CUDA source for the CPU, with g++.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace emulator {

struct Compilation {
    std::string name;
    std::string source;
    std::vector<std::string> options; // As given to NVRTC.
    std::string cubin;                // As made by the real NVRTC.
};

// Returns an image (see image.h), or adds to `log` why there is none.
std::optional<std::string> compile_for_host(const Compilation &compilation, std::string &log);

} // namespace emulator
