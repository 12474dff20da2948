// The kernels that nvcc's host code registers, and their launches. Their machine code is of no use
// here, so they are compiled again from the `.cu` file that lies beside the program.

#include <fatbinary_section.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "compiler/host_compiler.h"
#include "image.h"
#include "runtime/runtime.h"

using namespace emulator;

namespace {

// What nvcc made of one file.
struct FatBinary {
    const __fatBinC_Wrapper_t *wrapper;
    std::string image;
    std::map<int, CUmodule> modules; // By device.
};

struct Registry {
    std::mutex lock;
    std::deque<FatBinary> binaries;
    std::map<const void *, std::pair<FatBinary *, std::string>> kernels; // By the host's stub.
};

Registry &registry = *new Registry;

std::string cubin_of(const FatBinary &binary) {
    // The header has two words, and the second is the length of the rest.
    const unsigned long long *header = binary.wrapper->data;
    std::string_view contents(reinterpret_cast<const char *>(header + 2), header[1]);
    size_t start = contents.find(ELFMAG);
    if (start == contents.npos || start % 8) die("give nvcc -arch=sm_90 and -no-compress");
    return std::string(contents.substr(start));
}

std::string compile(const FatBinary &binary, const std::string &kernel) {
    namespace fs = std::filesystem;
    for (const fs::path &path : fs::directory_iterator(fs::read_symlink("/proc/self/exe").parent_path())) {
        if (path.extension() != ".cu") continue;
        std::string source = (std::ostringstream() << std::ifstream(path).rdbuf()).str(), log;
        if (source.find(") " + kernel + "(") == source.npos) continue;
        auto image = compile_for_host({path, source, {"-arch=sm_90"}, cubin_of(binary)}, log);
        if (!image) die(log);
        return *image;
    }
    die("no .cu file beside the program defines " + kernel);
}

CUfunction function_of(const void *stub) {
    std::lock_guard guard(registry.lock);
    require(registry.kernels.count(stub), CUDA_ERROR_INVALID_HANDLE);
    auto &[binary, name] = registry.kernels[stub];
    if (binary->image.empty()) binary->image = compile(*binary, name);
    CUmodule &module = binary->modules[current_device];
    if (!module) relay(cuModuleLoadData(&module, binary->image.data()));
    CUfunction function;
    relay(cuModuleGetFunction(&function, module, name.c_str()));
    return function;
}

} // namespace

EXPORT void **__cudaRegisterFatBinary(const __fatBinC_Wrapper_t *wrapper) {
    std::lock_guard guard(registry.lock);
    return reinterpret_cast<void **>(&registry.binaries.emplace_back(FatBinary{wrapper, {}, {}}));
}

EXPORT void __cudaRegisterFunction(FatBinary *binary, const void *stub, char *, const char *name) {
    std::lock_guard guard(registry.lock);
    registry.kernels[stub] = {binary, name};
}

// Modules load at their first use, and stay.
EXPORT void __cudaRegisterFatBinaryEnd() {}
EXPORT void __cudaUnregisterFatBinary() {}

// nvcc's stubs name these, but call them only for `<<<…>>>` and for managed variables.
#define NOT_EMULATED(name) EXPORT void name() { die(#name " is not emulated"); }
NOT_EMULATED(__cudaGetKernel)
NOT_EMULATED(__cudaInitModule)
NOT_EMULATED(__cudaLaunchKernel)
NOT_EMULATED(__cudaPopCallConfiguration)

cudaError_t cudaFuncSetAttribute(const void *stub, cudaFuncAttribute attribute, int value) {
    return runtime_entry([&] {
        relay(cuFuncSetAttribute(function_of(stub), static_cast<CUfunction_attribute>(attribute), value));
    });
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **parameters,
                             size_t shared_bytes, cudaStream_t stream) {
    return runtime_entry([&] {
        relay(cuLaunchKernel(function_of(stub), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                             shared_bytes, stream, parameters, nullptr));
    });
}
