// Writes down what the emulated GPU has counted, when the process ends.

#include <inttypes.h>
#include <stdio.h>

uint64_t nikola_emulator_count(const char *what) __attribute__((weak));

static __attribute__((destructor)) void write_counts(void) {
  const char *names[] = {"launches", "blocks", "shared_bytes"};
  FILE *file = fopen("counts", "w");
  for (int k = 0; k < 3; k++) fprintf(file, "%" PRIu64 "\n", nikola_emulator_count(names[k]));
  fclose(file);
}
