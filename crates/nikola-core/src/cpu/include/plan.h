// Sizes, and how work is cut into tasks.

// The number of elements of a shape, or -1 if an extent is negative or the shape is too large.
NK_INLINE i64 nk_count(const i64 *shape, i64 rank) {
  // The least that rounds to 0x1p62.
  if (rank == 1) return (u64)shape[0] < ((u64)1 << 62) - 256 ? shape[0] : -1;
  f64 room = 1;
  u64 count = 1;
  for (i64 axis = 0; axis < rank; axis++) {
    if (shape[axis] < 0) return -1;
    room *= shape[axis] > 1 ? (f64)shape[axis] : 1;
    count *= (u64)shape[axis];
  }
  return room < 0x1p62 ? (i64)count : -1;
}

// A sweep has at most NK_MAX_TASKS tasks. Waking a thread takes about as long as
// NK_PARALLEL_CYCLES, and claiming a task is lost in NK_TASK_CYCLES.
#define NK_MAX_TASKS 256
#define NK_PARALLEL_CYCLES 100000.0
#define NK_TASK_CYCLES 20000.0

// The log2 of the elements in each task, which is at least `least`.
NK_SHARED i64 nk_task_level(nk_worker *w, i64 count, f64 cycles_each, i64 least) {
  i64 whole = count > 1 ? 64 - __builtin_clzll((u64)count - 1) : 0;
  if (whole <= least) return least;
  if ((f64)count * cycles_each < NK_PARALLEL_CYCLES || w->runtime->threads(w) == 1) return whole;
  i64 level = least;
  while (level < whole && ((count - 1) >> level >= NK_MAX_TASKS ||
                           (f64)((i64)1 << level) * cycles_each < NK_TASK_CYCLES))
    level++;
  return level;
}

// Whether `count` elements, in tasks of at least `least`, keep enough of the threads busy.
NK_SHARED u8 nk_occupies_threads(nk_worker *w, i64 count, i64 least, f64 cycles_each) {
  return (f64)count * cycles_each < 16 * NK_PARALLEL_CYCLES || count / least + 1 > w->runtime->threads(w) / 4;
}

NK_SHARED int nk_launch(nk_worker *w, nk_kernel kernel, void *shared, i64 tasks) {
#ifndef NK_RUNTIME_STARTS_EVERY_TASK
  if (tasks <= 1) return tasks == 1 && kernel(w, shared, 0);
#endif
  return w->runtime->launch(w, kernel, shared, tasks);
}

NK_INLINE i64 nk_power_of_two(i64 level) { return (i64)1 << level; }
NK_INLINE i64 nk_top_bit(i64 bits) { return 63 - __builtin_clzll((u64)bits); }
NK_INLINE i64 nk_low_bit(i64 bits) { return __builtin_ctzll((u64)bits); }

// The log2 of more than `count << extra`, from `least` to 62.
NK_SHARED i64 nk_level_above(i64 count, i64 extra, i64 least) {
  i64 level = nk_top_bit(count | 1) + 1 + extra;
  return level < least ? least : level > 62 ? 62 : level;
}

// The lesser of `limit` and `a * b`, which need not fit.
NK_SHARED i64 nk_least_of_product(i64 limit, i64 a, i64 b) { return a > limit / b ? limit : a * b; }

// Narrows `turns[0]` and `turns[1]` to the turns `i` in which all from `least + stride * i` to
// `greatest + stride * i` is at least `lower` and below `upper`. Where the numbers are too large to
// reason on, it leaves out more.
NK_INLINE void nk_narrow_turns(i64 *turns, i64 least, i64 greatest, i64 stride, i64 lower, i64 upper) {
  const i64 far = (i64)1 << 60, step = stride < 0 ? -stride : stride;
  i64 first = 0, past = 0;
  if ((u64)least + (u64)far <= 2 * (u64)far && (u64)greatest - (u64)least <= (u64)far) {
    i64 below = (lower < -far ? -far : lower > 2 * far ? 2 * far : lower) - least;
    i64 above = (upper < -far ? -far : upper > 2 * far ? 2 * far : upper) - greatest;
    if (stride == 0 && below <= 0 && above > 0) return;
    if (stride != 0) {
      first = ((stride > 0 ? below : 1 - above) + step - 1) / step;
      past = ((stride > 0 ? above : 1 - below) + step - 1) / step;
    }
  }
  if (turns[0] < first) turns[0] = first;
  if (turns[1] > past) turns[1] = past < 0 ? 0 : past;
}

