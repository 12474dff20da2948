// Hands each access of an instrumented program to the model. This is built apart from the program,
// with no instrumentation of its own, and stands in for the sanitizer's library.

#include <stddef.h>
#include <stdint.h>

typedef struct {
  // Only what lies in this range is told of.
  uintptr_t start, length;
  void *model;
  void (*read)(void *model, uintptr_t offset, size_t bytes);
  void (*write)(void *model, uintptr_t offset, size_t bytes);
} nk_probe;

// Each loading of the library has its own.
static nk_probe probe;

int nk_main(void *worker, const void *arguments);

__attribute__((visibility("default"))) int nk_replay(void *worker, const void *arguments,
                                                     const nk_probe *given) {
  probe = *given;
  return nk_main(worker, arguments);
}

static inline void note_read(const void *place, size_t bytes) {
  uintptr_t offset = (uintptr_t)place - probe.start;
  if (offset < probe.length && bytes > 0) probe.read(probe.model, offset, bytes);
}

static inline void note_write(const void *place, size_t bytes) {
  uintptr_t offset = (uintptr_t)place - probe.start;
  if (offset < probe.length && bytes > 0) probe.write(probe.model, offset, bytes);
}

// gcc calls those of ThreadSanitizer, and clang those of the kernel's AddressSanitizer.
#define NK_HOOKS(bytes)                                                       \
  void __tsan_read##bytes(void *place) { note_read(place, bytes); }           \
  void __tsan_write##bytes(void *place) { note_write(place, bytes); }         \
  void __asan_load##bytes##_noabort(void *place) { note_read(place, bytes); } \
  void __asan_store##bytes##_noabort(void *place) { note_write(place, bytes); }
NK_HOOKS(1)
NK_HOOKS(2)
NK_HOOKS(4)
NK_HOOKS(8)
NK_HOOKS(16)
void __tsan_read_range(void *place, size_t bytes) { note_read(place, bytes); }
void __tsan_write_range(void *place, size_t bytes) { note_write(place, bytes); }
void __asan_loadN_noabort(void *place, size_t bytes) { note_read(place, bytes); }
void __asan_storeN_noabort(void *place, size_t bytes) { note_write(place, bytes); }
void __tsan_init(void) {}
void __asan_handle_no_return(void) {}

// A vector at a time, from the start, as the C library goes.
void nk_probe_copy(void *to, const void *from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += NK_WIDTH) {
    size_t piece = bytes - done < NK_WIDTH ? bytes - done : NK_WIDTH;
    note_read((const char *)from + done, piece);
    note_write((char *)to + done, piece);
  }
  __builtin_memcpy(to, from, bytes);
}

#ifdef __AVX512BW__
typedef char nk_probe_bytes __attribute__((vector_size(64)));

// The bytes that are on come first.
nk_probe_bytes nk_probe_load_bytes(const void *place, nk_probe_bytes rest, unsigned long long bits) {
  note_read(place, (size_t)__builtin_popcountll(bits));
  return __builtin_ia32_loaddquqi512_mask(place, rest, bits);
}

void nk_probe_store_bytes(void *place, nk_probe_bytes bytes, unsigned long long bits) {
  note_write(place, (size_t)__builtin_popcountll(bits));
  __builtin_ia32_storedquqi512_mask(place, bytes, bits);
}
#elif defined(__AVX2__)
typedef int nk_probe_words __attribute__((vector_size(32)));

// The lanes that are on come first.
static size_t bytes_under(nk_probe_words mask) {
  size_t lanes = 0;
  while (lanes < 8 && mask[lanes] < 0) lanes++;
  return 4 * lanes;
}

nk_probe_words nk_probe_load_words(const void *place, nk_probe_words mask) {
  note_read(place, bytes_under(mask));
  return __builtin_ia32_maskloadd256(place, mask);
}

void nk_probe_store_words(void *place, nk_probe_words mask, nk_probe_words words) {
  note_write(place, bytes_under(mask));
  __builtin_ia32_maskstored256(place, mask, words);
}
#endif
