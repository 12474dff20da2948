// What the entry asks of a back end.

static void nk_run(nk_call *call) {
  try {
    nk_host::nk_run_on_gpu(call);
  } catch (nk_host::nk_failed) {
    // It has been recorded.
  } catch (const std::bad_alloc &) {
    nk_refuse(call, call->name, NIKOLA_MEMORY, "out of memory on the host");
  }
}

static void *nk_new_result(nk_call *, uint64_t bytes) { return malloc(bytes); }

static void nk_free_result(void *data) {
  cudaPointerAttributes where = {};
  if (nk_host::nk_has_given_gpu_memory && !nk_host::nk_succeeded(cudaPointerGetAttributes(&where, data)))
    return;
  if (where.type == cudaMemoryTypeDevice) nk_host::nk_succeeded(cudaFree(data));
  else free(data);
}
