// The runtime's allocations and copies.

#include <unistd.h>

#include <atomic>

#include "runtime/runtime.h"

using namespace emulator;

namespace {

// What the runtime has allocated and not been asked to free. It must be nothing at the end.
struct Outstanding {
    std::atomic<int64_t> blocks;

    ~Outstanding() {
        if (blocks == 0 || sticky_fault != Fault::none) return;
        std::fprintf(stderr, "emulated GPU: leak: %ld allocations were never freed\n", blocks.load());
        _exit(EXIT_FAILURE);
    }
} outstanding;

CUdeviceptr address_of(const void *pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

void require_pools() {
    int has_pools;
    relay(cuDeviceGetAttribute(&has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, current_device));
    require(has_pools, CUDA_ERROR_NOT_SUPPORTED);
}

} // namespace

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    return runtime_entry([&] { relay(cuMemGetInfo(available, total)); });
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    return runtime_entry([&] {
        out(pointer) = nullptr;
        if (size) relay(cuMemAlloc(reinterpret_cast<CUdeviceptr *>(pointer), size));
        outstanding.blocks += size > 0;
    });
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    return runtime_entry([&] {
        require_pools();
        relay(cuMemAllocAsync(reinterpret_cast<CUdeviceptr *>(pointer), size, stream));
        outstanding.blocks += size > 0;
    });
}

cudaError_t cudaFree(void *pointer) {
    return runtime_entry([&] {
        relay(cuMemFree(address_of(pointer)));
        outstanding.blocks -= pointer != nullptr;
    });
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return runtime_entry([&] {
        require_pools();
        relay(cuMemFreeAsync(address_of(pointer), stream));
        outstanding.blocks -= pointer != nullptr;
    });
}

// A pointer that does not match `kind` is refused, where the real runtime leaves that undefined.
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return runtime_entry([&] {
        switch (kind) {
        case cudaMemcpyHostToDevice: return relay(cuMemcpyHtoDAsync(address_of(to), from, size, stream));
        case cudaMemcpyDeviceToHost: return relay(cuMemcpyDtoHAsync(to, address_of(from), size, stream));
        case cudaMemcpyDeviceToDevice:
            return relay(cuMemcpyDtoDAsync(address_of(to), address_of(from), size, stream));
        default: throw CUDA_ERROR_NOT_SUPPORTED;
        }
    });
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream) {
    return runtime_entry([&] { relay(cuMemsetD8Async(address_of(to), byte, size, stream)); });
}

// To ask about memory that has been freed is undefined, so it is refused.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    return runtime_entry([&] {
        std::lock_guard guard(driver.lock);
        out(attributes) = {};
        attributes->device = cudaInvalidDeviceId;
        for (CUctx_st &device : driver.devices) {
            if (!device.memory.addresses().contains(address_of(pointer))) continue;
            const Allocation *allocation = device.memory.at_or_before(address_of(pointer));
            require(allocation && allocation->span.contains(address_of(pointer)) &&
                    !allocation->free_is_queued);
            attributes->type = cudaMemoryTypeDevice;
            attributes->device = device.ordinal;
            if (device.ordinal == current_device) attributes->devicePointer = const_cast<void *>(pointer);
        }
    });
}
