// Running the program for one call.

#define NK_MAX_THREADS 1024

// Stands for the elements of an empty array, whose pointer may be null. Nothing touches it.
static _Alignas(NK_LINE) const char nk_nothing[NK_LINE];

static void *nk_on_place_result(nk_worker *w, i64 number, const i64 *shape) {
  nk_call *call = ((nk_thread *)w)->team->call;
  if (number >= NK_OUTPUTS || !nk_find_storage(call, (int)number, shape)) return NULL;
  return call->results[number].bytes ? call->results[number].array.data : (void *)nk_nothing;
}

static void nk_on_set_result(nk_worker *w, i64 number, u64 bits) {
  ((nk_thread *)w)->team->call->results[number].bits = bits;
}

static void nk_on_fail(nk_worker *w, i64 check, const i64 *details, i64 count) {
  nk_team *team = ((nk_thread *)w)->team;
  NK_LOCK(set, team);
  nk_fail_at(team->call, nk_failures[check].place, &nk_failures[check], details, count);
  NK_LOCK(unset, team);
}

// Finds what no macro shows: flags of clang's that overrule the pragma, and the processor's mode.
static bool nk_check_floats(nk_call *call) {
  volatile f32 stored[] = {0x1.001p0f, -0x1.002p0f, 0x1p24f, 5, -0.0f, 0x1p-149f};
  const f32 root = stored[0], minus_square = stored[1], large = stored[2], five = stored[3];
  const f32 minus_zero = stored[4], tiny = stored[5];
  volatile f32 third = five / 3, zero = minus_zero + 0;
  if (root * root + minus_square != 0 || (five + large) - large != 4 || third != 0x1.aaaaaap0f ||
      __builtin_signbit(zero))
    return nk_refuse(call, call->name, NIKOLA_UNAVAILABLE,
                     "floats do not round as they must: build this file with -fno-fast-math "
                     "-ffp-contract=off, and round to nearest");
  return !NK_IS_EXACT || tiny > 0 ||
         nk_refuse(call, call->name, NIKOLA_UNAVAILABLE,
                   "the processor flushes tiny floats to zero, as it does in a process that was "
                   "linked with -ffast-math");
}

static void nk_run(nk_call *call) {
  static const nk_runtime runtime = {nk_on_threads, nk_on_launch,       nk_on_allocate,
                                     nk_on_free,    nk_on_place_result, nk_on_set_result,
                                     nk_on_fail};
  if (call->context && (call->context->threads < 0 || call->context->threads > NK_MAX_THREADS))
    nk_refuse(call, call->name, NIKOLA_ARGUMENT, "`threads` must be from 0 to 1024");
  if (call->status != NIKOLA_OK || !nk_check_floats(call)) return;
  if (nk_has_block(call) && !nk_open_block(call)) return;

  nk_argument arguments[NK_INPUTS + 1];
  arguments[NK_INPUTS] = (nk_argument){0, NULL, {0}};
  for (int k = 0; k < NK_INPUTS; k++) {
    const nk_input *input = &call->inputs[k];
    arguments[k].bits = nk_input_bits(input);
    arguments[k].data = (void *)(nk_input_bytes(input) ? input->data : nk_nothing);
    __builtin_memcpy(arguments[k].shape, input->shape, sizeof input->shape);
  }
  nk_team team = {.call = call};
  nk_thread thread = {{.runtime = &runtime}, &team, false, NULL, {NULL}};
  NK_LOCK(init, &team);
  nk_main(&thread.worker, arguments);
  nk_end_thread(&thread);
  NK_LOCK(destroy, &team);
}
