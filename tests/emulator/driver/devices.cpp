// Starting up, devices and contexts.

#include "device/shared_memory.h"
#include "driver/driver.h"

using namespace emulator;

namespace {

thread_local CUcontext bound_context;

int attribute_value(CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return architecture_major;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return architecture_minor;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return warp_size;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return max_block_size;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return max_block_size;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return max_grid_size;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK: return 65536;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 65536;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return default_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return max_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return 228 << 10;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 50 << 20;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return number_from_environment("NIKOLA_EMULATOR_POOLS", 1);
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: return 1;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: return 0;
    default:
        std::fprintf(stderr, "emulated GPU: device attribute %d is not emulated\n", attribute);
        throw CUDA_ERROR_INVALID_VALUE;
    }
}

} // namespace

CUctx_st &emulator::device_at(CUdevice ordinal) {
    require(static_cast<size_t>(ordinal) < driver.devices.size(), CUDA_ERROR_INVALID_DEVICE);
    return driver.devices[ordinal];
}

CUctx_st &emulator::current_context() {
    require(bound_context, CUDA_ERROR_INVALID_CONTEXT);
    require(bound_context->retained, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    return *bound_context;
}

CUresult cuInit(unsigned flags) {
    std::lock_guard guard(driver.lock);
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    if (driver.devices.empty()) {
        int count = number_from_environment("NIKOLA_EMULATOR_DEVICES", 2);
        size_t capacity = number_from_environment("NIKOLA_EMULATOR_MEMORY", size_t{2} << 30);
        for (int i = 0; i < count; i++) driver.devices.push_back({i, 0, GlobalMemory(capacity)});
    }
    return driver.devices.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    if (!version) return CUDA_ERROR_INVALID_VALUE;
    *version = number_from_environment("NIKOLA_EMULATOR_DRIVER", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    return entry_despite_fault([&] { out(count) = driver.devices.size(); });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    return entry_despite_fault([&] { out(device) = device_at(ordinal).ordinal; });
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    return entry_despite_fault([&] {
        device_at(device);
        require(name && size > 0);
        std::snprintf(name, size, "Emulated GPU");
    });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    return entry_despite_fault([&] {
        device_at(device);
        out(value) = attribute_value(attribute);
    });
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
    return entry_despite_fault([&] { out(bytes) = device_at(device).memory.capacity(); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    return entry([&] {
        out(context) = &device_at(device);
        (*context)->retained++;
    });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    return entry_despite_fault([&] {
        require(device_at(device).retained, CUDA_ERROR_INVALID_CONTEXT);
        device_at(device).retained--;
    });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    return entry_despite_fault([&] { out(context) = bound_context; });
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return entry_despite_fault([&] {
        bool known = !context;
        for (const CUctx_st &device : driver.devices) known |= context == &device;
        require(known, CUDA_ERROR_INVALID_CONTEXT);
        bound_context = context;
    });
}

CUresult cuCtxGetDevice(CUdevice *device) {
    return entry([&] { out(device) = current_context().ordinal; });
}

// The real NVRTC loads the driver too, and asks for its private cache. Refused, it does without.
CUresult cuGetExportTable(const void **table, const CUuuid *) {
    if (table) *table = nullptr;
    return CUDA_ERROR_NOT_SUPPORTED;
}
