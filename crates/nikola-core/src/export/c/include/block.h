// The caller's block: an `nk_block`, the zones' lists and marks, the arrays, and the scratchpad.

// Programs from different releases may share a block, so this changes with what lies in one.
#define NK_BLOCK_LAYOUT 0x6e6b0001u

typedef struct {
  u32 layout;
  i32 scratch_percent;
  size_t bytes;
  nk_zone arrays, tiles;
} nk_block;

static size_t nk_padding(const void *place, size_t alignment) {
  return (0 - (uintptr_t)place) & (alignment - 1);
}

// Lays out the `room` bytes from `block` on, unless they are too few to hold a line.
static bool nk_lay_out(nk_block *block, size_t room, const nikola_context *context) {
  const size_t orders = (size_t)nk_orders_for(room / NK_LINE);
  const size_t head = sizeof *block + 2 * orders * sizeof(nk_link *);
  if (room < head + 2 * NK_LINE + 1) return false;
  const size_t lines = (room - head - NK_LINE) / (NK_LINE + 1);
  const i32 asked = context->scratch_percent, percent = asked < 0 ? 0 : asked == 0 ? 25 : asked;
  const size_t for_tiles = (size_t)((u64)lines * (u64)percent / 100),
               for_arrays = lines - for_tiles;
  nk_link **lists = (nk_link **)(block + 1);
  u8 *marks = (u8 *)block + head;
  char *start = (char *)marks + lines + nk_padding(marks + lines, NK_LINE);
  __builtin_memset(block, 0, head + lines);
  block->layout = NK_BLOCK_LAYOUT, block->scratch_percent = asked,
  block->bytes = context->block_bytes;
  block->arrays = (nk_zone){start, for_arrays, marks, lists};
  block->tiles =
      (nk_zone){start + for_arrays * NK_LINE, for_tiles, marks + for_arrays, lists + orders};
  nk_free_lines(&block->arrays, 0, for_arrays);
  nk_free_lines(&block->tiles, 0, for_tiles);
  return true;
}

// The name of an argument or result whose storage lies in the block, if there is one.
static const char *nk_find_in_block(const nk_call *call) {
  const void *block = call->context->block;
  const u64 bytes = call->context->block_bytes;
  for (int k = 0; k < NK_INPUTS; k++)
    if (nk_overlap(call->inputs[k].data, nk_input_bytes(&call->inputs[k]), block, bytes))
      return call->inputs[k].name;
  for (int k = 0; k < NK_OUTPUTS; k++) {
    const nk_any_array *array = &call->results[k].array;
    if (array->data &&
        nk_overlap(array->data, nk_bytes(array->capacity, call->outputs[k].size), block, bytes))
      return call->outputs[k].name;
  }
  return NULL;
}

static bool nk_has_block(const nk_call *call) { return call->context && call->context->block; }

// Readies `block_state`, which stays null if the block is too small to hold anything.
static bool nk_open_block(nk_call *call) {
  nikola_context *context = call->context;
  if (context->scratch_percent < -1 || context->scratch_percent > 99)
    return nk_refuse(call, call->name, NIKOLA_ARGUMENT, "`scratch_percent` must be from -1 to 99");
  const size_t skip = nk_padding(context->block, _Alignof(nk_block));
  nk_block *block = skip < context->block_bytes ? (void *)((char *)context->block + skip) : NULL;
  if (block && context->block_state == block)
    return (block->layout == NK_BLOCK_LAYOUT && block->bytes == context->block_bytes &&
            block->scratch_percent == context->scratch_percent) ||
           nk_refuse(call, call->name, NIKOLA_ARGUMENT,
                     "the block was laid out for another size, share or release of nikola: set "
                     "`block_state` to null to start afresh");
  const char *inside = nk_find_in_block(call);
  if (inside)
    return nk_refuse(call, inside, NIKOLA_ARGUMENT, "it lies in a block that is starting afresh");
  context->block_state =
      block && nk_lay_out(block, context->block_bytes - skip, context) ? block : NULL;
  return true;
}
