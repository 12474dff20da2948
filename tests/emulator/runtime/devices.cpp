// The runtime's devices, streams and errors.

#include <utility>

#include "runtime/runtime.h"

using namespace emulator;

cudaError_t cudaGetDevice(int *device) {
    return runtime_entry([&] { out(device) = current_device; });
}

cudaError_t cudaSetDevice(int device) {
    return runtime_entry([&] { relay(cuDeviceGet(&current_device, device)); });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    return runtime_entry([&] {
        relay(cuDeviceGetAttribute(value, static_cast<CUdevice_attribute>(attribute), device));
    });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return runtime_entry([&] { relay(cuStreamCreate(stream, flags)); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return runtime_entry([&] { relay(cuStreamDestroy(stream)); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return runtime_entry([&] { relay(cuStreamSynchronize(stream)); });
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char *cudaGetErrorName(cudaError_t error) {
    const char *text;
    return cuGetErrorName(static_cast<CUresult>(error), &text) ? "unrecognized error code" : text;
}

const char *cudaGetErrorString(cudaError_t error) {
    const char *text;
    return cuGetErrorString(static_cast<CUresult>(error), &text) ? "unrecognized error code" : text;
}
