// The driver's state, and what its entry points have in common.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "counters.h"
#include "device/fault.h"
#include "device/module.h"

// cuda.h declares these handles' types and leaves them for the driver to define.

// A device and its primary context, which is the only one it has.
struct CUctx_st {
    int ordinal;
    unsigned retained;
    emulator::GlobalMemory memory;
};

// `position` is how much of the queue must run for a stream to be idle, or an event to have passed.
struct CUstream_st {
    CUcontext context;
    uint64_t position;
};

struct CUevent_st {
    CUcontext context;
    uint64_t position;
};

struct CUmemPoolHandle_st {
    CUcontext context;
};

struct CUfunc_st {
    CUmodule module;
    const emulator::KernelEntry *kernel;
    size_t max_dynamic_shared_bytes;
};

struct CUmod_st {
    CUcontext context;
    std::unique_ptr<emulator::Module> code;
    std::map<std::string, CUfunction> functions;
};

namespace emulator {

constexpr int architecture_major = 9, architecture_minor = 0;
constexpr size_t default_shared_bytes = 48 << 10;
constexpr unsigned max_grid_size = 0x7fffffff;

// An entry point's failure, thrown to `entry`.
inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
    if (!condition) throw otherwise;
}

// Owns the objects of one kind, so that a stale handle is an error and not a crash.
template <class T> class Handles {
public:
    T *add(T object) {
        auto owned = std::make_unique<T>(std::move(object));
        T *handle = owned.get();
        objects_[handle] = std::move(owned);
        return handle;
    }

    T &operator[](T *handle) const {
        require(objects_.count(handle), CUDA_ERROR_INVALID_HANDLE);
        return *handle;
    }

    void remove(T *handle) { require(objects_.erase(handle), CUDA_ERROR_INVALID_HANDLE); }

private:
    std::map<T *, std::unique_ptr<T>> objects_;
};

// The work of every stream, in the order given. It runs as late as it can.
class Queue {
public:
    void push(CUstream_st &stream, std::function<void()> work);
    // Both throw if there has been a fault.
    void run_until(uint64_t position);
    void run_all() { run_until(end()); }
    uint64_t end() const { return done_ + pending_.size(); }

private:
    uint64_t done_ = 0;
    std::deque<std::function<void()>> pending_;
};

struct Driver {
    std::mutex lock;
    std::deque<CUctx_st> devices; // Empty until cuInit.
    Handles<CUstream_st> streams;
    Handles<CUevent_st> events;
    Handles<CUmemPoolHandle_st> pools;
    Handles<CUmod_st> modules;
    Handles<CUfunc_st> functions;
    std::map<uintptr_t, size_t> pinned; // Start and size.
    Queue queue;
    uint64_t seed = number_from_environment("NIKOLA_EMULATOR_SEED", 0);
    uint64_t launches_since_seed = 0;
};

// Never destroyed, since other threads may still call in while the process exits.
inline Driver &driver = *new Driver;

void require_no_fault();
CUctx_st &device_at(CUdevice ordinal);
CUctx_st &current_context();

// The null stream is the current context's, and follows all the work that is queued.
CUstream_st &stream_of(CUstream handle);

// Runs the body of an entry point that works even after a fault.
template <class Body> CUresult entry_despite_fault(Body body) {
    std::lock_guard guard(driver.lock);
    if (driver.devices.empty()) return CUDA_ERROR_NOT_INITIALIZED;
    try {
        body();
        return CUDA_SUCCESS;
    } catch (CUresult error) {
        return error;
    }
}

// Runs the body of an entry point.
template <class Body> CUresult entry(Body body) {
    return entry_despite_fault([&] {
        require_no_fault();
        body();
    });
}

// The place for an entry point's answer.
template <class T> T &out(T *pointer) {
    require(pointer);
    return *pointer;
}

} // namespace emulator
