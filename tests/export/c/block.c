// Memory from the caller's block.

#include "check.h"
#include "saxpy.h"
#include "softmax.h"
#include "spread.h"

enum { BYTES = 400000, PATTERN = 0xa5 };

static unsigned char memory[BYTES];
static float x[BYTES / 4], room[BYTES / 4];

static nikola_context fresh_context(int32_t scratch_percent) {
  memset(memory, PATTERN, sizeof memory);
  return (nikola_context){
      .block = memory, .block_bytes = BYTES, .scratch_percent = scratch_percent};
}

// The share of the block, in percent, that the largest result can take.
static double room_for_arrays(nikola_context *context) {
  int64_t fits = 0;
  for (int64_t step = 1 << 16; step > 0; step /= 2) {
    nikola_f32_array z = {0};
    if (fits + step > BYTES / 4) continue;
    const nikola_status status = saxpy(context, x, fits + step, x, fits + step, &z);
    CHECK(status == NIKOLA_OK || status == NIKOLA_MEMORY);
    if (status == NIKOLA_OK) fits += step;
    saxpy_free(z.data);
  }
  return 100.0 * 4 * (double)fits / BYTES;
}

// The bytes that were written between these percentages of the block.
static int written(int from, int to) {
  int count = 0;
  for (int k = BYTES / 100 * from; k < BYTES / 100 * to; k++) count += memory[k] != PATTERN;
  return count;
}

static void arrays_get_all_but_the_scratchpad(void) {
  const int32_t asked[] = {0, -1, 10, 90}, left[] = {75, 100, 90, 10};
  for (int k = 0; k < 4; k++) {
    nikola_context context = fresh_context(asked[k]);
    const double share = room_for_arrays(&context);
    CHECK(share < left[k] && share > 0.97 * left[k]);
  }
}

// Each task of a softmax keeps the exponentials of its row.
static void tiles_lie_in_the_scratchpad_while_they_fit(void) {
  const int64_t columns = 10000, tile = 4 * columns, lists = 1000;
  nikola_f32_array p = {room, BYTES / 4, {0}};
  nikola_context context = fresh_context(0);
  CHECK(softmax(&context, x, 1, columns, &p) == NIKOLA_OK);
  CHECK(written(2, 75) < lists && written(75, 100) > tile - lists);
  context = fresh_context(5);
  CHECK(softmax(&context, x, 1, columns, &p) == NIKOLA_OK);
  CHECK(written(2, 95) > tile - lists && written(95, 100) < lists);
}

static void results_outlive_calls_and_all_comes_back(void) {
  nikola_context context = fresh_context(0);
  const double at_first = room_for_arrays(&context);
  nikola_f32_array chain[40] = {{0}}, reversed = {0}, doubled = {0};
  for (int k = 0; k < 40; k++) {
    const int64_t length = 1000 - 17 * k;
    CHECK(saxpy(&context, x, length, k ? chain[k - 1].data : x, length, &chain[k]) == NIKOLA_OK);
    CHECK((uintptr_t)chain[k].data % 64 == 0 &&
          (uintptr_t)chain[k].data - (uintptr_t)memory < BYTES);
  }
  float found;
  FAILS(spread(&context, x, 5000, -1, &reversed, &doubled, &found), NIKOLA_INDEX, "index -1 ");
  FAILS(spread(&context, x, 30000, 0, &reversed, &doubled, &found), NIKOLA_MEMORY, "120000 bytes");
  CHECK(room_for_arrays(&context) < at_first - 20);
  for (int k = 0; k < 40; k++) CHECK(chain[k].data[2] == 2 + 5 * (float)(k + 1));
  for (int k = 0; k < 40; k++) saxpy_free(chain[7 * k % 40].data);
  CHECK(room_for_arrays(&context) == at_first);
}

static void a_block_is_not_changed_under_its_results(void) {
  nikola_context context = fresh_context(100);
  nikola_f32_array z = {0}, other = {0};
  FAILS(saxpy(&context, x, 3, x, 3, &z), NIKOLA_ARGUMENT, "`scratch_percent`");
  context.scratch_percent = 0;
  CHECK(saxpy(&context, x, 3, x, 3, &z) == NIKOLA_OK);
  context.block_bytes--;
  FAILS(saxpy(&context, x, 3, x, 3, &other), NIKOLA_ARGUMENT, "laid out for another size");
  context.block_state = NULL;
  FAILS(saxpy(&context, x, 3, z.data, 3, &other), NIKOLA_ARGUMENT, "`y`: it lies in a block");
  FAILS(saxpy(&context, x, 3, x, 3, &z), NIKOLA_ARGUMENT, "`z`: it lies in a block");
  CHECK(saxpy(&context, x, 3, x, 3, &other) == NIKOLA_OK);
}

// From some size on each works, and none is overrun.
static void any_size_and_alignment_will_do(void) {
  for (size_t offset = 1; offset <= 64; offset += 7) {
    bool has_worked = false;
    for (size_t bytes = 0; bytes < 1000; bytes++) {
      memset(memory, PATTERN, 2000);
      nikola_context context = {.block = memory + offset, .block_bytes = bytes};
      nikola_f32_array z = {0};
      const nikola_status status = saxpy(&context, x, 32, x, 32, &z);
      CHECK(status == NIKOLA_OK ? z.data[2] == 7 : status == NIKOLA_MEMORY && !has_worked);
      has_worked = status == NIKOLA_OK;
      for (size_t k = 0; k < 2000; k++) CHECK(k - offset < bytes || memory[k] == PATTERN);
    }
    CHECK(has_worked);
  }
}

int main(void) {
  for (int k = 0; k < BYTES / 4; k++) x[k] = (float)(k % 5);
  arrays_get_all_but_the_scratchpad();
  tiles_lie_in_the_scratchpad_while_they_fit();
  results_outlive_calls_and_all_comes_back();
  a_block_is_not_changed_under_its_results();
  any_size_and_alignment_will_do();
#ifdef NIKOLA_NO_MALLOC
  nikola_f32_array z = {0};
  CHECK(saxpy(NULL, x, 3, x, 3, &z) == NIKOLA_MEMORY);
#endif
  puts("passed");
}
