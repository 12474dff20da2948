// Runs one generated program outside Rust, where a sanitizer or an emulator can watch it.
//
// Everything on standard input and output is a 64-bit word, save the elements of arrays:
//
//   in:  the count of arguments; for each, its bits, shape[6], its bytes, and those bytes
//        the count of results; for each, its rank and the size of an element
//   out: 0; for each result, its bits, shape[6], its bytes, and those bytes
//   or:  1, the number of the check that failed, the count of its details, and those details
//
// Each block has exactly the size that was asked for, so AddressSanitizer sees any overrun.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

#include "plan.h"

int nk_main(nk_worker *w, const nk_argument *arguments);

typedef struct {
  i64 rank, size, bytes;
  nk_argument value;
} result;

static result *results;
static int has_failed;

static void give_up(const char *why) {
  fprintf(stderr, "driver: %s\n", why);
  exit(2);
}

static void get(void *data, i64 bytes) {
  if (fread(data, 1, (size_t)bytes, stdin) != (size_t)bytes) give_up("the input is short");
}

static i64 get_word(void) {
  i64 word;
  get(&word, 8);
  return word;
}

static void put(const void *data, i64 bytes) {
  if (bytes > 0) fwrite(data, 1, (size_t)bytes, stdout);
}

static void put_word(i64 word) { put(&word, 8); }

// Filled with a pattern, so that an element which is never written does not pass for a zero.
static void *fresh(i64 count, i64 size) {
  if (count < 0 || count > (1 << 30)) give_up("a size is out of range");
  void *data = malloc((size_t)(count * size));
  if (!data) give_up("out of memory");
  return memset(data, 0xa5, (size_t)(count * size));
}

static i64 threads(nk_worker *w) {
  (void)w;
  return 7;
}

// Backwards, since no task may rely on an earlier one.
static int launch(nk_worker *w, nk_kernel kernel, void *shared, i64 tasks) {
  while (tasks-- > 0) {
    nk_worker helper = {.runtime = w->runtime};
    if (kernel(&helper, shared, tasks)) return 1;
  }
  return 0;
}

static nk_owner *allocate(nk_worker *w, i64 count, i64 size) {
  (void)w;
  nk_owner *owner = fresh(1, sizeof *owner);
  *owner = (nk_owner){1, fresh(count, size)};
  return owner;
}

static void release(nk_worker *w, nk_owner *owner) {
  (void)w;
  free(owner->data);
  free(owner);
}

static void *place_result(nk_worker *w, i64 number, const i64 *shape) {
  (void)w;
  result *r = &results[number];
  i64 count = nk_count(shape, r->rank);
  memcpy(r->value.shape, shape, (size_t)r->rank * sizeof *shape);
  r->value.data = fresh(count, r->size);
  r->bytes = count * r->size;
  return r->value.data;
}

static void set_result(nk_worker *w, i64 number, u64 bits) {
  (void)w;
  results[number].value.bits = bits;
}

static void fail(nk_worker *w, i64 check, const i64 *details, i64 count) {
  (void)w;
  if (has_failed++) return;
  put_word(1);
  put_word(check);
  put_word(count);
  put(details, 8 * count);
}

int main(void) {
  i64 argument_count = get_word();
  nk_argument *arguments = fresh(argument_count, sizeof *arguments);
  for (nk_argument *a = arguments; a < arguments + argument_count; a++) {
    a->bits = (u64)get_word();
    get(a->shape, sizeof a->shape);
    i64 bytes = get_word();
    a->data = fresh(bytes, 1);
    get(a->data, bytes);
  }
  i64 result_count = get_word();
  results = fresh(result_count, sizeof *results);
  for (result *r = results; r < results + result_count; r++) {
    memset(r, 0, sizeof *r);
    r->rank = get_word();
    r->size = get_word();
  }

  const nk_runtime runtime = {threads, launch, allocate, release, place_result, set_result, fail};
  nk_worker worker = {.runtime = &runtime};
  if (!nk_main(&worker, arguments) != !has_failed) give_up("the status and the report disagree");
  if (has_failed) return 0;

  put_word(0);
  for (result *r = results; r < results + result_count; r++) {
    put_word((i64)r->value.bits);
    put(r->value.shape, sizeof r->value.shape);
    put_word(r->bytes);
    put(r->value.data, r->bytes);
  }
  return 0;
}
