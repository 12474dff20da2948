// A stable radix sort of unsigned keys, a byte a pass from the lowest.

// Below NK_SORT_FEW keys, insertion is faster. A piece of NK_SORT_PIECE keys is worth a thread.
#define NK_SORT_FEW 48
#define NK_SORT_PIECE 32768
#define NK_SORT_MAX_PIECES 16

// One pass. `order` may be null; a null `from_order` stands for 0, 1, 2 and so on.
typedef struct {
  i64 count, pieces, shift;
  const void *from;
  void *to;
  const i64 *from_order;
  i64 *order;
  i64 (*cursors)[256];
} nk_sort_pass;

NK_INLINE i64 nk_piece_start(const nk_sort_pass *pass, i64 piece) {
  return piece == pass->pieces ? pass->count : pass->count / pass->pieces * piece;
}

// Turns each piece's counts into the places where its keys go. False if all have the same digit.
static NK_UNUSED int nk_counts_to_cursors(const nk_sort_pass *pass) {
  i64 place = 0;
  for (int digit = 0; digit < 256; digit++) {
    i64 first = place;
    for (i64 piece = 0; piece < pass->pieces; piece++) {
      i64 count = pass->cursors[piece][digit];
      pass->cursors[piece][digit] = place;
      place += count;
    }
    if (place - first == pass->count) return 0;
  }
  return 1;
}

// `nk_sort` leaves the keys in `sorted`, and if `order` is not null, where each came from in that.
#define NK_SORT(T)                                                                                \
  static NK_UNUSED int nk_count_digits_##T(NK_UNUSED nk_worker *w, void *shared, i64 piece) {     \
    const nk_sort_pass pass = *(nk_sort_pass *)shared;                                            \
    const T *from = pass.from;                                                                    \
    i64 counts[256] = {0};                                                                        \
    for (i64 k = nk_piece_start(&pass, piece), end = nk_piece_start(&pass, piece + 1); k < end; k++) \
      counts[(u8)(from[k] >> pass.shift)]++;                                                      \
    __builtin_memcpy(pass.cursors[piece], counts, sizeof counts);                                 \
    return 0;                                                                                     \
  }                                                                                               \
  static NK_UNUSED int nk_deal_##T(NK_UNUSED nk_worker *w, void *shared, i64 piece) {             \
    const nk_sort_pass pass = *(nk_sort_pass *)shared;                                            \
    const T *from = pass.from;                                                                    \
    i64 cursors[256];                                                                             \
    __builtin_memcpy(cursors, pass.cursors[piece], sizeof cursors);                               \
    for (i64 k = nk_piece_start(&pass, piece), end = nk_piece_start(&pass, piece + 1); k < end; k++) { \
      i64 place = cursors[(u8)(from[k] >> pass.shift)]++;                                         \
      ((T *)pass.to)[place] = from[k];                                                            \
      if (pass.order) pass.order[place] = pass.from_order ? pass.from_order[k] : k;               \
    }                                                                                             \
    return 0;                                                                                     \
  }                                                                                               \
  static NK_UNUSED void nk_sort_##T(nk_worker *w, int may_launch, i64 count, const T *keys,       \
                                    T *sorted, T *spare, i64 *order, i64 *spare_order) {          \
    if (count < NK_SORT_FEW) {                                                                    \
      for (i64 k = 0, place; k < count; k++) {                                                    \
        for (place = k; place > 0 && sorted[place - 1] > keys[k]; place--) {                      \
          sorted[place] = sorted[place - 1];                                                      \
          if (order) order[place] = order[place - 1];                                             \
        }                                                                                         \
        sorted[place] = keys[k];                                                                  \
        if (order) order[place] = k;                                                              \
      }                                                                                           \
      return;                                                                                     \
    }                                                                                             \
    i64 cursors[NK_SORT_MAX_PIECES][256], pieces = 1;                                             \
    if (may_launch && count >= 2 * NK_SORT_PIECE)                                                 \
      pieces = nk_min_i64(nk_min_i64(count / NK_SORT_PIECE, NK_SORT_MAX_PIECES), w->runtime->threads(w)); \
    nk_sort_pass pass = {count, pieces, 0, keys, NULL, NULL, NULL, cursors};                      \
    /* Starting in the spare arrays, an even number of passes ends where it should. */            \
    for (int is_spare = sizeof(T) > 1; pass.shift < 8 * (i64)sizeof(T); pass.shift += 8) {        \
      pass.to = is_spare ? spare : sorted;                                                        \
      pass.order = is_spare ? spare_order : order;                                                \
      nk_launch(w, nk_count_digits_##T, &pass, pieces);                                           \
      if (!nk_counts_to_cursors(&pass)) continue;                                                 \
      nk_launch(w, nk_deal_##T, &pass, pieces);                                                   \
      pass.from = pass.to;                                                                        \
      pass.from_order = pass.order;                                                               \
      is_spare = !is_spare;                                                                       \
    }                                                                                             \
    if (pass.from != sorted) nk_copy(sorted, pass.from, count * (i64)sizeof(T));                  \
    if (order && pass.from_order != order)                                                        \
      for (i64 k = 0; k < count; k++) order[k] = pass.from_order ? pass.from_order[k] : k;        \
  }

NK_SORT(u8)
NK_SORT(u16)
NK_SORT(u32)
NK_SORT(u64)
