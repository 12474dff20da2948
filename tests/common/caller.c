// Calls exported programs as `caller.rs` asks. That adds their headers, and `call_program`. This
// is both C and C++.
//
// Everything on standard input and output is a 64-bit word, save elements and messages. A call is:
//
//   in:  the program's number, the threads, the scratch share, the block's bytes (-1 for none) and
//        its offset; the count of arguments; for each, shape[6], its bytes, and those bytes; the
//        count of results; for each, its rank, its element's size, and its capacity (-1 for none)
//   out: the status, the message's bytes, and those; after a success, for each result, shape[6]
//        and its elements
//
// Each buffer has exactly the size that it needs, so AddressSanitizer sees any overrun.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  void *data;
  int64_t capacity, shape[6];
} any_array;

typedef struct {
  any_array array;
  int64_t rank, size;
  void *storage, *target;
} any_result;

typedef void (*free_function)(void *data);

static nikola_status call_program(int64_t number, nikola_context *context, const any_array *in,
                                  const any_result *out, free_function *release);

static void give_up(const char *why) {
  fprintf(stderr, "caller: %s\n", why);
  exit(2);
}

// Filled with a pattern, so that an element which is never written does not pass for a zero.
static void *fresh(int64_t bytes) {
  void *data = malloc(bytes > 0 ? (size_t)bytes : 1);
  if (!data) give_up("out of memory");
  return memset(data, 0xa5, bytes > 0 ? (size_t)bytes : 1);
}

static void get(void *data, int64_t bytes) {
  if (bytes > 0 && fread(data, (size_t)bytes, 1, stdin) != 1) give_up("the input is short");
}

static int64_t get_word(void) {
  int64_t word;
  get(&word, 8);
  return word;
}

static void put(const void *data, int64_t bytes) {
  if (bytes > 0) fwrite(data, (size_t)bytes, 1, stdout);
}

static void put_word(int64_t word) { put(&word, 8); }

static void get_argument(any_array *argument) {
  get(argument->shape, sizeof argument->shape);
  const int64_t bytes = get_word();
  argument->data = bytes > 0 ? fresh(bytes) : NULL;
  get(argument->data, bytes);
}

static void get_result(any_result *result) {
  memset(result, 0, sizeof *result);
  result->rank = get_word();
  result->size = get_word();
  const int64_t capacity = get_word();
  if (result->rank == 0 || capacity >= 0) {
    result->array.capacity = result->rank == 0 ? 1 : capacity;
    result->array.data = result->storage = fresh(result->array.capacity * result->size);
  }
  result->target = fresh(sizeof result->array);
  memcpy(result->target, &result->array, sizeof result->array);
}

static void put_result(any_result *result, nikola_status status, free_function release) {
  any_array *array = &result->array;
  if (result->rank > 0) memcpy(array, result->target, sizeof *array);
  if (status == NIKOLA_OK) {
    int64_t count = 1;
    for (int64_t axis = 0; axis < result->rank; axis++) count *= array->shape[axis];
    put(array->shape, sizeof array->shape);
    put(array->data, count * result->size);
  }
  if (array->data != result->storage) {
    if (status != NIKOLA_OK || result->storage) give_up("the call changed a pointer of ours");
    release(array->data);
  }
  free(result->storage);
  free(result->target);
}

static void serve(int64_t number) {
  nikola_context context;
  memset(&context, 0, sizeof context);
  context.threads = (int32_t)get_word();
  context.scratch_percent = (int32_t)get_word();
  const int64_t block_bytes = get_word(), offset = get_word();
  char *memory = block_bytes < 0 ? NULL : (char *)fresh(offset + block_bytes);
  if (memory) context.block = memory + offset, context.block_bytes = (size_t)block_bytes;

  const int64_t argument_count = get_word();
  any_array *arguments = (any_array *)fresh(argument_count * (int64_t)sizeof *arguments);
  for (int64_t k = 0; k < argument_count; k++) get_argument(&arguments[k]);
  const int64_t result_count = get_word();
  any_result *results = (any_result *)fresh(result_count * (int64_t)sizeof *results);
  for (int64_t k = 0; k < result_count; k++) get_result(&results[k]);

  free_function release = NULL;
  const nikola_status status = call_program(number, &context, arguments, results, &release);
  put_word(status);
  put_word((int64_t)strlen(context.message));
  put(context.message, (int64_t)strlen(context.message));
  for (int64_t k = 0; k < result_count; k++) put_result(&results[k], status, release);
  for (int64_t k = 0; k < argument_count; k++) free(arguments[k].data);
  free(results);
  free(arguments);
  free(memory);
}

int main(void) {
  for (int64_t number; fread(&number, 8, 1, stdin) == 1;) serve(number);
  return 0;
}