// `to - from`, kept from -1 to `most`.
NK_INLINE i64 nk_gap(i64 from, i64 to, i64 most) {
  return to < from ? -1 : (u64)to - (u64)from > (u64)most ? most : to - from;
}

// The rows in a tile of a product, a multiple of `unit` and about `tallest` at most. There must be
// tiles enough to share out.
NK_INLINE i64 nk_tile_height(i64 rows, i64 tiles_across, i64 unit, i64 tallest) {
  i64 down = rows / tallest + 1, wanted = 15 / (tiles_across + 1) + 1, most = rows / 96;
  if (down < wanted && down < most) down = wanted < most ? wanted : most;
  return (rows / down / unit + 1) * unit;
}

// For `count` offsets. They have not been checked yet, so a wrong one may only cost time.
// `nk_balanced_row` gives the row that has as large a share of the work before it as `row` has of
// the `rows`. A row counts as NK_ROW_WEIGHT elements beside its own.
#define NK_ROW_WEIGHT 16
#define NK_OFFSETS(T)                                                                            \
  NK_INLINE f64 nk_mean_length_##T(const T *offsets, i64 count) {                                \
    return count < 2 ? 0 : ((f64)offsets[count - 1] - (f64)offsets[0]) / (f64)(count - 1);       \
  }                                                                                              \
  NK_ROUTINE NK_UNUSED i64 nk_balanced_row_##T(const T *offsets, i64 count, i64 rows, i64 row) { \
    if (row == 0 || row == rows || count <= rows) return row;                                    \
    f64 whole = (f64)offsets[rows] - (f64)offsets[0] + NK_ROW_WEIGHT * (f64)rows;                \
    f64 goal = (f64)offsets[0] + (whole > 0 ? whole : 0) * ((f64)row / (f64)rows);               \
    i64 low = 0, high = rows;                                                                    \
    while (low < high) {                                                                         \
      i64 middle = low + (high - low) / 2;                                                       \
      if ((f64)offsets[middle] + NK_ROW_WEIGHT * (f64)middle < goal) low = middle + 1;           \
      else high = middle;                                                                        \
    }                                                                                            \
    return low;                                                                                  \
  }

NK_OFFSETS(i8)
NK_OFFSETS(i16)
NK_OFFSETS(i32)
NK_OFFSETS(i64)
NK_OFFSETS(u8)
NK_OFFSETS(u16)
NK_OFFSETS(u32)
NK_OFFSETS(u64)

// The bytes that the rings of a chain may take, which is most of a small second cache.
#define NK_RING_BYTES 393216.0
#define NK_MAX_TURNS 16

// How many of the turns that are `left` to run as one chain. Each turn has rings of `bytes`, takes
// `cycles`, and makes a strip compute `lag` more rows at each end.
NK_SHARED i64 nk_turns_at_once(nk_worker *w, i64 left, i64 rows, i64 lag, f64 bytes, f64 cycles) {
  i64 most = bytes * NK_MAX_TURNS < NK_RING_BYTES ? NK_MAX_TURNS : (i64)(NK_RING_BYTES / bytes);
  i64 threads = cycles * (f64)most < NK_PARALLEL_CYCLES ? 1 : w->runtime->threads(w);
  if (threads > 1 && lag > 0 && most > rows / threads / (8 * lag)) most = rows / threads / (8 * lag);
  return most <= 1 ? 1 : (left - 1) / ((left - 1) / most + 1) + 1;
}

// Each thread gets as many strips as the next: several, if their halos then still cost little.
NK_SHARED i64 nk_strip_count(nk_worker *w, i64 rows, i64 halo, f64 cycles) {
  i64 threads = cycles < NK_PARALLEL_CYCLES ? 1 : w->runtime->threads(w);
  i64 each = threads == 1 ? 1 : rows / threads / (32 * halo + 16), most = rows / (halo + 1);
  i64 strips = threads * (each < 1 ? 1 : each > 16 ? 16 : each);
  return rows == 0 ? 0 : most < 1 ? 1 : strips < most ? strips : most;
}

NK_INLINE i64 nk_strip_start(i64 rows, i64 strips, i64 strip) {
  return rows / strips * strip + (strip < rows % strips ? strip : rows % strips);
}

NK_INLINE i64 nk_ring_rows(i64 rows, i64 wanted) {
  while (wanted > 1 && wanted / 2 >= rows) wanted /= 2;
  return wanted;
}

// An odd number of cache lines, so that the rows of a ring do not compete for the same sets.
NK_INLINE i64 nk_pitch(i64 length, i64 size) {
  const i64 line = 64 / size, most = (i64)1 << 48;
  return (((length < most ? length : most) + line - 1) / line | 1) * line;
}
