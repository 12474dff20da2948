// A whole call: the plan, run until no guess is outgrown.

// The host's scalars round to nearest and keep subnormals, whatever mode the caller is in.
struct nk_default_float_mode {
  fenv_t callers;

  nk_default_float_mode() {
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
  }
  ~nk_default_float_mode() { fesetenv(&callers); }
};

// The guesses of a call whose arguments have these shapes.
struct nk_guesses {
  int64_t shapes[NK_INPUTS + 1][6];
  nk_demand demands[NK_DEMANDS + 1];
};

static void nk_run_plan(const nk_gpu &gpu) {
  // What this thread's last call that outgrew a guess needed.
  static thread_local nk_guesses learned;
  nk_guesses guesses = {};
  for (int k = 0; k < NK_INPUTS; k++)
    for (int axis = 0; axis < 6; axis++) guesses.shapes[k][axis] = gpu.call->inputs[k].shape[axis];
  if (memcmp(guesses.shapes, learned.shapes, sizeof guesses.shapes) == 0) guesses = learned;
  for (bool has_grown = false;; has_grown = true) {
    try {
      nk_worker w(gpu, guesses.demands);
      nk_plan(w);
      nk_catch_up(w);
      gpu.wait();
      if (has_grown) learned = guesses;
      return;
    } catch (nk_outgrown) {
      // The demand has been raised for the next turn.
    } catch (...) {
      // Kernels may still be using the caller's arrays.
      nk_succeeded(cudaStreamSynchronize(gpu.stream));
      throw;
    }
  }
}

static void nk_run_on_gpu(nk_call *call) {
  if (call->context && call->context->block)
    nk_stop(call, call->name, NIKOLA_ARGUMENT, "a CUDA program cannot take its memory from `block`");
  const nk_default_float_mode mode;
  const nk_gpu gpu(call);
  for (int k = 0; k < NK_OUTPUTS; k++) {
    const nk_output &output = call->outputs[k];
    if (output.rank == 0 && gpu.locate(output.target).type == cudaMemoryTypeDevice)
      nk_stop(call, output.name, NIKOLA_ARGUMENT, "a scalar result needs a place on the host");
  }
  nk_run_plan(gpu);
}
