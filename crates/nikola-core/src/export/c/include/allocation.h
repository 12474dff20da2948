// Arrays and tiles, from the caller's block or else from `malloc`.

// It has the cache line before its elements to itself.
typedef struct nk_allocation {
  nk_owner owner;
  // The others that its thread holds.
  struct nk_allocation *next, *previous;
  // With its own.
  size_t lines;
  // Where it came from: a zone, or else this address from `malloc`.
  nk_zone *zone;
  void *from_malloc;
} nk_allocation;

#ifdef NIKOLA_NO_MALLOC
#define NK_MALLOC(bytes) ((void)(bytes), NULL)
#define NK_FREE(start) (void)(start)
#else
#define NK_MALLOC __builtin_malloc
#define NK_FREE __builtin_free
#endif

// Huge pages spare a large fresh array most of its page faults. A refusal does no harm.
#if defined(__linux__) && __STDC_HOSTED__ && !defined(NIKOLA_NO_MALLOC)
extern int madvise(void *start, size_t bytes, int advice);
static void nk_advise_huge_pages(char *start, size_t bytes) {
  const size_t page = 2 << 20, skip = nk_padding(start, page);
  const int huge_pages = 14;
  if (bytes >= 2 * page) madvise(start + skip, (bytes - skip) / page * page, huge_pages);
}
#else
static void nk_advise_huge_pages(NK_UNUSED char *start, NK_UNUSED size_t bytes) {}
#endif

static size_t nk_lines_for(u64 bytes) { return 1 + (size_t)((bytes + NK_LINE - 1) / NK_LINE); }

static nk_allocation *nk_label(char *start, size_t lines, nk_zone *zone, void *from_malloc) {
  nk_allocation *allocation = (void *)start;
  if (start)
    *allocation = (nk_allocation){{1, start + NK_LINE}, NULL, NULL, lines, zone, from_malloc};
  return allocation;
}

static nk_allocation *nk_from_zone(nk_zone *zone, size_t lines) {
  return nk_label(nk_take_lines(zone, lines), lines, zone, NULL);
}

// Arrays never take the scratchpad, but a tile that does not fit there may lie among them.
static nk_allocation *nk_obtain(const nk_call *call, size_t lines, bool is_tile) {
  if (nk_has_block(call)) {
    nk_block *block = call->context->block_state;
    nk_allocation *tile = block && is_tile ? nk_from_zone(&block->tiles, lines) : NULL;
    return tile || !block ? tile : nk_from_zone(&block->arrays, lines);
  }
  char *start = NK_MALLOC((lines + 1) * NK_LINE);
  if (!start) return NULL;
  nk_advise_huge_pages(start, lines * NK_LINE);
  return nk_label(start + nk_padding(start, NK_LINE), lines, NULL, start);
}

static void nk_give_back(nk_allocation *allocation) {
  if (allocation->zone) {
    const size_t first = nk_line_of(allocation->zone, allocation);
    nk_free_lines(allocation->zone, first, first + allocation->lines);
  } else {
    NK_FREE(allocation->from_malloc);
  }
}

static void *nk_new_result(nk_call *call, uint64_t bytes) {
  nk_allocation *allocation = nk_obtain(call, nk_lines_for(bytes), false);
  return allocation ? allocation->owner.data : NULL;
}

static void nk_free_result(void *data) { nk_give_back((void *)((char *)data - NK_LINE)); }
