/* Prints what the headers of two kernels say, for header.rs to check. */
#include "hits.h"
#include "layer.h"
#include "layer.h" /* Twice does no harm. */

#include <stdio.h>

static void print(uint64_t first, uint64_t second) {
  printf("%llu %llu\n", (unsigned long long)first, (unsigned long long)second);
}

int main(void) {
  static const uint8_t records[13] = {0, 0, 0, 0, 0, 0, 0xd2, 0x48, 0, 0, 0, 0, 0xff};
  uint64_t x;
  print(LAYER_FIRST_FREE, LAYER_CAPACITY);
  print(LAYER_ARG1_ADDRESS_REGISTER, LAYER_ARG1_EXTENT_REGISTER0);
  print(HITS_ARG1_REGISTER, HITS_RESULT7_REGISTER);
  print(HITS_FAULT_REGISTER, HITS_BASE_REGISTER1);
  print(hits_field(records, 1, HITS_RESULT0_RECORD_BITS, HITS_RESULT0_FIRST_BIT, HITS_RESULT0_BITS),
        hits_field(records, 1, HITS_RESULT1_RECORD_BITS, HITS_RESULT1_FIRST_BIT, HITS_RESULT1_BITS));
  print(layer_locate_weight(2, 8 * 72 + 5).channel, layer_locate_weight(2, 8 * 72 + 5).byte);
  print(hits_fault_of(0).cause == 0, hits_fault_of(HITS_BUS_ERROR).cause == 0);
  for (x = 0; x < LAYER_CAPACITY; x += 61) print(layer_locate(x).channel, layer_locate(x).byte);
  for (x = 1; hits_fault_of(x).cause; x++)
    if (hits_fault_of(x).message) printf("%s: %s", hits_fault_of(x).file, hits_fault_of(x).message);
  return 0;
}
