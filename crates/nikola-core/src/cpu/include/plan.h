// Sizes, and how work is cut into tasks.

// The number of elements of a shape, or -1 if an extent is negative or the shape is too large.
NK_INLINE i64 nk_count(const i64 *shape, i64 rank) {
  f64 room = 1;
  u64 count = 1;
  for (i64 axis = 0; axis < rank; axis++) {
    if (shape[axis] < 0) return -1;
    room *= shape[axis] > 1 ? (f64)shape[axis] : 1;
    count *= (u64)shape[axis];
  }
  return room < 0x1p62 ? (i64)count : -1;
}

// A launch has at most NK_MAX_TASKS tasks. Waking a thread takes about as long as
// NK_PARALLEL_CYCLES / 2, and claiming a task is lost in NK_TASK_CYCLES.
#define NK_MAX_TASKS 256
#define NK_PARALLEL_CYCLES 200000.0
#define NK_TASK_CYCLES 30000.0

// The log2 of the elements in each task, which is at least `least`.
NK_INLINE i64 nk_task_level(nk_worker *w, i64 count, f64 cycles_each, i64 least) {
  i64 whole = count > 1 ? 64 - __builtin_clzll((u64)count - 1) : 0;
  if (whole <= least) return least;
  if ((f64)count * cycles_each < NK_PARALLEL_CYCLES || w->runtime->threads(w) == 1) return whole;
  i64 level = least;
  while (level < whole && ((count - 1) >> level >= NK_MAX_TASKS ||
                           (f64)((i64)1 << level) * cycles_each < NK_TASK_CYCLES))
    level++;
  return level;
}

NK_INLINE int nk_launch(nk_worker *w, nk_kernel kernel, void *shared, i64 tasks) {
  if (tasks <= 1) return tasks == 1 && kernel(w, shared, 0);
  return w->runtime->launch(w, kernel, shared, tasks);
}

NK_INLINE i64 nk_power_of_two(i64 level) { return (i64)1 << level; }
NK_INLINE i64 nk_top_bit(i64 bits) { return 63 - __builtin_clzll((u64)bits); }
NK_INLINE i64 nk_low_bit(i64 bits) { return __builtin_ctzll((u64)bits); }

// The log2 of more than `count << extra`, from `least` to 62.
NK_INLINE i64 nk_level_above(i64 count, i64 extra, i64 least) {
  i64 level = nk_top_bit(count | 1) + 1 + extra;
  return level < least ? least : level > 62 ? 62 : level;
}

// The lesser of `limit` and `a * b`, which need not fit.
NK_INLINE i64 nk_least_of_product(i64 limit, i64 a, i64 b) { return a > limit / b ? limit : a * b; }
