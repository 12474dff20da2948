//! The functions that `rust_entries.py` calls. Those that can fail return a message, or null.

use crate::data::Data;
use crate::job::{Job, Way};
use crate::memory::peak_during;
use crate::workloads::ALL;
use nikola::{Cpu, Cuda, Math};
use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

type Outcome<T> = Result<T, Box<dyn Error>>;

thread_local! {
    /// The driver runs one workload at a time, so there is a job for each entry and no more.
    static JOBS: RefCell<Vec<(CString, Box<dyn Job>)>> = RefCell::default();
    static TEXT: RefCell<CString> = RefCell::default();
}

/// Lends `text` to the driver until its next call.
fn lend(text: &str) -> *const c_char {
    TEXT.set(CString::new(text.replace('\0', " ")).unwrap_or_default());
    TEXT.with_borrow(|text| text.as_ptr())
}

fn message_of(call: impl FnOnce() -> Outcome<()>) -> *const c_char {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => ptr::null(),
        Ok(Err(error)) => lend(&error.to_string()),
        Err(_) => lend("it panicked"),
    }
}

fn with_job<T>(entry: &CStr, action: impl FnOnce(&mut dyn Job) -> Outcome<T>) -> Outcome<T> {
    JOBS.with_borrow_mut(|jobs| {
        let found = jobs.iter_mut().find(|(name, _)| **name == *entry);
        action(&mut *found.ok_or("it is not prepared")?.1)
    })
}

/// The names of the workloads, separated by commas.
#[unsafe(no_mangle)]
extern "C" fn bench_workloads() -> *const c_char {
    lend(&ALL.iter().map(|workload| workload.name).collect::<Vec<_>>().join(","))
}

/// Makes `workload` the job of `entry`, in place of its last. An entry may end in a `/` and a
/// label, to have several jobs.
///
/// # Safety
/// Both names are C strings, and the arrays that `data` gives live until the job is replaced.
#[unsafe(no_mangle)]
unsafe extern "C" fn bench_prepare(
    entry: *const c_char,
    workload: *const c_char,
    data: &Data,
) -> *const c_char {
    // SAFETY: the caller passes C strings.
    let (entry, name) = unsafe { (CStr::from_ptr(entry), CStr::from_ptr(workload)) };
    message_of(|| {
        JOBS.with_borrow_mut(|jobs| jobs.retain(|(name, _)| **name != *entry));
        let workload = ALL.iter().find(|workload| workload.name.as_bytes() == name.to_bytes());
        let workload = workload.ok_or("unknown workload")?;
        let cpu = |device| (workload.nikola)(Way::AtRunTime(device), data);
        let gpu = |math| (workload.resident)(Cuda::new()?.with_math(math).into_any(), data);
        let job = match entry.to_bytes().split(|&byte| byte == b'/').next().unwrap_or_default() {
            b"nikola-alone" => cpu(Cpu::new()?.with_threads(1)),
            b"nikola" => cpu(Cpu::new()?),
            b"nikola-fast" => cpu(Cpu::new()?.with_math(Math::Fast)),
            b"nikola-precompiled" => (workload.nikola)(Way::Precompiled(Cpu::new()?), data),
            b"nikola-gpu" => gpu(Math::Exact)?,
            b"nikola-gpu-fast" => gpu(Math::Fast)?,
            b"rust-rayon" => (workload.rayon)(data),
            _ => return Err("unknown entry".into()),
        };
        JOBS.with_borrow_mut(|jobs| jobs.push((entry.into(), job)));
        Ok(())
    })
}

/// Runs the job of `entry`. It sets `length` only if it filled its first output in part.
///
/// # Safety
/// `entry` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn bench_run(entry: *const c_char, length: &mut usize) -> *const c_char {
    // SAFETY: the caller passes a C string.
    let entry = unsafe { CStr::from_ptr(entry) };
    message_of(|| {
        *length = with_job(entry, |job| Ok(job.run()?))?.unwrap_or(*length);
        Ok(())
    })
}

/// Copies the outputs that the job of `entry` keeps on a device, each to a new output of `data`.
///
/// # Safety
/// `entry` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn bench_download(entry: *const c_char, data: &Data) -> *const c_char {
    // SAFETY: the caller passes a C string.
    let entry = unsafe { CStr::from_ptr(entry) };
    message_of(|| {
        with_job(entry, |job| Ok(job.download()?))?.iter().for_each(|array| data.deliver(array));
        Ok(())
    })
}

/// Drops every job, and with it any memory that it holds on a device.
#[unsafe(no_mangle)]
extern "C" fn bench_release() {
    JOBS.take();
}

/// Runs the job of `entry`, and gives the most bytes that it allocated at once.
///
/// # Safety
/// `entry` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn bench_peak_bytes(entry: *const c_char, bytes: &mut usize) -> *const c_char {
    // SAFETY: the caller passes a C string.
    let entry = unsafe { CStr::from_ptr(entry) };
    message_of(|| {
        let (outcome, peak) = peak_during(|| with_job(entry, |job| Ok(job.run()?)));
        *bytes = peak;
        outcome.map(drop)
    })
}

/// The listing of the job of `entry`, or null if it has none.
///
/// # Safety
/// `entry` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn bench_listing(entry: *const c_char) -> *const c_char {
    // SAFETY: the caller passes a C string.
    let entry = unsafe { CStr::from_ptr(entry) };
    let listing = with_job(entry, |job| Ok(job.listing())).ok().flatten();
    listing.map_or(ptr::null(), |listing| lend(&listing))
}
