// A stable radix sort of unsigned keys. Keys that fit the cache go a byte a pass from the lowest.
// More are first dealt into buckets by their highest bits that differ, and each bucket is a task.

// Below NK_SORT_FEW keys, insertion is faster. Dealing pays from NK_SORT_BYTES of them on, or from
// NK_SORT_SHARED_BYTES if that lets threads help.
#define NK_SORT_FEW 48
#define NK_SORT_BYTES (1 << 20)
#define NK_SORT_SHARED_BYTES (192 << 10)
#define NK_SORT_MAX_PIECES 16

enum { NK_INPUT, NK_SORTED, NK_SPARE };

// The keys from `first` up to `end`, which are now in the array `from`, and differ only in their low
// `bits`. `order` says where each came from; the input's is null, and stands for 0, 1, 2 and so on.
typedef struct {
  void *keys[3];
  i64 *order[3];
  i64 first, end;
  int from, bits;
} nk_sort_range;

// One dealing of a range, in pieces. A bucket of more than `most` keys is not left to one task.
typedef struct {
  nk_sort_range range;
  i64 pieces, most, (*cursors)[256];
  int shift;
  u64 differences[NK_SORT_MAX_PIECES];
} nk_deal;

NK_INLINE i64 nk_piece_start(const nk_deal *deal, i64 piece) {
  return deal->range.first + nk_strip_start(deal->range.end - deal->range.first, deal->pieces, piece);
}

NK_INLINE int nk_other_array(int from) { return from == NK_SORTED ? NK_SPARE : NK_SORTED; }

// Turns each piece's counts into the places where its keys go.
NK_INLINE void nk_counts_to_cursors(const nk_deal *deal) {
  for (i64 digit = 0, place = deal->range.first; digit < 256; digit++)
    for (i64 piece = 0; piece < deal->pieces; piece++) {
      i64 count = deal->cursors[piece][digit];
      deal->cursors[piece][digit] = place;
      place += count;
    }
}

// Once all is dealt, the last piece's cursors are at the ends of the buckets.
NK_INLINE nk_sort_range nk_bucket(const nk_deal *deal, i64 digit) {
  const i64 *ends = deal->cursors[deal->pieces - 1];
  nk_sort_range bucket = deal->range;
  if (digit > 0) bucket.first = ends[digit - 1];
  bucket.end = ends[digit];
  bucket.from = nk_other_array(bucket.from);
  bucket.bits = deal->shift;
  return bucket;
}

