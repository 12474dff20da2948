// Handing results to the caller.

// Until this is set, every result that the program has allocated came from `malloc`.
static std::atomic<bool> nk_has_given_gpu_memory;

template <class T> NK_INLINE void nk_give_scalar(nk_worker &w, i64 number, T value) {
  w.call->results[number].bits = (u64)value;
}
NK_INLINE void nk_give_scalar(nk_worker &w, i64 number, f32 value) {
  w.call->results[number].bits = nk_to_bits(nk_canonical_nan_f32(value));
}
NK_INLINE void nk_give_scalar(nk_worker &w, i64 number, f64 value) {
  w.call->results[number].bits = nk_to_bits(nk_canonical_nan_f64(value));
}

// Gives a result memory on the GPU: the array's own, unless that is shared or much too large.
NK_INLINE void nk_place_on_gpu(nk_worker &w, i64 number, i32 owner, i64 count) {
  const nk_output &output = w.call->outputs[number];
  nk_result &result = w.call->results[number];
  const bool can_move = !nk_is_shared(w, owner) && w.held[owner - 1].memory &&
                        w.held[owner - 1].bytes <= 2 * nk_bytes(count, output.size);
  nk_memory memory =
      can_move ? std::move(w.held[owner - 1].memory) : nk_reserve(w.gpu, output.place, count, output.size);
  nk_has_given_gpu_memory = true;
  result.array.data = memory.release();
  result.array.capacity = count;
  result.is_allocated = true;
}

template <class... Extents>
NK_INLINE void nk_give_array(nk_worker &w, i64 number, i32 owner, const void *data, Extents... extents) {
  // After this no guess can be outgrown, so nothing is given twice.
  nk_catch_up(w);
  const int64_t shape[6] = {extents...};
  const i64 count = nk_elements(shape, sizeof...(extents));
  const nk_result &result = w.call->results[number];
  if (!result.array.data && count > 0 && w.call->context && w.call->context->results_on_gpu)
    nk_place_on_gpu(w, number, owner, count);
  if (!nk_find_storage(w.call, (int)number, shape)) throw nk_failed();
  if (count > 0) {
    const bool stays = w.gpu.holds(result.array.data, w.call->outputs[number].name);
    w.gpu.copy(result.array.data, data, result.bytes,
               stays ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost);
  }
  nk_release(w, owner);
}
