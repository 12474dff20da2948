// The GPU of a call, and its memory. A helper that fails records why, and throws `nk_failed`.

struct nk_failed {};

[[noreturn]] static void nk_stop(nk_call *call, const char *place, nikola_status status, const char *why) {
  nk_refuse(call, place, status, why);
  throw nk_failed();
}

// CUDA also keeps an error for the thread, where the caller would take it for one of their own.
static bool nk_succeeded(cudaError_t error) {
  if (error != cudaSuccess) cudaGetLastError();
  return error == cudaSuccess;
}

struct nk_gpu {
  nk_call *call;
  cudaStream_t stream;
  int number;
  bool has_pools;
  i64 multiprocessors, bytes;
  // The most that a kernel takes, which leaves room for a second block.
  i64 dynamic_shared_bytes;

  explicit nk_gpu(nk_call *call)
      : call(call), stream(call->context ? (cudaStream_t)call->context->stream : nullptr) {
    check(cudaGetDevice(&number));
    has_pools = attribute(cudaDevAttrMemoryPoolsSupported);
    multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
    i64 shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    dynamic_shared_bytes = nk_max_i64(shared_bytes / 2 - (2 << 10), 32 << 10);
    bytes = total_bytes();
  }

  void check(cudaError_t error) const {
    if (nk_succeeded(error)) return;
    char why[256];
    snprintf(why, sizeof why, "CUDA reports %s: %s", cudaGetErrorName(error), cudaGetErrorString(error));
    bool is_fault = error == cudaErrorIllegalAddress || error == cudaErrorMisalignedAddress ||
                    error == cudaErrorLaunchFailure || error == cudaErrorInvalidValue;
    nikola_status otherwise = is_fault ? NIKOLA_INTERNAL : NIKOLA_UNAVAILABLE;
    nk_stop(call, call->name, error == cudaErrorMemoryAllocation ? NIKOLA_MEMORY : otherwise, why);
  }

  int attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, number));
    return value;
  }

  // It is slow to ask, so each thread remembers the answer for its last GPU.
  i64 total_bytes() const {
    static thread_local int asked = -1;
    static thread_local size_t total;
    size_t available;
    if (asked != number) check(cudaMemGetInfo(&available, &total));
    asked = number;
    return (i64)total;
  }

  cudaPointerAttributes locate(const void *data) const {
    cudaPointerAttributes where;
    check(cudaPointerGetAttributes(&where, data));
    return where;
  }

  // Whether kernels can use the caller's array `name` where it is.
  bool holds(const void *data, const char *name) const {
    cudaPointerAttributes where = locate(data);
    if (where.type == cudaMemoryTypeDevice && where.device != number)
      nk_stop(call, name, NIKOLA_ARGUMENT, "its memory is on another GPU than this thread's current one");
    return where.type == cudaMemoryTypeDevice || where.type == cudaMemoryTypeManaged;
  }

  void wait() const { check(cudaStreamSynchronize(stream)); }

  void clear(void *data, size_t size) const {
    if (size) check(cudaMemsetAsync(data, 0, size, stream));
  }

  void copy(void *to, const void *from, size_t size, cudaMemcpyKind kind) const {
    if (size && to != from) check(cudaMemcpyAsync(to, from, size, kind, stream));
  }

  void download(void *to, const void *from, size_t size) const {
    copy(to, from, size, cudaMemcpyDeviceToHost);
    wait();
  }
};

// It frees in the stream's order, so kernels that are queued may still use the memory.
struct nk_freer {
  const nk_gpu *gpu;

  void operator()(void *data) const {
    if (!gpu->has_pools) nk_succeeded(cudaStreamSynchronize(gpu->stream));
    nk_succeeded(gpu->has_pools ? cudaFreeAsync(data, gpu->stream) : cudaFree(data));
  }
};
typedef std::unique_ptr<void, nk_freer> nk_memory;

// Room for `count` elements, or null if there are none. `place` is what needs it.
static nk_memory nk_reserve(const nk_gpu &gpu, const char *place, i64 count, i64 size) {
  const u64 bytes = nk_bytes(count, size);
  void *data = nullptr;
  auto attempt = [&] {
    cudaError_t error = gpu.has_pools ? cudaMallocAsync(&data, bytes, gpu.stream) : cudaMalloc(&data, bytes);
    if (error != cudaErrorMemoryAllocation) gpu.check(error);
    return nk_succeeded(error);
  };
  // What has been freed can be put together anew only once the work before that has ended.
  if (bytes == 0 || (bytes <= (u64)gpu.bytes && (attempt() || (gpu.wait(), attempt()))))
    return nk_memory(data, {&gpu});

  char where[32];
  snprintf(where, sizeof where, " on GPU %d", gpu.number);
  nk_failure failure = nk_no_memory;
  failure.tail = where;
  const int64_t request[] = {count, size};
  nk_fail_at(gpu.call, place, &failure, request, 2);
  throw nk_failed();
}
