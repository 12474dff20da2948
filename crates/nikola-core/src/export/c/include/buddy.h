// A buddy allocator, whose unit is the cache line. A chunk of order `k` has `2^k` lines, and starts
// at a multiple of that. What a request leaves of its chunk is freed at once, so none is wasted.

#define NK_LINE 64

// The start of a free chunk.
typedef struct nk_link {
  struct nk_link *next, *previous;
} nk_link;

typedef struct {
  char *start;
  size_t lines;
  // For each line, 0 unless a free chunk starts there, and then 1 more than its order.
  u8 *marks;
  // The free chunks of each order.
  nk_link **lists;
} nk_zone;

static int nk_orders_for(size_t lines) { return lines ? 64 - __builtin_clzll(lines) : 0; }

static size_t nk_line_of(const nk_zone *zone, const void *place) {
  return (size_t)((const char *)place - zone->start) / NK_LINE;
}

static nk_link *nk_link_at(const nk_zone *zone, size_t line) {
  return (nk_link *)(void *)(zone->start + line * NK_LINE);
}

// The lines of the free chunk that starts at `line`, or 0 if none does.
static size_t nk_free_at(const nk_zone *zone, size_t line) {
  return line < zone->lines && zone->marks[line] ? (size_t)1 << (zone->marks[line] - 1) : 0;
}

static void nk_unlist(nk_zone *zone, size_t line) {
  nk_link *link = nk_link_at(zone, line);
  *(link->previous ? &link->previous->next : &zone->lists[zone->marks[line] - 1]) = link->next;
  if (link->next) link->next->previous = link->previous;
  zone->marks[line] = 0;
}

// Frees a chunk, and joins it to its buddy for as long as that is free too.
static void nk_free_chunk(nk_zone *zone, size_t line, int order) {
  for (size_t size = (size_t)1 << order; nk_free_at(zone, line ^ size) == size;
       size *= 2, order++) {
    nk_unlist(zone, line ^ size);
    line &= ~size;
  }
  nk_link *link = nk_link_at(zone, line);
  *link = (nk_link){zone->lists[order], NULL};
  if (link->next) link->next->previous = link;
  zone->lists[order] = link;
  zone->marks[line] = (u8)(order + 1);
}

static void nk_free_lines(nk_zone *zone, size_t first, size_t end) {
  while (first < end) {
    int order = nk_orders_for(end - first) - 1;
    if (first && __builtin_ctzll(first) < order) order = __builtin_ctzll(first);
    nk_free_chunk(zone, first, order);
    first += (size_t)1 << order;
  }
}

// Takes `lines` from the free chunks that lie side by side from `link` on, if they have so many.
static bool nk_take_from(nk_zone *zone, const nk_link *link, size_t lines) {
  const size_t first = nk_line_of(zone, link);
  size_t end = first;
  for (; end - first < lines; end += nk_free_at(zone, end))
    if (!nk_free_at(zone, end)) return false;
  for (size_t line = first, size; line < end; line += size) {
    size = nk_free_at(zone, line);
    nk_unlist(zone, line);
  }
  nk_free_lines(zone, first + lines, end);
  return true;
}

// The smallest chunk that is large enough, or failing that a run of smaller ones; or null.
static void *nk_take_lines(nk_zone *zone, size_t lines) {
  if (lines > zone->lines) return NULL;
  const int orders = nk_orders_for(zone->lines), least = nk_orders_for(lines - 1);
  for (int k = 0; k < orders; k++) {
    const int order = least + k < orders ? least + k : orders - 1 - k;
    for (nk_link *link = zone->lists[order]; link; link = link->next)
      if (nk_take_from(zone, link, lines)) return link;
  }
  return NULL;
}
