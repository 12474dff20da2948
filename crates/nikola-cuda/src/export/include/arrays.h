// The arrays of a run: its arguments, and its counted temporaries. An owner is an array's number
// from 1, or 0 for memory that belongs to someone else.

template <class T> NK_INLINE T nk_argument(nk_worker &w, i64 number) {
  return nk_of_bits<T>(nk_input_bits(&w.call->inputs[number]));
}

NK_INLINE i64 nk_argument_extent(nk_worker &w, i64 number, i64 axis) {
  return w.call->inputs[number].shape[axis];
}

template <class T> NK_INLINE T *nk_argument_data(nk_worker &w, i64 number, i64 rank) {
  const nk_input &input = w.call->inputs[number];
  const char *name = *input.name ? input.name : w.call->name;
  const i64 count = nk_elements(input.shape, (int)rank);
  if (count == 0) return nullptr;
  if (w.gpu.holds(input.data, name)) return (T *)input.data;
  w.uploads.push_back(nk_reserve(w.gpu, name, count, sizeof(T)));
  w.gpu.copy(w.uploads.back().get(), input.data, count * sizeof(T), cudaMemcpyHostToDevice);
  return (T *)w.uploads.back().get();
}

// Whether kernels may write `count` elements straight to the caller's storage for a result. What is
// wrong with storage that they may not use is reported when the result is given.
NK_INLINE bool nk_can_write_directly(nk_worker &w, i64 number, i64 count) {
  const nk_output &output = w.call->outputs[number];
  const nk_any_array &storage = w.call->results[number].array;
  if (!storage.data || count == 0 || count > storage.capacity) return false;
  const u64 bytes = nk_bytes(count, output.size);
  for (int k = 0; k < NK_INPUTS; k++) {
    const nk_input &input = w.call->inputs[k];
    const u64 input_bytes = nk_input_bytes(&input);
    const bool is_update =
        k == number && output.can_overwrite && input.data == storage.data && input_bytes == bytes;
    if (!is_update && nk_overlap(storage.data, bytes, input.data, input_bytes)) return false;
  }
  for (int k = 0; k < NK_OUTPUTS; k++) {
    const nk_any_array &other = w.call->results[k].array;
    const u64 other_bytes = other.data ? nk_bytes(other.capacity, w.call->outputs[k].size) : 0;
    if (k != number && nk_overlap(storage.data, bytes, other.data, other_bytes)) return false;
  }
  return w.gpu.holds(storage.data, output.name);
}

NK_INLINE i32 nk_allocate(nk_worker &w, i64 check, i64 count, i64 size, i64 result = -1) {
  const bool is_direct = result >= 0 && nk_can_write_directly(w, result, count);
  nk_memory memory = nk_reserve(w.gpu, nk_failures[check].place, is_direct ? 0 : count, size);
  void *data = is_direct ? w.call->results[result].array.data : memory.get();
  if (w.spare_owners.empty()) {
    w.held.emplace_back();
    w.spare_owners.push_back((i32)w.held.size());
  }
  const i32 owner = w.spare_owners.back();
  w.spare_owners.pop_back();
  w.held[owner - 1] = {std::move(memory), data, (size_t)(count * size), 1, true};
  return owner;
}

template <class T> NK_INLINE T *nk_data(nk_worker &w, i32 owner) { return (T *)w.held[owner - 1].data; }

NK_INLINE void nk_retain(nk_worker &w, i32 owner) {
  if (owner) w.held[owner - 1].holders++;
}

NK_INLINE void nk_release(nk_worker &w, i32 owner) {
  if (!owner || --w.held[owner - 1].holders > 0) return;
  w.held[owner - 1].memory.reset();
  w.spare_owners.push_back(owner);
}

NK_INLINE bool nk_is_shared(nk_worker &w, i32 owner) { return !owner || w.held[owner - 1].holders > 1; }
NK_INLINE bool nk_is_canonical(nk_worker &w, i32 owner) { return owner && w.held[owner - 1].is_canonical; }
NK_INLINE void nk_taint(nk_worker &w, i32 owner) { w.held[owner - 1].is_canonical = false; }

NK_INLINE void nk_zero(nk_worker &w, i32 owner) {
  w.gpu.clear(w.held[owner - 1].data, w.held[owner - 1].bytes);
}

// Fills a new array from `data`, which `source` owns.
NK_INLINE void nk_copy(nk_worker &w, i32 owner, i32 source, const void *data) {
  nk_held &held = w.held[owner - 1];
  held.is_canonical = nk_is_canonical(w, source);
  w.gpu.copy(held.data, data, held.bytes, cudaMemcpyDeviceToDevice);
}
