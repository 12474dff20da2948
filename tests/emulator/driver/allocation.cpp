// Device memory, pools and pinned host memory.

#include "driver/driver.h"

using namespace emulator;

namespace {

CUdeviceptr allocate_on(CUctx_st &device, size_t size, bool pooled) {
    Allocation *allocation = device.memory.allocate(size, pooled);
    if (!allocation) {
        driver.queue.run_all(); // It may hold frees.
        allocation = device.memory.allocate(size, pooled);
    }
    require(allocation, CUDA_ERROR_OUT_OF_MEMORY);
    if (pooled) {
        counters.live_blocks++;
        counters.live_bytes += size;
    }
    return allocation->span.start;
}

void queue_free(CUdeviceptr address, CUstream_st &stream) {
    if (!address) return;
    for (CUctx_st &device : driver.devices) {
        Allocation *allocation = device.memory.at_or_before(address);
        if (!allocation || allocation->span.start != address) continue;
        require(!allocation->free_is_queued);
        allocation->free_is_queued = true;
        if (allocation->pooled) {
            counters.live_blocks--;
            counters.live_bytes -= allocation->span.size;
        }
        return driver.queue.push(stream, [&device, address] { device.memory.release(address); });
    }
    throw CUDA_ERROR_INVALID_VALUE;
}

} // namespace

CUresult cuMemGetInfo(size_t *available, size_t *total) {
    return entry([&] {
        out(available) = current_context().memory.available();
        out(total) = current_context().memory.capacity();
    });
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    return entry([&] {
        CUctx_st &device = current_context();
        require(address && size);
        *address = allocate_on(device, size, false);
    });
}

CUresult cuMemFree(CUdeviceptr address) {
    return entry([&] {
        queue_free(address, stream_of(nullptr));
        driver.queue.run_all();
    });
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
    return entry([&] {
        CUctx_st &device = *stream_of(stream).context;
        out(address) = size ? allocate_on(device, size, true) : 0;
    });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream) {
    return entry([&] {
        stream_of(stream);
        CUctx_st &device = *driver.pools[pool].context;
        out(address) = size ? allocate_on(device, size, true) : 0;
    });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    return entry([&] { queue_free(address, stream_of(stream)); });
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    return entry([&] {
        require(properties && properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE);
        out(pool) = driver.pools.add({&device_at(properties->location.id)});
    });
}

// A pool keeps nothing back, so neither its attributes nor trimming has any effect.
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute, void *value) {
    return entry([&] {
        driver.pools[pool];
        require(value);
    });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t) {
    return entry([&] { driver.pools[pool]; });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    return entry([&] { driver.pools.remove(pool); });
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned) {
    return entry([&] {
        current_context();
        out(pointer) = nullptr;
        if (!size) return;
        require(posix_memalign(pointer, page_size, size) == 0, CUDA_ERROR_OUT_OF_MEMORY);
        // So that reading it before a copy has landed does not give plausible zeros.
        std::memset(*pointer, 0xa5, size);
        driver.pinned[reinterpret_cast<uintptr_t>(*pointer)] = size;
    });
}

CUresult cuMemFreeHost(void *pointer) {
    return entry([&] {
        if (!pointer) return;
        require(driver.pinned.erase(reinterpret_cast<uintptr_t>(pointer)));
        driver.queue.run_all();
        std::free(pointer);
    });
}
