//! What every target implements.

use crate::interface::Interface;
use crate::ir::Function;
use crate::profile::Stopwatch;
use nikola_lang::host::{Argument, Home, Memory, Results};
use nikola_lang::packing::{Packer, Unpacker};
use nikola_lang::{Error, ErrorKind, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// How much freedom the compiler has with floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Math {
    /// The same bits on every target, at every thread count and vector width.
    #[default]
    Exact,
    /// Multiplies and adds may be fused, divisions may use reciprocals, and reductions may be
    /// regrouped. Every check stays.
    Fast,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub math: Math,
    /// Turns every optimisation off. Tests hold the passes to what this gives.
    pub unoptimised: bool,
    pub threads: Threads,
    /// Elements a clock, for hardware. Zero stands for one.
    pub lanes: usize,
    /// The longest row that hardware can buffer, if the user has said.
    pub max_width: Option<usize>,
    /// The most elements of an array that hardware keeps on the chip, if the user has said.
    pub max_length: Option<usize>,
    /// Whether hardware stores each array result as records, at their exact widths.
    pub packs_results: bool,
    /// For each flat result, whether it is a further field of the array before it. If this is
    /// empty, none is.
    pub result_ties: Vec<bool>,
    pub log: Log,
}

/// Where the interpreter writes what it prints: to standard error, unless it is told otherwise.
#[derive(Clone, Default)]
pub struct Log(Option<Arc<Writer>>);

type Writer = dyn Fn(&str) + Send + Sync;

impl Log {
    pub fn new(write: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(write)))
    }

    pub fn write(&self, line: &str) {
        match &self.0 {
            Some(write) => write(line),
            None => eprintln!("{line}"),
        }
    }
}

impl std::fmt::Debug for Log {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Log")
    }
}

/// The threads that a device's programs share.
#[derive(Clone, Debug, Default)]
pub struct Threads {
    /// Zero stands for rayon's current pool.
    count: usize,
    pool: Arc<OnceLock<Result<ThreadPool, String>>>,
}

impl Threads {
    pub const MAX: usize = 1024;

    pub fn new(count: usize) -> Self {
        Self { count, pool: Arc::default() }
    }

    /// How many threads work on a call, the caller's among them.
    pub fn count(&self) -> usize {
        if self.count == 0 { rayon::current_num_threads() } else { self.count }
    }

    /// The pool of helpers, where these threads have their own. The first call starts it.
    pub fn pool(&self) -> Result<Option<&ThreadPool>> {
        if self.count > Self::MAX {
            let message =
                format!("{} threads were asked for; the limit is {}", self.count, Self::MAX);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        if self.count <= 1 {
            return Ok(None);
        }
        let pool = self.pool.get_or_init(|| {
            let builder = ThreadPoolBuilder::new().num_threads(self.count - 1);
            let named = builder.thread_name(|index| format!("nikola-{index}"));
            named.build().map_err(|why| format!("cannot start {} threads: {why}", self.count))
        });
        pool.as_ref().map(Some).map_err(|why| Error::new(ErrorKind::Unavailable, why))
    }
}

/// A program that is built, but not yet loaded.
pub struct Artifact {
    pub interface: Arc<Interface>,
    pub source: String,
    pub explanation: String,
    /// Machine code, in the target's own format.
    pub code: Vec<u8>,
    /// What the back end runs on the host, where that is not in `code`.
    pub plan: Option<Arc<dyn Any + Send + Sync>>,
}

impl Artifact {
    /// # Panics
    /// Unless the back end that built it keeps a plan of this type.
    pub fn plan<Plan: Any + Send + Sync>(&self) -> Arc<Plan> {
        self.plan.clone().and_then(|plan| plan.downcast().ok()).expect("this back end built it")
    }

    /// Packs all but the plan.
    pub fn pack(&self, packer: &mut Packer) {
        packer.put(&self.interface);
        packer.put(&self.source);
        packer.put(&self.explanation);
        packer.put_bytes(&self.code);
    }

    pub fn unpack(unpacker: &mut Unpacker) -> Self {
        let (interface, source, explanation) = (unpacker.take(), unpacker.take(), unpacker.take());
        Self { interface, source, explanation, code: unpacker.take_bytes().into(), plan: None }
    }
}

pub trait Backend: Any + Send + Sync {
    /// Optimises and translates a verified function. It needs no device.
    fn build(&self, function: Function, options: &Options) -> Result<Artifact>;

    /// # Safety
    /// `artifact` came from this back end's `build` or `restore`: loading it runs its code.
    unsafe fn load(&self, artifact: &Artifact, options: &Options) -> Result<Box<dyn Executable>>;

    /// Where it keeps resident arrays, if that is not the host's memory.
    fn memory(&self) -> Result<Option<&dyn Memory>> {
        Ok(None)
    }

    /// Itself, if it can build programs ahead of time.
    fn ahead_of_time(&self) -> Option<&dyn AheadOfTime> {
        None
    }
}

/// A back end whose programs can run where its tools are missing.
pub trait AheadOfTime: Backend {
    /// What tells its tools and settings from any others, or why it cannot build.
    fn toolchain(&self) -> Result<String>;

    /// Builds `function` for every machine of this kind.
    fn store(&self, function: Function, options: &Options, packer: &mut Packer) -> Result<()>;

    /// The stored artifact that suits this back end's device.
    fn restore(&self, unpacker: &mut Unpacker) -> Result<Artifact>;
}

pub trait Executable: Send + Sync {
    /// # Safety
    /// `arguments` match the function's parameters, and each array is readable for its shape.
    /// `results` lists its results, and the storage offered there overlaps nothing else, save
    /// where its interface says that a result can overwrite an argument.
    unsafe fn run(&self, arguments: &[Argument], results: &mut Results) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.run_timed(arguments, results, None) }
    }

    /// # Safety
    /// As [`run`](Self::run).
    unsafe fn run_timed(
        &self,
        arguments: &[Argument],
        results: &mut Results,
        stopwatch: Option<&mut Stopwatch>,
    ) -> Result<()>;

    /// The memory that it can reach beside the host's.
    fn home(&self) -> Home {
        Home::HOST
    }
}
