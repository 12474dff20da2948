// Goes before a program that is to be replayed. The compiler's instrumentation does not see inside
// these builtins, so each is turned into something that it sees, or that reports by itself.

void nk_probe_copy(void *to, const void *from, __SIZE_TYPE__ bytes);
#define __builtin_memcpy nk_probe_copy

// The model has no way around its cache.
#define __builtin_ia32_movntdq(place, chunk) (*(place) = (chunk))
#define __builtin_nontemporal_store(chunk, place) (*(place) = (chunk))

#ifdef __AVX512BW__
typedef char nk_probe_bytes __attribute__((vector_size(64)));
nk_probe_bytes nk_probe_load_bytes(const void *place, nk_probe_bytes rest, unsigned long long bits);
void nk_probe_store_bytes(void *place, nk_probe_bytes bytes, unsigned long long bits);
#define __builtin_ia32_loaddquqi512_mask nk_probe_load_bytes
#define __builtin_ia32_storedquqi512_mask nk_probe_store_bytes
#elif defined(__AVX2__)
typedef int nk_probe_words __attribute__((vector_size(32)));
nk_probe_words nk_probe_load_words(const void *place, nk_probe_words mask);
void nk_probe_store_words(void *place, nk_probe_words mask, nk_probe_words words);
#define __builtin_ia32_maskloadd256 nk_probe_load_words
#define __builtin_ia32_maskstored256 nk_probe_store_words
#endif

