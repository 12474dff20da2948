// One run of the plan: its status on the device, its failures and its launches.

// A guess was too small, and has been raised, so the plan must run again.
struct nk_outgrown {};

// A size that is guessed. Each run that outgrows it at least doubles it.
struct nk_demand {
  i64 least, given;

  i64 size_for(i64 guess) { return given = nk_max_i64(guess, least); }

  // False if `needed` is over `limit`.
  bool raise(i64 needed, i64 limit) {
    least = nk_max_i64(needed, nk_min_i64(nk_times(given, 2), limit));
    return needed <= limit;
  }
};

// A counted array. Without `memory`, it is empty, or is in the caller's storage for a result.
struct nk_held {
  nk_memory memory;
  void *data;
  size_t bytes;
  i64 holders;
  // Whether its NaNs all have the one encoding.
  bool is_canonical;
};

struct nk_worker {
  const nk_gpu &gpu;
  nk_call *call;
  nk_demand *demands;
  // The arrays, by their owners' numbers from 1, and the numbers that are free.
  std::vector<nk_held> held;
  std::vector<i32> spare_owners;
  // The arguments that came from the host.
  std::vector<nk_memory> uploads;
  // The words of `nk_status`, and the host's copy, which is up to date after `seen` launches.
  nk_memory status;
  int64_t words[NK_STATUS_WORDS + 1] = {};
  u64 seen = 0, launches = 0;

  nk_worker(const nk_gpu &gpu, nk_demand *demands)
      : gpu(gpu), call(gpu.call), demands(demands),
        status(nk_reserve(gpu, call->name, NK_STATUS_WORDS, 8)) {
    gpu.clear(status.get(), 8 * NK_STATUS_WORDS);
  }
};

[[noreturn]] static void nk_report(nk_worker &w, i64 check, const int64_t *details, i64 count) {
  nk_fail_at(w.call, nk_failures[check].place, &nk_failures[check], details, count);
  throw nk_failed();
}

template <class... Details> NK_INLINE bool nk_fail(nk_worker &w, i64 check, Details... details) {
  const int64_t all[] = {(int64_t)details..., 0};
  nk_report(w, check, all, sizeof...(details));
}

NK_INLINE void nk_outgrow(nk_worker &w, i64 demand, i64 count) {
  w.demands[demand].raise(count, INT64_MAX);
  throw nk_outgrown();
}

// Waits for the kernels so far, if any has a status to report, and stops at their failure.
static void nk_catch_up(nk_worker &w) {
  if (NK_STATUS_WORDS == 0 || w.seen == w.launches) return;
  w.seen = w.launches;
  w.gpu.download(w.words, w.status.get(), 8 * NK_STATUS_WORDS);
  const i64 check = (w.words[0] & ((1 << NK_CHECK_BITS) - 1)) - 1;
  if (check < 0) return;
  const int64_t *details = w.words + 1;
  if (nk_failures[check].status != NIKOLA_MEMORY) nk_report(w, check, details, nk_detail_counts[check]);
  // After the count and the size, a heap that is full gives its demand, and the bytes that it needs.
  if (w.demands[details[2]].raise(details[3], nk_min_i64(w.gpu.bytes, NK_MAX_HEAP))) throw nk_outgrown();
  nk_report(w, check, details, 2);
}

template <class T> NK_INLINE T nk_cell(nk_worker &w, i64 cell) {
  nk_catch_up(w);
  return nk_of_bits<T>(w.words[NK_FIRST_CELL + cell]);
}

NK_INLINE i64 nk_peek(nk_worker &w, const i64 *data, i64 index) {
  i64 element;
  nk_catch_up(w);
  w.gpu.download(&element, data + index, sizeof element);
  return element;
}

// `words` has room for two parameters, and then the kernel's inputs.
NK_INLINE void nk_launch_words(nk_worker &w, nk_kernel kernel, i64 blocks, i64 shared, u64 *words,
                               int count) {
  const nk_gpu &gpu = w.gpu;
  words[0] = (u64)w.status.get();
  words[1] = ++w.launches;
  constexpr int DIRECT = 2 + NK_MAX_PARAMETERS;
  nk_memory more;
  if (count > DIRECT) {
    more = nk_reserve(gpu, w.call->name, count - DIRECT, 8);
    gpu.copy(more.get(), words + DIRECT, 8 * (count - DIRECT), cudaMemcpyHostToDevice);
    // Nothing promises that the copy has read `words` when it returns.
    gpu.wait();
    words[DIRECT] = (u64)more.get();
  }
  void *parameters[DIRECT + 1];
  for (int k = 0; k < count && k <= DIRECT; k++) parameters[k] = words + k;
  // Every thread sets the same limit.
  if (shared > NK_PLAIN_SHARED_BYTES)
    gpu.check(cudaFuncSetAttribute(kernel.code, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   (int)gpu.dynamic_shared_bytes));
  const dim3 grid((u32)nk_min_i64(blocks, UINT32_MAX)), block(kernel.threads);
  gpu.check(cudaLaunchKernel(kernel.code, grid, block, parameters, (size_t)shared, gpu.stream));
}

// Every parameter of a kernel has 8 bytes.
template <class... Inputs>
NK_INLINE void nk_launch(nk_worker &w, i64 kernel, i64 blocks, i64 shared, Inputs... inputs) {
  u64 words[] = {0, 0, nk_to_bits(inputs)...};
  if (blocks) nk_launch_words(w, nk_kernels[kernel], blocks, shared, words, 2 + sizeof...(inputs));
}
