// Modules, functions and launches.

#include "device/scheduler.h"
#include "driver/driver.h"
#include "image.h"

using namespace emulator;

namespace {

constexpr size_t max_parameter_bytes = 4096;

std::vector<unsigned long long> copy_parameters(const KernelEntry &kernel, void **pointers) {
    std::vector<unsigned long long> parameters(kernel.parameter_count);
    require(parameters.size() * sizeof parameters[0] <= max_parameter_bytes);
    for (size_t i = 0; i < parameters.size(); i++) {
        require(pointers && pointers[i]);
        std::memcpy(&parameters[i], pointers[i], sizeof parameters[i]);
    }
    return parameters;
}

} // namespace

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return entry([&] {
        CUctx_st &context = current_context();
        require(module && image);
        auto bytes = static_cast<const char *>(image);
        bool is_ptx = !std::strncmp(bytes, "//", 2);
        std::string compiled;
        if (is_ptx) {
            // The real compiler is CUDA 13.0, whose PTX no older driver reads.
            int version = 0;
            cuDriverGetVersion(&version);
            require(version >= 13000, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
            compiled = image_in(bytes);
            require(!compiled.empty(), CUDA_ERROR_INVALID_PTX);
            bytes = compiled.data();
        }
        ImageHeader header;
        require(!std::strncmp(bytes, header.expected_magic, sizeof header.magic), CUDA_ERROR_INVALID_IMAGE);
        std::memcpy(&header, bytes, sizeof header);
        uint64_t own = 10 * architecture_major + architecture_minor;
        require(is_ptx ? header.architecture <= own : header.architecture == own,
                CUDA_ERROR_NO_BINARY_FOR_GPU);
        std::unique_ptr<Module> code = Module::load({bytes + sizeof header, header.length});
        require(code != nullptr, CUDA_ERROR_INVALID_IMAGE);

        CUmodule loaded = *module = driver.modules.add({&context, std::move(code), {}});
        for (const KernelEntry *kernel = loaded->code->kernels; kernel->name; kernel++) {
            size_t room = default_shared_bytes - kernel->static_shared_bytes;
            loaded->functions[kernel->name] = driver.functions.add({loaded, kernel, room});
        }
    });
}

CUresult cuModuleUnload(CUmodule module) {
    return entry([&] {
        const auto &functions = driver.modules[module].functions;
        driver.queue.run_all();
        for (const auto &[name, function] : functions) driver.functions.remove(function);
        driver.modules.remove(module);
    });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return entry([&] {
        require(name);
        require(driver.modules[module].functions.count(name), CUDA_ERROR_NOT_FOUND);
        out(function) = module->functions[name];
    });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return entry([&] {
        size_t room = max_shared_bytes - driver.functions[function].kernel->static_shared_bytes;
        if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) return;
        require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
        require(static_cast<size_t>(value) <= room);
        function->max_dynamic_shared_bytes = value;
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream handle, void **parameters, void **extra) {
    return entry([&] {
        current_context();
        CUstream_st &stream = stream_of(handle);
        const KernelEntry &kernel = *driver.functions[function].kernel;
        require(function->module->context == stream.context, CUDA_ERROR_INVALID_HANDLE);
        require(grid_x && grid_y && grid_z && block_x && block_y && block_z);
        require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1 && !extra,
                CUDA_ERROR_NOT_SUPPORTED);
        require(grid_x <= max_grid_size && block_x <= max_block_size && block_x <= kernel.max_threads);
        require(shared_bytes <= function->max_dynamic_shared_bytes);

        Launch launch{function->module->code.get(), &kernel, &stream.context->memory,
                      grid_x, block_x, shared_bytes, copy_parameters(kernel, parameters),
                      driver.seed, driver.launches_since_seed++};
        driver.queue.push(stream, [launch = std::move(launch)] { run_launch(launch); });
        counters.launches++;
        counters.blocks += grid_x;
        counters.shared_bytes += shared_bytes;
    });
}
