/* Prints the records of a tree by their names, knowing only the header. TREE and RECORDS give it. */

#include "under_test.h"

#include <stdio.h>

int main(void) {
  static const uint8_t bytes[] = {TREE};
  uint64_t at = 0;
  int record;
  printf("%d %d %d\n", (int)UNDER_TEST_LAYOUT_VERSION, UNDER_TEST_TERMINAL_b, UNDER_TEST_TERMINAL_B);
  for (record = 0; record < RECORDS; record++) {
    uint32_t symbol = under_test_take(bytes, &at, UNDER_TEST_RECORD_SYMBOL_BITS);
    uint32_t count = under_test_take(bytes, &at, UNDER_TEST_RECORD_COUNT_BITS);
    printf("%s:", under_test_nonterminal_names[symbol]);
    while (count--) {
      uint32_t tag = under_test_take(bytes, &at, 1);
      uint32_t payload = under_test_take(bytes, &at, UNDER_TEST_RECORD_PAYLOAD_BITS);
      if (tag)
        printf(" #%u", (unsigned)payload);
      else
        printf(" %s", under_test_terminal_names[payload]);
    }
    printf("\n");
  }
  return 0;
}
