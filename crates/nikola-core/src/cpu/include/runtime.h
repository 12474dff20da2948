// What a program needs from whoever runs it.

#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

#define NK_UNUSED __attribute__((unused))
#define NK_INLINE static inline __attribute__((always_inline, unused))
#define NK_ROUTINE static __attribute__((noinline))
// A helper that gains nothing by being copied to each of many calls.
#define NK_SHARED static __attribute__((unused))
// A function of the program, which may be built in several files.
#ifdef NK_IN_UNITS
#define NK_PART __attribute__((noinline))
#else
#define NK_PART NK_ROUTINE
#endif
#define NK_ENTRY __attribute__((visibility("default")))
#define nk_unlikely(condition) __builtin_expect(!!(condition), 0)

// A scalar's bits, or an array's elements and shape.
typedef struct {
  u64 bits;
  void *data;
  i64 shape[6];
} nk_argument;

// An allocation. Only the worker that made it counts references to it.
typedef struct {
  i64 references;
  void *data;
} nk_owner;

typedef struct nk_worker nk_worker;
typedef int (*nk_kernel)(nk_worker *w, void *shared, i64 task);

// Functions that give `int` give non-zero after a failure. The runtime frees whatever is still
// allocated when the program returns.
typedef struct {
  i64 (*threads)(nk_worker *w);
  int (*launch)(nk_worker *w, nk_kernel kernel, void *shared, i64 tasks);
  // Room for `count` elements of `size` bytes, with one reference; null if there is none.
  nk_owner *(*allocate)(nk_worker *w, i64 count, i64 size);
  void (*free)(nk_worker *w, nk_owner *owner);
  // Where array result number `result` goes; null after a failure, which it has recorded.
  void *(*place_result)(nk_worker *w, i64 result, const i64 *shape);
  void (*set_result)(nk_worker *w, i64 result, u64 bits);
  void (*fail)(nk_worker *w, i64 check, const i64 *details, i64 count);
} nk_runtime;

// Each thread has its own. A runtime keeps its own fields after these.
struct nk_worker {
  const nk_runtime *runtime;
  // Set by `nk_main`, for the host plan alone.
  const nk_argument *arguments;
  // While profiling, it is called with -1 before each kernel, and with its site after. Else null.
  void (*mark)(nk_worker *w, i64 site);
  // Whether the gather instruction is known to beat a load for each lane.
  u8 gathers_fast;
};

static __attribute__((cold, noinline, unused)) void nk_report(nk_worker *w, i64 check,
                                                              const i64 *details, i64 count) {
  w->runtime->fail(w, check, details, count);
}

NK_INLINE int nk_fail(nk_worker *w, i64 check, const i64 *details, i64 count) {
  nk_report(w, check, details, count);
  return 1;
}

NK_INLINE u64 nk_argument_bits(nk_worker *w, i64 k) { return w->arguments[k].bits; }
NK_INLINE void *nk_argument_data(nk_worker *w, i64 k) { return w->arguments[k].data; }
NK_INLINE i64 nk_argument_extent(nk_worker *w, i64 k, i64 axis) {
  return w->arguments[k].shape[axis];
}

NK_INLINE void *nk_place_result(nk_worker *w, i64 result, const i64 *shape) {
  return w->runtime->place_result(w, result, shape);
}
NK_INLINE void nk_set_result(nk_worker *w, i64 result, u64 bits) {
  w->runtime->set_result(w, result, bits);
}

NK_INLINE nk_owner *nk_allocate(nk_worker *w, i64 count, i64 size) {
  return w->runtime->allocate(w, count, size);
}
NK_INLINE void *nk_data(nk_owner *owner) { return owner->data; }
NK_INLINE void nk_retain(nk_owner *owner) {
  if (owner) owner->references++;
}
NK_SHARED void nk_release(nk_worker *w, nk_owner *owner) {
  if (owner && --owner->references == 0) w->runtime->free(w, owner);
}

NK_INLINE u8 nk_is_shared(const nk_owner *owner) { return !owner || owner->references > 1; }
NK_INLINE void nk_copy(void *to, const void *from, i64 bytes) {
  if (bytes > 0) __builtin_memcpy(to, from, (size_t)bytes);
}

NK_SHARED void nk_end_kernel(nk_worker *w, i64 site) {
  if (nk_unlikely(w->mark)) w->mark(w, site);
}
NK_INLINE void nk_begin_kernel(nk_worker *w) { nk_end_kernel(w, -1); }
