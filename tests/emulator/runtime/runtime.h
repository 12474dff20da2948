// What the entry points of the runtime API have in common. They are written on the driver's.
#pragma once

#include "driver/driver.h"

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

namespace emulator {

inline thread_local int current_device;
inline thread_local cudaError_t last_error;

// Passes on the failure of a driver's entry point.
inline void relay(CUresult result) { require(result == CUDA_SUCCESS, result); }

// Runs the body of an entry point on this thread's device. Each code that the driver returns has
// the same number in the runtime.
template <class Body> cudaError_t runtime_entry(Body body) {
    try {
        CUcontext context;
        relay(cuInit(0));
        relay(cuDevicePrimaryCtxRetain(&context, current_device));
        relay(cuCtxSetCurrent(context));
        body();
        return cudaSuccess;
    } catch (CUresult error) {
        return last_error = static_cast<cudaError_t>(error);
    }
}

} // namespace emulator
