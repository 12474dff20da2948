// For tests in C. Each prints "passed" at its end.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                  \
  do {                                                                    \
    if (!(condition)) {                                                   \
      fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                            \
    }                                                                     \
  } while (0)

// For a call that was given `context`.
#define FAILS(call, status, words) CHECK((call) == status && strstr(context.message, words))
