// One call: checking what the caller gave, and handing back the results. This is both C and C++.

// A parameter or a constant. A scalar has rank 0, and `data` points to it.
typedef struct {
  const char *name;
  int rank, size;
  // Whether it is a further column of the same array as the one before it.
  bool is_tied;
  const void *data;
  int64_t shape[6];
} nk_input;

typedef struct {
  // `place` is the line that makes it.
  const char *name, *place;
  int rank, size;
  // Whether it may be written over the input in its position, where they have one shape.
  bool can_overwrite;
  // The caller's scalar, or their `nikola_*_array`.
  void *target;
} nk_output;

NIKOLA_ARRAY(nk_any_array, void);

// A result, until the call ends.
typedef struct {
  uint64_t bits;
  nk_any_array array;
  uint64_t bytes;
  bool is_shaped, is_allocated;
} nk_result;

typedef struct {
  const char *name;
  // It may be null.
  nikola_context *context;
  const nk_input *inputs;
  const nk_output *outputs;
  nk_result results[NK_OUTPUTS + 1];
  nikola_status status;
} nk_call;

// A back end defines these. `nk_run` records a failure, or gives every result: a scalar by its
// `bits`, and an array through `nk_find_storage`. `nk_new_result` gives null if there is no room.
static void nk_run(nk_call *call);
static void *nk_new_result(nk_call *call, uint64_t bytes);
static void nk_free_result(void *data);

// Only the first failure counts. It gives false.
static __attribute__((cold)) bool nk_fail_at(nk_call *call, const char *place,
                                             const nk_failure *failure, const int64_t *details,
                                             int64_t count) {
  if (call->status != NIKOLA_OK) return false;
  call->status = failure->status;
  if (call->context) nk_write_message(call->context, place, failure, details, count);
  return false;
}

static bool nk_refuse(nk_call *call, const char *place, nikola_status status, const char *why) {
  const nk_failure failure = {status, 0, NK_NEVER, "", "", "", why};
  return nk_fail_at(call, place, &failure, NULL, 0);
}

// The number of elements of a shape, or -1 if an extent is negative or the shape is too large.
static int64_t nk_elements(const int64_t *shape, int rank) {
  double room = 1;
  uint64_t count = 1;
  for (int axis = 0; axis < rank; axis++) {
    if (shape[axis] < 0) return -1;
    room *= shape[axis] > 1 ? (double)shape[axis] : 1;
    count *= (uint64_t)shape[axis];
  }
  return room < 0x1p62 ? (int64_t)count : -1;
}

// The bytes of `count` elements, or UINT64_MAX if no memory could hold them.
static uint64_t nk_bytes(int64_t count, int64_t size) {
  const bool fits = count >= 0 && (uint64_t)count <= (uint64_t)PTRDIFF_MAX / 2 / (uint64_t)size;
  return fits ? (uint64_t)count * (uint64_t)size : UINT64_MAX;
}

static uint64_t nk_input_bytes(const nk_input *input) {
  return nk_bytes(nk_elements(input->shape, input->rank), input->size);
}

// No scalar is larger, which compilers must see so as not to warn.
static size_t nk_scalar_bytes(int size) { return (size_t)size < 8 ? (size_t)size : 8; }

NK_HELPER uint64_t nk_input_bits(const nk_input *input) {
  uint64_t bits = 0;
  if (input->rank == 0) __builtin_memcpy(&bits, input->data, nk_scalar_bytes(input->size));
  return bits;
}

static bool nk_same_shape(const int64_t *a, const int64_t *b, int rank) {
  for (int axis = 0; axis < rank; axis++)
    if (a[axis] != b[axis]) return false;
  return true;
}

static bool nk_overlap(const void *a, uint64_t a_bytes, const void *b, uint64_t b_bytes) {
  const uintptr_t at_a = (uintptr_t)a, at_b = (uintptr_t)b;
  return a_bytes && b_bytes && (at_a < at_b ? at_b - at_a < a_bytes : at_a - at_b < b_bytes);
}

static bool nk_check_pointer(nk_call *call, const char *name, const void *data, int size) {
  if (!data) return nk_refuse(call, name, NIKOLA_ARGUMENT, "the pointer is null");
  return ((uintptr_t)data & (uintptr_t)(size - 1)) == 0 ||
         nk_refuse(call, name, NIKOLA_ARGUMENT, "the pointer is not aligned for its elements");
}

static bool nk_check_input(nk_call *call, int number) {
  const nk_input *input = &call->inputs[number];
  const int rank = input->rank;
  if (rank == 0) return true;
  const int64_t count = nk_elements(input->shape, rank);
  if (count < 0) return nk_fail_at(call, input->name, &nk_bad_size, input->shape, rank);
  if (number > 0 && input->is_tied && !nk_same_shape(input[-1].shape, input->shape, rank)) {
    int64_t both[12];
    for (int k = 0; k < rank; k++) both[k] = input[-1].shape[k], both[rank + k] = input->shape[k];
    return nk_fail_at(call, input->name, &nk_bad_shapes, both, 2 * rank);
  }
  if (nk_bytes(count, input->size) == UINT64_MAX)
    return nk_refuse(call, input->name, NIKOLA_SIZE, "the array is larger than any memory");
  return count == 0 || nk_check_pointer(call, input->name, input->data, input->size);
}

