// The choices that wait for sizes: of grids, teams and heaps. None changes a result.

NK_INLINE i64 nk_in_units(i64 bytes) { return (bytes + 15) / 16 * 16; }
NK_INLINE i64 nk_scratch(nk_worker &w) { return w.gpu.bytes / NK_SCRATCH_PART; }

NK_INLINE i64 nk_bits_below(nk_worker &, i64 limit) {
  return limit > 1 ? 64 - __builtin_clzll((u64)limit - 1) : 0;
}

template <class... Factors> NK_INLINE i64 nk_guess_product(nk_worker &, Factors... factors) {
  i64 product = 1;
  ((product = nk_times(product, nk_max_i64(factors, 0))), ...);
  return product;
}
using ::nk_bytes;
NK_INLINE i64 nk_bytes(nk_worker &w, i64 count, i64 size) { return nk_guess_product(w, count, size); }

// The elements of a shape, or -1 if it is not valid.
template <class... Extents> NK_INLINE i64 nk_count(nk_worker &, Extents... extents) {
  const int64_t shape[] = {extents...};
  return nk_elements(shape, sizeof...(extents));
}

// A share has fewer than 2^32 elements, unless the grid would be too large for that.
NK_INLINE i64 nk_share_level(nk_worker &w, i64 tiles, i64 has_totals) {
  i64 few = nk_min_i64(nk_bits_below(w, tiles / (2 * NK_RESIDENT * w.gpu.multiprocessors) + 1), 17);
  return nk_max_i64(few * has_totals, nk_bits_below(w, tiles) - 30);
}

NK_INLINE i64 nk_patch_level(nk_worker &w, i64 across, i64 down, i64 widest) {
  i64 filling = nk_bits_below(w, NK_BLOCK) - nk_bits_below(w, down);
  return nk_min_i64(nk_bits_below(w, across), nk_max_i64(nk_bits_below(w, widest), filling));
}

NK_INLINE bool nk_fills_device(nk_worker &w, i64 blocks) { return blocks >= w.gpu.multiprocessors; }

// `reads_across` if neighbouring rows read neighbouring elements, as in a sum down columns.
NK_INLINE i64 nk_team_width(nk_worker &w, i64 rows, i64 length, bool reads_across) {
  auto fills_with = [&](i64 width) { return nk_times(rows, width) >= w.gpu.multiprocessors * NK_BLOCK; };
  if (length <= 4) return 1;
  if (2 * rows <= w.gpu.multiprocessors && length >> NK_HUGE_LEVEL >= rows) return NK_WHOLE_GRID;
  if (reads_across && fills_with(4)) return 1;
  if (length >= 2048 || (length >= 512 && !fills_with(16))) return NK_BLOCK;
  return 1ll << nk_min_i64(nk_max_i64(nk_bits_below(w, length / 4), 1), 5);
}

// The arrays may be in branches that never run, so a large guess is not trusted.
template <class... Bytes> NK_INLINE i64 nk_heap_bytes(nk_worker &w, i64 demand, Bytes... arrays) {
  i64 guess = (0 + ... + nk_in_units(nk_min_i64(arrays, nk_scratch(w))));
  guess = nk_max_i64(nk_min_i64(guess, nk_scratch(w) / NK_BLOCK), 16);
  return nk_min_i64(nk_in_units(w.demands[demand].size_for(guess)), NK_MAX_HEAP);
}

NK_INLINE i64 nk_if_fits_shared(nk_worker &w, i64 bytes) {
  return bytes <= w.gpu.dynamic_shared_bytes ? bytes : 0;
}

NK_INLINE i64 nk_fit_blocks(nk_worker &w, i64 blocks, i64 bytes) {
  if (bytes == 0) return blocks;
  i64 resident = nk_min_i64(blocks, NK_RESIDENT * w.gpu.multiprocessors);
  return nk_min_i64(resident, nk_max_i64(nk_scratch(w) / bytes, 1));
}

NK_INLINE i64 nk_room(nk_worker &w, i64 demand, i64 count, i64 bytes) {
  return nk_min_i64(count, w.demands[demand].size_for(nk_scratch(w) / bytes));
}
