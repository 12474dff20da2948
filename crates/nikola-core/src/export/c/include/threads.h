// The `nk_runtime` of a program that stands alone: its threads, and the memory that each holds.

// Memory from `malloc` waits here for the next request of about its size, so that a loop does not
// fault in fresh pages on each turn. A request past NK_LARGE_LINES that finds none frees them all.
#define NK_IDLE 8
#define NK_LARGE_LINES 16384

// What the threads of one call share.
typedef struct {
  nk_call *call;
#ifdef _OPENMP
  // It guards the block, and the call's status and message.
  omp_lock_t lock;
#endif
} nk_team;

typedef struct {
  nk_worker worker;
  nk_team *team;
  bool is_in_task;
  // A program that fails releases nothing, so all that it holds is listed.
  nk_allocation *held, *idle[NK_IDLE];
} nk_thread;

#ifdef _OPENMP
#define NK_LOCK(action, team) omp_##action##_lock(&(team)->lock)
#else
#define NK_LOCK(action, team) (void)(team)
#endif

static void nk_drop(nk_thread *thread, nk_allocation *allocation) {
  const bool is_in_block = allocation->zone;
  if (is_in_block) NK_LOCK(set, thread->team);
  nk_give_back(allocation);
  if (is_in_block) NK_LOCK(unset, thread->team);
}

static void nk_drop_idle(nk_thread *thread) {
  for (int k = 0; k < NK_IDLE; k++) {
    if (thread->idle[k]) nk_drop(thread, thread->idle[k]);
    thread->idle[k] = NULL;
  }
}

static void nk_end_thread(nk_thread *thread) {
  nk_drop_idle(thread);
  for (nk_allocation *next; thread->held; thread->held = next) {
    next = thread->held->next;
    nk_drop(thread, thread->held);
  }
}

static nk_allocation *nk_reuse_or_obtain(nk_thread *thread, size_t lines) {
  for (int k = 0; k < NK_IDLE; k++) {
    nk_allocation *idle = thread->idle[k];
    if (idle && idle->lines >= lines && idle->lines / 2 <= lines) {
      thread->idle[k] = NULL;
      return idle;
    }
  }
  if (lines > NK_LARGE_LINES) nk_drop_idle(thread);
  const bool is_in_block = nk_has_block(thread->team->call);
  if (is_in_block) NK_LOCK(set, thread->team);
  nk_allocation *allocation = nk_obtain(thread->team->call, lines, thread->is_in_task);
  if (is_in_block) NK_LOCK(unset, thread->team);
  return allocation;
}

static nk_owner *nk_on_allocate(nk_worker *w, i64 count, i64 size) {
  nk_thread *thread = (nk_thread *)w;
  const u64 bytes = nk_bytes(count, size);
  nk_allocation *allocation =
      bytes == UINT64_MAX ? NULL : nk_reuse_or_obtain(thread, nk_lines_for(bytes));
  if (!allocation) return NULL;
  allocation->owner.references = 1;
  allocation->previous = NULL, allocation->next = thread->held;
  if (thread->held) thread->held->previous = allocation;
  thread->held = allocation;
  return &allocation->owner;
}

static void nk_on_free(nk_worker *w, nk_owner *owner) {
  nk_thread *thread = (nk_thread *)w;
  nk_allocation *allocation = (nk_allocation *)owner;
  *(allocation->previous ? &allocation->previous->next : &thread->held) = allocation->next;
  if (allocation->next) allocation->next->previous = allocation->previous;
  for (int k = 0; k < NK_IDLE && !allocation->zone; k++)
    if (!thread->idle[k]) {
      thread->idle[k] = allocation;
      return;
    }
  nk_drop(thread, allocation);
}

static i64 nk_on_threads(NK_UNUSED nk_worker *w) {
#ifdef _OPENMP
  const nikola_context *context = ((nk_thread *)w)->team->call->context;
  return context && context->threads ? context->threads : omp_get_max_threads();
#else
  return 1;
#endif
}

#ifdef _OPENMP
#define NK_STRETCHES 64

// Each thread starts on a stretch of its own, which keeps its memory apart from the others' and the
// same from launch to launch. Then it helps with the rest.
static int nk_share_tasks(nk_thread *caller, nk_kernel kernel, void *shared, i64 tasks,
                          int threads) {
  const int stretches = threads < NK_STRETCHES ? threads : NK_STRETCHES;
  i64 next[NK_STRETCHES];
  for (int k = 0; k < stretches; k++) next[k] = nk_strip_start(tasks, stretches, k);
  int has_failed = 0;
#pragma omp parallel num_threads(threads)
  {
    nk_thread thread = {{.runtime = caller->worker.runtime}, caller->team, true, NULL, {NULL}};
    for (int turn = 0; turn < stretches; turn++) {
      const int stretch = (omp_get_thread_num() + turn) % stretches;
      const i64 end = nk_strip_start(tasks, stretches, stretch + 1);
      while (!__atomic_load_n(&has_failed, __ATOMIC_RELAXED)) {
        const i64 task = __atomic_fetch_add(&next[stretch], 1, __ATOMIC_RELAXED);
        if (task >= end) break;
        if (kernel(&thread.worker, shared, task))
          __atomic_store_n(&has_failed, 1, __ATOMIC_RELAXED);
      }
    }
    nk_end_thread(&thread);
  }
  return has_failed;
}
#endif

static int nk_on_launch(nk_worker *w, nk_kernel kernel, void *shared, i64 tasks) {
  nk_thread *thread = (nk_thread *)w;
#ifdef _OPENMP
  const int threads = tasks > 1 ? (int)nk_on_threads(w) : 1;
  if (threads > 1) return nk_share_tasks(thread, kernel, shared, tasks, threads);
#endif
  int has_failed = 0;
  const bool was_in_task = thread->is_in_task;
  thread->is_in_task = true;
  for (i64 task = 0; task < tasks && !has_failed; task++) has_failed = kernel(w, shared, task);
  thread->is_in_task = was_in_task;
  return has_failed;
}