static bool nk_check_output(nk_call *call, int number) {
  const nk_output *output = &call->outputs[number];
  nk_any_array *array = &call->results[number].array;
  if (!nk_check_pointer(call, output->name, output->target, 1)) return false;
  for (int other = 0; other < number; other++)
    if (call->outputs[other].target == output->target)
      return nk_refuse(call, output->name, NIKOLA_ARGUMENT,
                       "another result goes to the same place");
  if (output->rank == 0) return true;
  __builtin_memcpy(array, output->target, sizeof *array);
  if (!array->data) return true;
  if (array->capacity < 0)
    return nk_refuse(call, output->name, NIKOLA_SIZE, "the capacity is negative");
  return array->capacity == 0 || nk_check_pointer(call, output->name, array->data, output->size);
}

// Whether the caller's storage for a result is apart from all that the program reads and writes.
static bool nk_check_apart(nk_call *call, int number) {
  const nk_output *output = &call->outputs[number];
  const nk_result *result = &call->results[number];
  const void *data = result->array.data;
  for (int k = 0; k < NK_INPUTS; k++) {
    const nk_input *input = &call->inputs[k];
    if (!nk_overlap(data, result->bytes, input->data, nk_input_bytes(input))) continue;
    if (k != number || !output->can_overwrite || input->data != data ||
        !nk_same_shape(input->shape, result->array.shape, output->rank))
      return nk_refuse(call, output->name, NIKOLA_ARGUMENT, "its storage overlaps an argument");
  }
  for (int k = 0; k < NK_OUTPUTS; k++) {
    const nk_result *other = &call->results[k];
    if (k != number && nk_overlap(data, result->bytes, other->array.data, other->bytes))
      return nk_refuse(call, output->name, NIKOLA_ARGUMENT, "its storage overlaps another result");
  }
  return true;
}

// Gives an array result its shape, and its `data` room for that, which may be null if it is empty.
NK_HELPER bool nk_find_storage(nk_call *call, int number, const int64_t *shape) {
  static const nk_failure too_small = {
      NIKOLA_SHAPE,
      1,
      NK_NEVER,
      "",
      "the result has shape {r}, but its storage has room for {0} elements",
      "",
      ""};
  const nk_output *output = &call->outputs[number];
  nk_result *result = &call->results[number];
  nk_any_array *array = &result->array;
  const int64_t count = nk_elements(shape, output->rank);
  if (count < 0) return nk_fail_at(call, output->place, &nk_bad_size, shape, output->rank);
  int64_t details[7] = {array->capacity};
  for (int axis = 0; axis < 6; axis++)
    details[1 + axis] = array->shape[axis] = axis < output->rank ? shape[axis] : 0;
  result->is_shaped = true;
  result->bytes = nk_bytes(count, output->size);
  if (array->data && count > array->capacity)
    return nk_fail_at(call, output->name, &too_small, details, 1 + output->rank);
  if (array->data) return nk_check_apart(call, number);
  array->capacity = count;
  if (count == 0) return true;
  if (result->bytes != UINT64_MAX) array->data = nk_new_result(call, result->bytes);
  result->is_allocated = array->data != NULL;
  const int64_t request[2] = {count, output->size};
  return result->is_allocated || nk_fail_at(call, output->place, &nk_no_memory, request, 2);
}

// After a failure, the caller learns only the shapes that were found.
static void nk_hand_over(const nk_output *output, const nk_result *result, bool succeeded) {
  const size_t shape_at = offsetof(nk_any_array, shape);
  if (succeeded && output->rank == 0)
    __builtin_memcpy(output->target, &result->bits, nk_scalar_bytes(output->size));
  else if (succeeded) __builtin_memcpy(output->target, &result->array, sizeof result->array);
  else if (result->is_shaped)
    __builtin_memcpy((char *)output->target + shape_at, result->array.shape, sizeof(int64_t[6]));
  if (!succeeded && result->is_allocated) nk_free_result(result->array.data);
}

static nikola_status nk_enter(const char *name, nikola_context *context, const nk_input *inputs,
                              const nk_output *outputs) {
  nk_call call;
  __builtin_memset(&call, 0, sizeof call);
  call.name = name, call.context = context, call.inputs = inputs, call.outputs = outputs;
  if (context) context->message[0] = 0;
  for (int k = 0; k < NK_INPUTS; k++)
    if (!nk_check_input(&call, k)) return call.status;
  for (int k = 0; k < NK_OUTPUTS; k++)
    if (!nk_check_output(&call, k)) return call.status;
  nk_run(&call);
  for (int k = 0; k < NK_OUTPUTS; k++)
    nk_hand_over(&outputs[k], &call.results[k], call.status == NIKOLA_OK);
  return call.status;
}
