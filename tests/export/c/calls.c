// Arguments, storage and ownership, with memory from `malloc`.

#include <pthread.h>

#include "check.h"
#include "saxpy.h"
#include "saxpy.h"
#include "spread.h"

static const float x[3] = {3, 1, 2}, y[3] = {10, 20, 30}, wanted[3] = {17.5f, 22.5f, 35};

static void bad_arguments_are_refused(void) {
  nikola_context context = {0};
  nikola_f32_array z = {0};
  FAILS(saxpy(&context, x, -1, y, 3, &z), NIKOLA_SIZE, "saxpy, `x`: the shape [-1] has a negative");
  FAILS(saxpy(&context, x, 3, y, INT64_MAX, &z), NIKOLA_SIZE,
        "`y`: the shape [9223372036854775807]");
  FAILS(saxpy(&context, x, 3, y, INT64_MAX / 4, &z), NIKOLA_SIZE, "larger than any memory");
  FAILS(saxpy(&context, x, 3, NULL, 3, &z), NIKOLA_ARGUMENT, "`y`: the pointer is null");
  FAILS(saxpy(&context, (const void *)((const char *)x + 1), 2, y, 2, &z), NIKOLA_ARGUMENT,
        "aligned");
  FAILS(saxpy(&context, x, 3, y, 3, NULL), NIKOLA_ARGUMENT, "`z`: the pointer is null");
  FAILS(saxpy(&context, x, 3, y, 2, &z), NIKOLA_SHAPE, "shapes differ: [3] and [2]");
  CHECK(saxpy(NULL, x, 3, y, 2, &z) == NIKOLA_SHAPE && !z.data);
  context.threads = -1;
  FAILS(saxpy(&context, x, 3, y, 3, &z), NIKOLA_ARGUMENT, "`threads`");
  context.threads = 0;
  CHECK(saxpy(&context, NULL, 0, NULL, 0, &z) == NIKOLA_OK && !z.data && !context.message[0]);
  saxpy_free(z.data);
}

static void a_result_goes_to_our_storage_or_is_allocated(void) {
  nikola_context context = {0};
  float room[4] = {0, 0, 0, 7};
  nikola_f32_array z = {room, 2, {0}};
  FAILS(saxpy(&context, x, 3, y, 3, &z), NIKOLA_SHAPE, "shape [3], but its storage has room for 2");
  CHECK(z.data == room && z.capacity == 2 && z.shape[0] == 3 && room[2] == 0);
  z.capacity = -1;
  FAILS(saxpy(&context, x, 3, y, 3, &z), NIKOLA_SIZE, "capacity");
  z.capacity = 4;
  CHECK(saxpy(&context, x, 3, y, 3, &z) == NIKOLA_OK && z.data == room && z.capacity == 4);
  CHECK(!memcmp(room, wanted, sizeof wanted) && room[3] == 7);

  z.data = NULL;
  CHECK(saxpy(NULL, x, 3, y, 3, &z) == NIKOLA_OK && z.capacity == 3 && (uintptr_t)z.data % 64 == 0);
  const float *allocated = z.data;
  CHECK(saxpy(NULL, x + 1, 2, y + 1, 2, &z) == NIKOLA_OK && z.data == allocated && z.shape[0] == 2);
  CHECK(z.data[0] == wanted[1]);
  saxpy_free(z.data);
}

static void storage_overlaps_only_where_the_header_allows(void) {
  nikola_context context = {0};
  float a[6] = {3, 1, 2}, b[3] = {10, 20, 30}, least = -1;
  nikola_f32_array over_a = {a, 3, {0}}, shifted = {a + 1, 3, {0}}, over_b = {b, 3, {0}},
                   fresh = {0};
  FAILS(saxpy(&context, a, 3, b, 3, &shifted), NIKOLA_ARGUMENT, "overlaps an argument");
  FAILS(saxpy(&context, a, 3, b, 3, &over_b), NIKOLA_ARGUMENT, "overlaps an argument");
  FAILS(spread(&context, a, 3, 0, &over_a, &fresh, &least), NIKOLA_ARGUMENT,
        "overlaps an argument");
  CHECK(saxpy(&context, a, 3, b, 3, &over_a) == NIKOLA_OK && !memcmp(a, wanted, sizeof wanted));
  FAILS(spread(&context, x, 3, 0, &over_a, &shifted, &least), NIKOLA_ARGUMENT, "another result");
  FAILS(spread(&context, x, 3, 0, &fresh, &fresh, &least), NIKOLA_ARGUMENT, "the same place");
  FAILS(spread(&context, x, 3, 3, &fresh, &over_b, &least), NIKOLA_INDEX, "index 3 ");
  CHECK(!fresh.data && least == -1);
}

static void *call_often(void *own) {
  nikola_context context = {0};
  for (int turn = 0; turn < 2000; turn++) {
    nikola_f32_array reversed = {0}, doubled = {0};
    float found;
    char words[32];
    snprintf(words, sizeof words, "index %d ", *(int *)own);
    FAILS(spread(&context, x, 3, *(int *)own, &reversed, &doubled, &found), NIKOLA_INDEX, words);
    CHECK(spread(&context, x, 3, turn % 3, &reversed, &doubled, &found) == NIKOLA_OK);
    CHECK(found == (float)(turn % 3 + 1) && reversed.data[0] == 2 && doubled.data[0] == 6);
    spread_free(reversed.data);
    spread_free(doubled.data);
  }
  return NULL;
}

static void threads_call_at_once(void) {
  pthread_t threads[4];
  int indices[4] = {10, 11, 12, 13};
  for (int k = 0; k < 4; k++) CHECK(!pthread_create(&threads[k], NULL, call_often, &indices[k]));
  for (int k = 0; k < 4; k++) pthread_join(threads[k], NULL);
}

int main(void) {
  bad_arguments_are_refused();
  a_result_goes_to_our_storage_or_is_allocated();
  storage_overlaps_only_where_the_header_allows();
  threads_call_at_once();
  puts("passed");
}
