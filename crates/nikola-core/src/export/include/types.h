// What the headers of all programs share. Its layout changes only with NIKOLA_INTERFACE.
#ifndef NIKOLA_INTERFACE
#define NIKOLA_INTERFACE 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum nikola_status {
  NIKOLA_OK = 0,
  NIKOLA_INDEX = 1,             // An index was out of range.
  NIKOLA_DIVISION_BY_ZERO = 2,  // An integer was divided by zero.
  NIKOLA_SHAPE = 3,             // Shapes did not agree, or a result did not fit its storage.
  NIKOLA_SIZE = 4,              // A size was negative, or too large to count.
  NIKOLA_MEMORY = 5,            // Memory ran out.
  NIKOLA_ASSERTION = 6,         // An `assert` in the program failed.
  NIKOLA_ARGUMENT = 7,          // A pointer or a setting cannot be used.
  NIKOLA_LIMIT = 8,             // The call is past a limit of the target.
  NIKOLA_UNAVAILABLE = 9,       // The target is missing, or cannot give the right result.
  NIKOLA_INTERNAL = 10          // A bug in nikola.
} nikola_status;

// The settings of a call, and its message. Start from all zeros, which gives the defaults. It may
// serve any number of programs, but one call at a time.
typedef struct nikola_context {
  // If not null, all memory comes from these bytes, and none from `malloc`.
  void *block;
  size_t block_bytes;
  // The share of the block that is kept for tiles, from 1 to 99. 0 stands for 25, and -1 for none.
  int32_t scratch_percent;
  // How many threads OpenMP uses. 0 stands for its own choice.
  int32_t threads;
  // The first call that uses the block sets this, and fixes its size and share. Set it to null to
  // start afresh, which ends the life of every result in the block.
  void *block_state;
  // For CUDA: the `cudaStream_t`, and whether the results that a call allocates stay on the GPU.
  void *stream;
  bool results_on_gpu;
  void *reserved[2];
  // After a failure, where and why, in UTF-8 that ends with a zero. After a success it is empty.
  char message[1024];
} nikola_context;

// An array that a program gives, in row-major order.
//
// If `data` is not null, it is your storage for `capacity` elements, and stays yours. If it is
// null, the call allocates it and sets `capacity`, and you give it to that program's `_free`
// function. An empty result allocates nothing. The call sets `shape`, with zeros past the rank.
#define NIKOLA_ARRAY(name, T) \
  typedef struct name {       \
    T *data;                  \
    int64_t capacity;         \
    int64_t shape[6];         \
  } name
NIKOLA_ARRAY(nikola_bool_array, bool);
NIKOLA_ARRAY(nikola_i8_array, int8_t);
NIKOLA_ARRAY(nikola_i16_array, int16_t);
NIKOLA_ARRAY(nikola_i32_array, int32_t);
NIKOLA_ARRAY(nikola_i64_array, int64_t);
NIKOLA_ARRAY(nikola_u8_array, uint8_t);
NIKOLA_ARRAY(nikola_u16_array, uint16_t);
NIKOLA_ARRAY(nikola_u32_array, uint32_t);
NIKOLA_ARRAY(nikola_u64_array, uint64_t);
NIKOLA_ARRAY(nikola_f32_array, float);
NIKOLA_ARRAY(nikola_f64_array, double);

#elif NIKOLA_INTERFACE != 1
#error "these headers come from releases of nikola whose types differ: export them again with one"
#endif
