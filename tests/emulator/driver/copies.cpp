// Copies and fills.

#include "driver/driver.h"

using namespace emulator;

namespace {

struct DeviceBytes {
    void *bytes;
    uint8_t *states;
};

// The range must lie within one allocation that has not been given to a free.
DeviceBytes device_bytes(CUdeviceptr address, size_t size) {
    for (CUctx_st &device : driver.devices) {
        const Allocation *allocation = device.memory.at_or_before(address);
        if (allocation && allocation->span.contains(address, size) && !allocation->free_is_queued) {
            return {reinterpret_cast<void *>(address), device.memory.state(address)};
        }
    }
    throw CUDA_ERROR_INVALID_VALUE;
}

// Refuses device memory, and a range that runs off the end of pinned memory.
bool is_pinned(const void *host, size_t size) {
    auto address = reinterpret_cast<uintptr_t>(host);
    require(host);
    for (const CUctx_st &device : driver.devices) require(!device.memory.addresses().contains(address));
    auto after = driver.pinned.upper_bound(address);
    if (after == driver.pinned.begin()) return false;
    Span pinned{std::prev(after)->first, std::prev(after)->second};
    if (!pinned.contains(address)) return false;
    require(pinned.contains(address, size));
    return true;
}

enum class Mode { blocking, asynchronous };

void queue_host_copy(const void *host, size_t size, CUstream_st &stream, Mode mode,
                     std::function<void()> copy) {
    bool pinned = is_pinned(host, size);
    driver.queue.push(stream, std::move(copy));
    if (!pinned) counters.pageable_bytes += size;
    if (!pinned || mode == Mode::blocking) {
        counters.waits++;
        driver.queue.run_all();
    }
}

// Runs the body of an entry point that moves `size` bytes, unless there are none.
template <class Body> CUresult transfer(size_t size, CUstream handle, Body body) {
    return entry([&] {
        current_context();
        CUstream_st &stream = stream_of(handle);
        if (size) body(stream);
    });
}

CUresult copy_in(CUdeviceptr to, const void *from, size_t size, CUstream handle, Mode mode) {
    return transfer(size, handle, [&](CUstream_st &stream) {
        queue_host_copy(from, size, stream, mode, [target = device_bytes(to, size), from, size] {
            std::memcpy(target.bytes, from, size);
            std::memset(target.states, byte_allocated | byte_written, size);
        });
        counters.bytes_in += size;
    });
}

CUresult copy_out(void *to, CUdeviceptr from, size_t size, CUstream handle, Mode mode) {
    return transfer(size, handle, [&](CUstream_st &stream) {
        queue_host_copy(to, size, stream, mode, [source = device_bytes(from, size), to, size] {
            if (auto hole = static_cast<uint8_t *>(std::memchr(source.states, byte_allocated, size))) {
                std::fprintf(stderr, "emulated GPU: copy to the host: unwritten: byte %td of %zu\n",
                             hole - source.states, size);
                sticky_fault = Fault::unwritten;
            } else {
                std::memcpy(to, source.bytes, size);
            }
        });
        counters.bytes_out += size;
    });
}

} // namespace

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
    return copy_in(to, from, size, nullptr, Mode::blocking);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return copy_in(to, from, size, stream, Mode::asynchronous);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
    return copy_out(to, from, size, nullptr, Mode::blocking);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy_out(to, from, size, stream, Mode::asynchronous);
}

// As on a device, neither this nor cuMemsetD8 makes the host wait.
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return cuMemcpyDtoDAsync(to, from, size, nullptr);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream handle) {
    return transfer(size, handle, [&](CUstream_st &stream) {
        DeviceBytes target = device_bytes(to, size), source = device_bytes(from, size);
        require(to + size <= from || from + size <= to);
        driver.queue.push(stream, [=] {
            std::memcpy(target.bytes, source.bytes, size);
            std::memcpy(target.states, source.states, size);
        });
        counters.bytes_copied += size;
    });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char byte, size_t size) {
    return cuMemsetD8Async(to, byte, size, nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream handle) {
    return transfer(size, handle, [&](CUstream_st &stream) {
        driver.queue.push(stream, [target = device_bytes(to, size), byte, size] {
            std::memset(target.bytes, byte, size);
            std::memset(target.states, byte_allocated | byte_written, size);
        });
    });
}