// `nk_NAME` leaves the keys in `sorted`, and with HAS_ORDER, where each came from in `order`.
// A bucket borrows a block that the one before it has left in the cache, so with evenly spread keys
// the pages of `spare` are never touched.
#define NK_SORT(NAME, T, HAS_ORDER)                                                                \
  NK_INLINE void nk_move_##NAME(const nk_sort_range *r, T key, i64 k, int to, i64 place) {         \
    ((T *)r->keys[to])[place] = key;                                                               \
    if (HAS_ORDER) r->order[to][place] = r->order[r->from] ? r->order[r->from][k] : k;             \
  }                                                                                                \
  NK_INLINE void nk_settle_##NAME(const nk_sort_range r) {                                         \
    if (r.from == NK_SORTED) return;                                                               \
    nk_copy((T *)r.keys[NK_SORTED] + r.first, (T *)r.keys[r.from] + r.first, (r.end - r.first) * (i64)sizeof(T)); \
    for (i64 k = r.first; HAS_ORDER && k < r.end; k++) r.order[NK_SORTED][k] = r.order[r.from] ? r.order[r.from][k] : k; \
  }                                                                                                \
  NK_INLINE void nk_insert_##NAME(const nk_sort_range r) {                                         \
    T *keys = r.keys[NK_SORTED];                                                                   \
    i64 *order = r.order[NK_SORTED];                                                               \
    nk_settle_##NAME(r);                                                                           \
    for (i64 k = r.first + 1, place; k < r.end; k++) {                                             \
      T key = keys[k];                                                                             \
      i64 origin = HAS_ORDER ? order[k] : 0;                                                       \
      for (place = k; place > r.first && keys[place - 1] > key; place--) {                         \
        keys[place] = keys[place - 1];                                                             \
        if (HAS_ORDER) order[place] = order[place - 1];                                            \
      }                                                                                            \
      keys[place] = key;                                                                           \
      if (HAS_ORDER) order[place] = origin;                                                        \
    }                                                                                              \
  }                                                                                                \
  NK_INLINE void nk_by_low_bytes_##NAME(nk_sort_range r) {                                         \
    const int digits = (r.bits + 7) / 8;                                                           \
    u32 counts[sizeof(T)][256];                                                                    \
    __builtin_memset(counts, 0, sizeof counts);                                                    \
    for (i64 k = r.first; k < r.end; k++) {                                                        \
      T key = ((T *)r.keys[r.from])[k];                                                            \
      _Pragma("GCC unroll 8") for (int digit = 0; digit < (int)sizeof(T); digit++)                 \
        if (digit < digits) counts[digit][(u8)(key >> 8 * digit)]++;                               \
    }                                                                                              \
    for (int digit = 0; digit < digits; digit++) {                                                 \
      const T *keys = r.keys[r.from];                                                              \
      const int to = nk_other_array(r.from), shift = 8 * digit;                                    \
      u32 *cursors = counts[digit];                                                                \
      if (cursors[(u8)(keys[r.first] >> shift)] == r.end - r.first) continue;                      \
      for (u32 value = 0, place = 0; value < 256; value++) {                                       \
        u32 count = cursors[value];                                                                \
        cursors[value] = place;                                                                    \
        place += count;                                                                            \
      }                                                                                            \
      _Pragma("GCC unroll 4") for (i64 k = r.first; k < r.end; k++) {                              \
        T key = keys[k];                                                                           \
        nk_move_##NAME(&r, key, k, to, r.first + cursors[(u8)(key >> shift)]++);                   \
      }                                                                                            \
      r.from = to;                                                                                 \
    }                                                                                              \
    nk_settle_##NAME(r);                                                                           \
  }                                                                                                \
  NK_INLINE void nk_in_cache_##NAME(nk_worker *w, nk_sort_range r) {                               \
    const i64 count = r.end - r.first;                                                             \
    nk_owner *warm = r.from == NK_SORTED ? nk_allocate(w, count, sizeof(T) + 8 * HAS_ORDER) : NULL; \
    if (warm) {                                                                                    \
      r.keys[NK_SORTED] = (T *)r.keys[NK_SORTED] + r.first;                                        \
      r.keys[NK_SPARE] = (i64 *)nk_data(warm) + HAS_ORDER * count;                                 \
      if (HAS_ORDER) r.order[NK_SORTED] += r.first, r.order[NK_SPARE] = nk_data(warm);             \
      r.first = 0, r.end = count;                                                                  \
    }                                                                                              \
    nk_by_low_bytes_##NAME(r);                                                                     \
    nk_release(w, warm);                                                                           \
  }                                                                                                \
  NK_ROUTINE int nk_count_digits_##NAME(NK_UNUSED nk_worker *w, void *shared, i64 piece) {         \
    nk_deal *deal = shared;                                                                        \
    const T *keys = deal->range.keys[deal->range.from], any = keys[deal->range.first];             \
    const i64 first = nk_piece_start(deal, piece), end = nk_piece_start(deal, piece + 1);          \
    const int shift = deal->shift;                                                                 \
    i64 counts[256] = {0};                                                                         \
    T differences = 0;                                                                             \
    _Pragma("GCC unroll 4") for (i64 k = first; k < end; k++) {                                    \
      counts[(u8)(keys[k] >> shift)]++;                                                            \
      differences |= keys[k] ^ any;                                                                \
    }                                                                                              \
    __builtin_memcpy(deal->cursors[piece], counts, sizeof counts);                                 \
    deal->differences[piece] = differences;                                                        \
    return 0;                                                                                      \
  }                                                                                                \
  NK_ROUTINE int nk_deal_##NAME(NK_UNUSED nk_worker *w, void *shared, i64 piece) {                 \
    const nk_deal *deal = shared;                                                                  \
    const nk_sort_range r = deal->range;                                                           \
    const T *keys = r.keys[r.from];                                                                \
    const i64 first = nk_piece_start(deal, piece), end = nk_piece_start(deal, piece + 1);          \
    const int shift = deal->shift, to = nk_other_array(r.from);                                    \
    i64 cursors[256];                                                                              \
    __builtin_memcpy(cursors, deal->cursors[piece], sizeof cursors);                               \
    _Pragma("GCC unroll 4") for (i64 k = first; k < end; k++) {                                    \
      T key = keys[k];                                                                             \
      i64 place = cursors[(u8)(key >> shift)]++;                                                   \
      __builtin_prefetch((void *)((uintptr_t)((T *)r.keys[to] + place) + 64), 1);                  \
      nk_move_##NAME(&r, key, k, to, place);                                                       \
    }                                                                                              \
    __builtin_memcpy(deal->cursors[piece], cursors, sizeof cursors);                               \
    return 0;                                                                                      \
  }                                                                                                \
  NK_ROUTINE void nk_range_##NAME(nk_worker *w, int may_launch, const nk_sort_range *range);       \
  NK_ROUTINE int nk_bucket_##NAME(nk_worker *w, void *shared, i64 digit) {                         \
    const nk_sort_range bucket = nk_bucket(shared, digit);                                         \
    if (bucket.end - bucket.first <= ((nk_deal *)shared)->most) nk_range_##NAME(w, 0, &bucket);    \
    return 0;                                                                                      \
  }                                                                                                \
  NK_ROUTINE void nk_range_##NAME(nk_worker *w, int may_launch, const nk_sort_range *range) {      \
    const i64 count = range->end - range->first, size = sizeof(T) + 8 * HAS_ORDER;                 \
    if (count < NK_SORT_FEW || range->bits == 0) return nk_insert_##NAME(*range);                  \
    const i64 fits = NK_SORT_BYTES / size;                                                         \
    i64 pieces = may_launch && count > NK_SORT_SHARED_BYTES / size ? w->runtime->threads(w) : 1;   \
    if (pieces == 1 && count <= fits) return nk_in_cache_##NAME(w, *range);                        \
    if (pieces > NK_SORT_MAX_PIECES) pieces = NK_SORT_MAX_PIECES;                                  \
    i64 cursors[pieces][256];                                                                      \
    nk_deal deal = {*range, pieces, pieces > 1 ? count / (4 * pieces) + fits : count, cursors, 0, {0}}; \
    for (int guess = 0; guess != deal.range.bits;) {                                               \
      u64 differences = 0;                                                                         \
      guess = deal.range.bits;                                                                     \
      deal.shift = guess > 8 ? guess - 8 : 0;                                                      \
      nk_launch(w, nk_count_digits_##NAME, &deal, pieces);                                         \
      for (i64 piece = 0; piece < pieces; piece++) differences |= deal.differences[piece];         \
      if (differences == 0) return nk_settle_##NAME(*range);                                       \
      if (deal.shift > 0) deal.range.bits = (int)nk_top_bit((i64)differences) + 1;                 \
    }                                                                                              \
    nk_counts_to_cursors(&deal);                                                                   \
    nk_launch(w, nk_deal_##NAME, &deal, pieces);                                                   \
    if (pieces > 1) nk_launch(w, nk_bucket_##NAME, &deal, 256);                                    \
    for (i64 digit = 0; digit < 256; digit++) {                                                    \
      const nk_sort_range bucket = nk_bucket(&deal, digit);                                        \
      if (pieces == 1 || bucket.end - bucket.first > deal.most) nk_range_##NAME(w, pieces > 1, &bucket); \
    }                                                                                              \
  }                                                                                                \
  NK_INLINE void nk_##NAME(nk_worker *w, int may_launch, i64 count, T *keys, T *sorted, T *spare,  \
                           i64 *order, i64 *spare_order) {                                         \
    nk_sort_range all = {{keys, sorted, spare}, {NULL, order, spare_order}, 0, count, NK_INPUT, 8 * sizeof(T)}; \
    nk_range_##NAME(w, may_launch, &all);                                                          \
  }

NK_SORT(sort_u8, u8, 0)
NK_SORT(sort_u16, u16, 0)
NK_SORT(sort_u32, u32, 0)
NK_SORT(sort_u64, u64, 0)
NK_SORT(argsort_u8, u8, 1)
NK_SORT(argsort_u16, u16, 1)
NK_SORT(argsort_u32, u32, 1)
NK_SORT(argsort_u64, u64, 1)
