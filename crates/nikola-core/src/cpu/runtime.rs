//! The Rust side of `runtime.h`: threads, memory, results and failures.

use super::isa;
use super::library::Library;
use super::pool::{Owner, Pool};
use super::sharing::{Claims, share_tasks};
use super::table::{Kernel, Table};
use crate::backend::{Executable, Threads};
use crate::interface::Interface;
use crate::ir::SiteId;
use crate::profile::Stopwatch;
use nikola_lang::host::{Argument, Results};
use nikola_lang::{Error, Result};
use std::borrow::Cow;
use std::ffi::{c_int, c_void};
use std::mem::{swap, take};
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

/// The most that a program keeps of its temporaries' memory. The system would take it back, and the
/// next call would fault each page in again.
const MAX_KEPT_BYTES: usize = 64 << 20;

pub struct Program {
    library: Library,
    interface: Arc<Interface>,
    threads: Threads,
    /// The pools of an earlier call, with the calling thread's last.
    kept: Mutex<Vec<Pool>>,
}

impl Program {
    pub fn new(library: Library, interface: Arc<Interface>, threads: Threads) -> Self {
        Self { library, interface, threads, kept: Mutex::default() }
    }

    fn keep(&self, mut pools: Vec<Pool>, own: Pool) {
        let bytes = own.bytes() + pools.iter().map(Pool::bytes).sum::<usize>();
        if (1..=MAX_KEPT_BYTES).contains(&bytes) {
            pools.push(own);
            pools.retain(Pool::is_idle);
            swap(&mut *lock(&self.kept), &mut pools);
        }
    }
}

fn lock(pools: &Mutex<Vec<Pool>>) -> MutexGuard<'_, Vec<Pool>> {
    pools.lock().expect("nothing panics under this lock")
}

impl Executable for Program {
    unsafe fn run_timed(
        &self,
        arguments: &[Argument],
        results: &mut Results,
        stopwatch: Option<&mut Stopwatch>,
    ) -> Result<()> {
        let mut arguments = Cow::Borrowed(arguments);
        for data in &self.interface.constants {
            arguments.to_mut().push(Argument::of_data(data));
        }
        let pools = Mutex::new(take(&mut *lock(&self.kept)));
        let mut call = Call { program: self, error: OnceLock::new(), pools };
        let own = call.pools.get_mut().ok().and_then(Vec::pop).unwrap_or_default();
        let mut worker = Worker::new(&call, own, Some(results));
        worker.mark = stopwatch.is_some().then_some(mark);
        worker.stopwatch = stopwatch;
        // SAFETY: the caller's promise.
        let succeeded = unsafe { self.library.run(&mut worker, &arguments) };
        let own = worker.pool;
        if succeeded {
            self.keep(call.pools.into_inner().unwrap_or_default(), own);
            Ok(())
        } else {
            Err(call.error.into_inner().expect("a failure is recorded"))
        }
    }
}

/// What the workers of one call share.
struct Call<'a> {
    program: &'a Program,
    /// The first failure.
    error: OnceLock<Error>,
    /// The helpers' memory, between one launch and the next.
    pools: Mutex<Vec<Pool>>,
}

/// One thread's part in a call. It starts with the fields of `nk_worker`.
#[repr(C)]
pub struct Worker<'a> {
    table: &'a Table<Self>,
    arguments: *const Argument,
    mark: Option<extern "C" fn(&mut Worker, i64)>,
    gathers_fast: bool,
    call: &'a Call<'a>,
    pool: Pool,
    /// Only the worker that runs the host plan has these.
    results: Option<&'a mut Results>,
    stopwatch: Option<&'a mut Stopwatch>,
}

impl<'a> Worker<'a> {
    fn new(call: &'a Call, pool: Pool, results: Option<&'a mut Results>) -> Self {
        Self {
            table: &Table { threads, launch, allocate, free, place_result, set_result, fail },
            arguments: ptr::null(),
            mark: None,
            gathers_fast: isa::gathers_fast(),
            call,
            pool,
            results,
            stopwatch: None,
        }
    }

    fn results(&mut self) -> &mut Results {
        self.results.as_mut().expect("only the host plan gives results")
    }
}

/// Asked only for a large launch: even the question starts rayon's pool.
extern "C" fn threads(worker: &mut Worker) -> i64 {
    worker.call.program.threads.count() as i64
}

unsafe extern "C" fn launch<'a>(
    worker: &mut Worker<'a>,
    kernel: Kernel<Worker<'a>>,
    shared: *mut c_void,
    tasks: i64,
) -> c_int {
    let (call, shared) = (worker.call, Frame(shared));
    let run = |worker: &mut Worker<'a>, claims: Claims| {
        for task in claims.take_while(|_| call.error.get().is_none()) {
            // SAFETY: the host plan made the frame for this kernel, and each task is claimed once.
            unsafe { kernel(worker, shared.get(), task as i64) };
        }
    };
    let help = |claims: Claims| {
        let pool = lock(&call.pools).pop().unwrap_or_default();
        let mut helper = Worker::new(call, pool, None);
        run(&mut helper, claims);
        lock(&call.pools).push(helper.pool);
    };
    share_tasks(&call.program.threads, tasks as usize, |claims| run(worker, claims), &help);
    call.error.get().is_some().into()
}

/// A kernel's variables.
struct Frame(*mut c_void);

// SAFETY: kernels only read their frame, and each task writes its own part of each array.
unsafe impl Sync for Frame {}

impl Frame {
    fn get(&self) -> *mut c_void {
        self.0
    }
}

extern "C" fn allocate(worker: &mut Worker, count: i64, size: i64) -> Option<NonNull<Owner>> {
    worker.pool.allocate(count.checked_mul(size)?.try_into().ok()?)
}

extern "C" fn free(worker: &mut Worker, owner: NonNull<Owner>) {
    worker.pool.free(owner);
}

unsafe extern "C" fn place_result(worker: &mut Worker, result: i64, shape: *const i64) -> *mut u8 {
    let (call, result) = (worker.call, result as usize);
    let ty = call.program.interface.results[result].ty;
    // SAFETY: the host plan passes one extent for each axis.
    let shape = unsafe { std::slice::from_raw_parts(shape, ty.rank()) };
    worker.results().place(result, ty.scalar, shape).unwrap_or_else(|error| {
        _ = call.error.set(call.program.interface.place_error(result, error));
        ptr::null_mut()
    })
}

extern "C" fn set_result(worker: &mut Worker, result: i64, bits: u64) {
    worker.results().set_scalar(result as usize, bits);
}

unsafe extern "C" fn fail(worker: &mut Worker, check: i64, details: *const i64, count: i64) {
    // SAFETY: generated code passes `count` details.
    let details: Vec<_> = (0..count as usize).map(|k| unsafe { details.add(k).read() }).collect();
    let call = worker.call;
    call.error.get_or_init(|| call.program.interface.failure(check as usize, &details));
}

extern "C" fn mark(worker: &mut Worker, site: i64) {
    let stopwatch = worker.stopwatch.as_mut().expect("only a profile marks kernels");
    match usize::try_from(site) {
        Ok(site) => stopwatch.end_kernel(SiteId::new(site)),
        Err(_) => stopwatch.begin_kernel(),
    }
}
