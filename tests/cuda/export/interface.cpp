// Calls the programs of interface.rs. With the argument `absent` there is no GPU, and with `small`
// there are two, which have 1 MiB each and no other user.

#include <cuda_runtime.h>

#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include "scale.h"
#include "scale_on_cpu.h"
#include "widen.h"

static thread_local nikola_context context;

#define CHECK(condition)                                                            \
  if (!(condition)) {                                                               \
    std::fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, context.message); \
    std::abort();                                                                   \
  }
#define CUDA(call) CHECK((call) == cudaSuccess)
#define FAILS(call, status, words) CHECK((call) == (status) && std::strstr(context.message, words))

typedef std::vector<float> Floats;
static const Floats inputs = {1, 2, 3, 4, 5};

static float *upload(const Floats &values) {
  float *data;
  CUDA(cudaMalloc(&data, 4 * values.size()));
  CUDA(cudaMemcpyAsync(data, values.data(), 4 * values.size(), cudaMemcpyHostToDevice, 0));
  CUDA(cudaStreamSynchronize(0));
  return data;
}

template <class T> static std::vector<T> download(const T *data, size_t count) {
  std::vector<T> values(count);
  CUDA(cudaMemcpyAsync(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost, 0));
  CUDA(cudaStreamSynchronize(0));
  return values;
}

static void the_cpu_and_the_gpu_agree(float k) {
  nikola_f32_array found = {}, wanted = {};
  CHECK(scale(nullptr, inputs.data(), 5, k, &found) == NIKOLA_OK);
  CHECK(scale_on_cpu(&context, inputs.data(), 5, k, &wanted) == NIKOLA_OK);
  CHECK(found.shape[0] == 5 && std::memcmp(found.data, wanted.data, 20) == 0);
  scale_free(found.data);
  scale_on_cpu_free(wanted.data);
}

static void arrays_on_the_gpu_are_used_where_they_are() {
  float *xs = upload(inputs), *ys = upload(Floats(6, -1));
  nikola_f32_array result = {ys + 1, 5, {}};
  CHECK(scale(&context, xs + 1, 4, 4, &result) == NIKOLA_OK && result.data == ys + 1);
  CHECK(download(ys, 6) == Floats({-1, 4, 6, 8, 10, -1}));
  CHECK(scale(&context, inputs.data(), 5, 2, &result) == NIKOLA_OK && download(ys + 1, 5) == inputs);

  result = {xs, 5, {}};
  CHECK(scale(&context, xs, 5, 6, &result) == NIKOLA_OK);
  result = {xs + 1, 4, {}};
  FAILS(scale(&context, xs, 4, 6, &result), NIKOLA_ARGUMENT, "overlaps");
  result = {ys, 4, {}};
  FAILS(scale(&context, xs, 5, 6, &result), NIKOLA_SHAPE, "room for 4");
  CHECK(result.shape[0] == 5 && download(xs, 5) == Floats({3, 6, 9, 12, 15}));

  nikola_f64_array kept = {};
  nikola_u8_array same = {};
  FAILS(widen(&context, nullptr, 0, &kept, &same, (int64_t *)ys), NIKOLA_ARGUMENT, "on the host");
  CUDA(cudaFree(xs));
  CUDA(cudaFree(ys));
}

static void a_call_follows_its_stream() {
  cudaStream_t stream;
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  float *xs = upload(inputs);
  CUDA(cudaMemsetAsync(xs, 0, 8, stream));
  context.stream = stream, context.results_on_gpu = true;
  nikola_f32_array result = {};
  CHECK(scale(&context, xs, 5, 4, &result) == NIKOLA_OK && result.capacity == 5);
  CHECK(download(result.data, 5) == Floats({0, 0, 6, 8, 10}));
  scale_free(result.data);
  CUDA(cudaFree(xs));
  CUDA(cudaStreamDestroy(stream));
  context = {};
}

// The host halves 3 times the least subnormal, which is a tie.
static void the_callers_rounding_is_neither_used_nor_lost() {
  nikola_f32_array result = {};
  std::fesetround(FE_DOWNWARD);
  CHECK(scale(&context, inputs.data(), 1, 0x3p-149f, &result) == NIKOLA_OK);
  CHECK(std::fegetround() == FE_DOWNWARD && result.data[0] == 0x2p-149f);
  std::fesetround(FE_TONEAREST);
  scale_free(result.data);
}

static nikola_status widen_sevens(int64_t count) {
  const std::vector<uint8_t> xs(count, 7);
  nikola_f64_array kept = {};
  nikola_u8_array same = {};
  int64_t length = -1;
  const nikola_status status = widen(&context, xs.data(), count, &kept, &same, &length);
  if (status != NIKOLA_OK) {
    CHECK(!kept.data && !same.data && cudaGetLastError() == cudaSuccess);
    return status;
  }
  CHECK(length == count && kept.shape[0] == count);
  if (context.results_on_gpu) {
    CHECK(download(kept.data, count) == std::vector<double>(count, 7));
    CHECK(download(same.data, count) == xs);
  } else {
    CHECK(std::count(kept.data, kept.data + count, 7) == count);
    CHECK(std::equal(xs.begin(), xs.end(), same.data));
  }
  widen_free(kept.data);
  widen_free(same.data);
  return status;
}

// With more and more room, each of the call's allocations is in turn the one that fails.
static void a_full_gpu_is_a_status() {
  context.results_on_gpu = true;
  int failures = 0;
  for (size_t room = 0;; room += 128, failures++) {
    void *rest;
    CUDA(cudaMalloc(&rest, (1 << 20) - room));
    const nikola_status status = widen_sevens(1000);
    CUDA(cudaFree(rest));
    if (status == NIKOLA_OK) break;
    FAILS(status, NIKOLA_MEMORY, "on GPU 0");
  }
  CHECK(failures > 9000 / 128);
  context = {};
}

static void each_thread_has_its_gpu() {
  float *xs = upload(inputs);
  std::thread([&] {
    CUDA(cudaSetDevice(1));
    nikola_f32_array result = {};
    FAILS(scale(&context, xs, 5, 1, &result), NIKOLA_ARGUMENT, "another GPU");
    the_cpu_and_the_gpu_agree(3);
  }).join();
  CUDA(cudaFree(xs));
}

int main(int count, char **arguments) {
  const char *mode = count > 1 ? arguments[1] : "";
  nikola_f32_array result = {};
  if (!std::strcmp(mode, "absent")) {
    FAILS(scale(&context, inputs.data(), 5, 1, &result), NIKOLA_UNAVAILABLE, "CUDA reports");
    return 0;
  }
  arrays_on_the_gpu_are_used_where_they_are();
  a_call_follows_its_stream();
  the_callers_rounding_is_neither_used_nor_lost();

  std::vector<std::thread> threads;
  for (int k = 0; k < 4; k++) {
    threads.emplace_back([k] {
      context.results_on_gpu = k % 2;
      for (int turn = 0; turn < 5; turn++) {
        the_cpu_and_the_gpu_agree(k + 0.3f * turn);
        CHECK(widen_sevens(100 * k + turn) == NIKOLA_OK);
      }
    });
  }
  for (std::thread &thread : threads) thread.join();

  if (!std::strcmp(mode, "small")) {
    // The filter is given a quarter of the memory, and outgrows that.
    CHECK(widen_sevens(40000) == NIKOLA_OK);
    a_full_gpu_is_a_status();
    each_thread_has_its_gpu();
  }
  context.block = &result;
  FAILS(scale(&context, inputs.data(), 5, 1, &result), NIKOLA_ARGUMENT, "`block`");
}
