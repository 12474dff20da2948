// The queue, streams and events.

#include <algorithm>

#include "driver/driver.h"

using namespace emulator;

namespace {

constexpr size_t max_pending = 1024;

void wait_for(uint64_t position) {
    counters.waits++;
    driver.queue.run_until(position);
}

} // namespace

void Queue::push(CUstream_st &stream, std::function<void()> work) {
    if (pending_.size() == max_pending) run_until(done_ + 1);
    pending_.push_back(std::move(work));
    stream.position = end();
}

void Queue::run_until(uint64_t position) {
    for (; done_ < position && sticky_fault == Fault::none; done_++) {
        pending_.front()();
        pending_.pop_front();
    }
    require_no_fault();
}

CUstream_st &emulator::stream_of(CUstream handle) {
    if (handle && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) {
        return driver.streams[handle];
    }
    static CUstream_st null_stream;
    return null_stream = {&current_context(), driver.queue.end()};
}

CUresult cuCtxSynchronize() {
    return entry([&] { wait_for(stream_of(nullptr).position); });
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return entry([&] {
        require(flags <= CU_STREAM_NON_BLOCKING);
        out(stream) = driver.streams.add({&current_context(), 0});
    });
}

CUresult cuStreamDestroy(CUstream stream) {
    return entry([&] { driver.streams.remove(stream); });
}

CUresult cuStreamSynchronize(CUstream stream) {
    return entry([&] { wait_for(stream_of(stream).position); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
    return entry([&] {
        uint64_t &position = stream_of(stream).position;
        position = std::max(position, driver.events[event].position);
    });
}

CUresult cuEventCreate(CUevent *event, unsigned) {
    return entry([&] { out(event) = driver.events.add({&current_context(), 0}); });
}

CUresult cuEventDestroy(CUevent event) {
    return entry([&] { driver.events.remove(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return entry([&] {
        require(driver.events[event].context == stream_of(stream).context, CUDA_ERROR_INVALID_HANDLE);
        event->position = stream_of(stream).position;
    });
}

CUresult cuEventSynchronize(CUevent event) {
    return entry([&] { wait_for(driver.events[event].position); });
}
