// The buddy allocator by itself, under random requests.

#include <stdbool.h>
#include <stdint.h>

#include "check.h"

typedef uint8_t u8;

#include "buddy.h"

enum { MOST_LINES = 1500, SLOTS = 40 };

static uint64_t next_random(void) {
  static uint64_t state;
  state = state * 6364136223846793005u + 1;
  return state >> 33;
}

static size_t longest_run(const bool *is_taken, size_t lines) {
  size_t longest = 0;
  for (size_t line = 0, run = 0; line < lines; line++) {
    run = is_taken[line] ? 0 : run + 1;
    if (run > longest) longest = run;
  }
  return longest;
}

static void churn(size_t lines) {
  u8 marks[MOST_LINES] = {0}, at_first[MOST_LINES];
  nk_link *lists[64] = {0};
  nk_zone zone = {malloc(MOST_LINES * NK_LINE), lines, marks, lists};
  nk_free_lines(&zone, 0, lines);
  memcpy(at_first, marks, sizeof marks);

  bool is_taken[MOST_LINES] = {0};
  size_t firsts[SLOTS] = {0}, counts[SLOTS] = {0};
  for (int turn = -2000; turn < SLOTS; turn++) {
    const size_t slot = turn < 0 ? next_random() % SLOTS : (size_t)turn;
    memset(is_taken + firsts[slot], false, counts[slot]);
    nk_free_lines(&zone, firsts[slot], firsts[slot] + counts[slot]);
    counts[slot] = 0;
    if (turn >= 0) continue;

    const size_t count = 1 + next_random() % (1 + (lines >> next_random() % 8));
    char *start = nk_take_lines(&zone, count);
    // It fails only if there is no such room anywhere.
    CHECK(!start == (longest_run(is_taken, lines) < count));
    if (!start) continue;
    firsts[slot] = nk_line_of(&zone, start), counts[slot] = count;
    CHECK(firsts[slot] + count <= lines && !memchr(is_taken + firsts[slot], true, count));
    memset(is_taken + firsts[slot], true, count);
    memset(start, 0xa5, count * NK_LINE);
  }
  CHECK(!memcmp(at_first, marks, sizeof marks));
  free(zone.start);
}

int main(void) {
  for (size_t lines = 0; lines <= MOST_LINES; lines += lines < 20 ? 1 : 59) churn(lines);
  churn(1024);
  puts("passed");
}
