// Runs a library that the CPU back end built, for cachegrind to watch: `driver LIBRARY < INPUT`.
//
// The input is 64-bit words: the count of arguments; for each, its bits, shape[6], its bytes, and
// those bytes; the count of results; for each, its rank and the size of an element.
//
// The system copies the arguments in, which cachegrind does not see, so they start outside the
// cache. As in a replay, the arrays lie end to end, with 64 bytes before each.

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

#define MOST 16

typedef struct block {
  nk_owner owner;
  i64 bytes;
  struct block *next;
} block;

static char *top;
static block *idle;
static struct { i64 rank, size; } results[MOST];

static void get(void *data, i64 bytes) {
  if (read(0, data, (size_t)bytes) != bytes) abort();
}

static void *take(i64 bytes) {
  char *data = top + 64;
  top = data + (bytes + 63) / 64 * 64;
  return data;
}

static i64 threads(NK_UNUSED nk_worker *w) { return 1; }

static int launch(nk_worker *w, nk_kernel kernel, void *shared, i64 tasks) {
  for (i64 task = 0; task < tasks; task++) kernel(w, shared, task);
  return 0;
}

// A block is a power of two, or above a megabyte an eighth more than was asked for.
static nk_owner *allocate(NK_UNUSED nk_worker *w, i64 count, i64 size) {
  i64 bytes = 64;
  while (bytes < count * size) bytes *= 2;
  if (bytes > 1 << 20) bytes = count * size * 9 / 8;
  block **link = &idle, *found;
  while (*link && (*link)->bytes != bytes) link = &(*link)->next;
  if ((found = *link)) {
    *link = found->next;
  } else {
    found = (block *)top;
    *found = (block){{0, take(bytes)}, bytes, NULL};
  }
  found->owner.references = 1;
  return &found->owner;
}

static void release(NK_UNUSED nk_worker *w, nk_owner *owner) {
  ((block *)owner)->next = idle;
  idle = (block *)owner;
}

static void *place_result(NK_UNUSED nk_worker *w, i64 number, const i64 *shape) {
  i64 bytes = results[number].size;
  for (i64 axis = 0; axis < results[number].rank; axis++) bytes *= shape[axis];
  return take(bytes);
}

static void set_result(NK_UNUSED nk_worker *w, NK_UNUSED i64 number, NK_UNUSED u64 bits) {}

static void fail(NK_UNUSED nk_worker *w, NK_UNUSED i64 check, NK_UNUSED const i64 *details,
                 NK_UNUSED i64 count) {
  abort();
}

int main(NK_UNUSED int argc, char **argv) {
  int (*run)(nk_worker *, const nk_argument *) = dlsym(dlopen(argv[1], RTLD_NOW), "nk_main");
  top = mmap(NULL, 1 << 28, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  nk_argument arguments[MOST];
  i64 count, bytes;
  get(&count, 8);
  for (nk_argument *a = arguments; a < arguments + count; a++) {
    get(&a->bits, 8);
    get(a->shape, sizeof a->shape);
    get(&bytes, 8);
    if (bytes > 0) get(a->data = take(bytes), bytes);
  }
  get(&count, 8);
  get(results, count * (i64)sizeof *results);
  const nk_runtime runtime = {threads, launch, allocate, release, place_result, set_result, fail};
  return run(&(nk_worker){.runtime = &runtime}, arguments);
}
