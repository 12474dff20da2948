//! `runtime.h` for a replay: one thread, every array in the arena, and a tally for each kernel.

use super::arena::Arena;
use super::model::Model;
use super::{Geometry, Traffic};
use crate::cpu::pool::{Heap, LINE, Owner, Pool};
use crate::cpu::table::{Kernel, Table};
use crate::interface::Interface;
use crate::ir::{Check, Map, ScalarType, SiteId};
use nikola_lang::host::Argument;
use nikola_lang::table::element_count;
use nikola_lang::{Error, ErrorKind, Result};
use std::alloc::Layout;
use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

/// `nk_replay`.
pub type Entry = unsafe extern "C" fn(*mut c_void, *const Argument, &Probe) -> c_int;

/// `nk_probe`.
#[repr(C)]
pub struct Probe {
    start: usize,
    length: usize,
    model: *mut Model,
    read: extern "C" fn(&mut Model, usize, usize),
    write: extern "C" fn(&mut Model, usize, usize),
}

#[derive(Default)]
pub struct Tally {
    /// The runs and the traffic of each site.
    pub kernels: Map<SiteId, (u64, Traffic)>,
    pub total: Traffic,
}

/// It starts with the fields of `nk_worker`.
#[repr(C)]
struct Worker<'a> {
    table: &'a Table<Self>,
    arguments: *const Argument,
    mark: extern "C" fn(&mut Worker, i64),
    /// Never, since the probe would not see what that instruction reads.
    gathers_fast: bool,
    interface: &'a Interface,
    pool: Pool<Arena>,
    /// The probe points to it too.
    model: *mut Model,
    /// How many kernels are open. One inside another counts for the outer one.
    depth: usize,
    tally: Tally,
    error: Option<Error>,
}

/// # Safety
/// `entry` is of a program with this interface, and is not running elsewhere. `arguments` are as
/// `Executable::run` demands.
pub unsafe fn run(
    entry: Entry,
    interface: &Interface,
    arguments: &[Argument],
    geometry: Geometry,
) -> Result<Tally> {
    let no_room = || Error::new(ErrorKind::Memory, "there are no addresses left for a replay");
    let (arena, mut model) = (Arena::reserve().ok_or_else(no_room)?, Model::new(geometry));
    let (model, addresses) = (&raw mut model, arena.addresses());
    let (start, length) = (addresses.start, addresses.len());
    let probe = Probe { start, length, model, read: Model::read, write: Model::write };
    let mut worker = Worker {
        table: &Table { threads, launch, allocate, free, place_result, set_result, fail },
        arguments: ptr::null(),
        mark,
        gathers_fast: false,
        interface,
        pool: Pool::on(arena),
        model,
        depth: 0,
        tally: Tally::default(),
        error: None,
    };
    let given = arguments.iter().zip(&interface.params).map(|(it, ty)| (*it, ty.scalar, ty.rank()));
    let constants = interface.constants.iter().map(|data| (Argument::of_data(data), data.ty(), 1));
    let mut copies = Vec::new();
    for (mut argument, scalar, rank) in given.chain(constants) {
        if rank > 0 {
            let (copy, bytes) = worker.place(scalar, &argument.shape[..rank])?;
            // SAFETY: the caller's promise, and the copy is new and as large.
            unsafe { copy.copy_from_nonoverlapping(argument.data, bytes) };
            argument.data = copy;
        }
        copies.push(argument);
    }
    // SAFETY: the caller's promise, and the worker and the probe are laid out as C has them.
    if unsafe { entry((&raw mut worker).cast(), copies.as_ptr(), &probe) } != 0 {
        return Err(worker.error.expect("a failure is recorded"));
    }
    worker.take_traffic();
    Ok(worker.tally)
}

impl Worker<'_> {
    /// Room for an argument or a result, and its bytes. Like a temporary array it has a line before
    /// it, so arrays of one round size do not all start in one set.
    fn place(&mut self, scalar: ScalarType, shape: &[i64]) -> Result<(*mut u8, usize)> {
        let count = element_count(shape).ok_or_else(|| Check::Size.error(shape))?;
        let place = count.checked_mul(scalar.size()).and_then(|bytes| {
            let layout = Layout::from_size_align(bytes.checked_add(LINE)?, LINE).ok()?;
            // SAFETY: the layout is not empty, and is longer than a line.
            Some((unsafe { self.pool.heap.take(layout)?.as_ptr().add(LINE) }, bytes))
        });
        place.ok_or_else(|| Check::Memory.error(&[count as i64, scalar.size() as i64]))
    }

    /// What the model has counted since the last time, which goes into the total.
    fn take_traffic(&mut self) -> Traffic {
        // SAFETY: the model outlives the worker, and the probe uses it only between such calls.
        let traffic = std::mem::take(unsafe { &mut (*self.model).traffic });
        self.tally.total += traffic;
        traffic
    }
}

extern "C" fn threads(_: &mut Worker) -> i64 {
    1
}

unsafe extern "C" fn launch<'a>(
    worker: &mut Worker<'a>,
    kernel: Kernel<Worker<'a>>,
    shared: *mut c_void,
    tasks: i64,
) -> c_int {
    // SAFETY: the host plan made the frame for this kernel.
    (0..tasks).any(|task| unsafe { kernel(worker, shared, task) } != 0).into()
}

extern "C" fn allocate(worker: &mut Worker, count: i64, size: i64) -> Option<NonNull<Owner>> {
    worker.pool.allocate(count.checked_mul(size)?.try_into().ok()?)
}

extern "C" fn free(worker: &mut Worker, owner: NonNull<Owner>) {
    worker.pool.free(owner);
}

unsafe extern "C" fn place_result(worker: &mut Worker, result: i64, shape: *const i64) -> *mut u8 {
    let ty = worker.interface.results[result as usize].ty;
    // SAFETY: the host plan passes one extent for each axis.
    match worker.place(ty.scalar, unsafe { std::slice::from_raw_parts(shape, ty.rank()) }) {
        Ok((data, _)) => data,
        Err(error) => {
            worker.error.get_or_insert(worker.interface.place_error(result as usize, error));
            ptr::null_mut()
        }
    }
}

extern "C" fn set_result(_: &mut Worker, _: i64, _: u64) {}

unsafe extern "C" fn fail(worker: &mut Worker, check: i64, details: *const i64, count: i64) {
    // SAFETY: generated code passes `count` details.
    let details: Vec<_> = (0..count as usize).map(|k| unsafe { details.add(k).read() }).collect();
    worker.error.get_or_insert(worker.interface.failure(check as usize, &details));
}

extern "C" fn mark(worker: &mut Worker, site: i64) {
    let Ok(site) = usize::try_from(site) else {
        if worker.depth == 0 {
            worker.take_traffic();
        }
        return worker.depth += 1;
    };
    worker.depth -= 1;
    if worker.depth == 0 {
        let traffic = worker.take_traffic();
        let kernel = worker.tally.kernels.entry(SiteId::new(site)).or_default();
        kernel.0 += 1;
        kernel.1 += traffic;
    }
}
