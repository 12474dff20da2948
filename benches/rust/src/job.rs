//! The timed call of a workload.

use crate::outputs::{Downloaded, Outputs};
use nikola::{Compiled, Cpu, Device, Program, Result, Target};

/// A workload that is bound to its arrays.
pub trait Job {
    /// Fills the outputs. Where the data decides the first one's length, it gives that length.
    fn run(&mut self) -> Result<Option<usize>>;

    /// Copies the outputs that it keeps on a device. A job that writes to NumPy's arrays has none.
    fn download(&self) -> Result<Vec<Downloaded>> {
        Ok(Vec::new())
    }

    /// The explanation and the source of its program, once that is compiled.
    fn listing(&self) -> Option<String> {
        None
    }
}

/// What a call returns: nothing, or the length of an output that it filled only in part.
pub trait Length {
    fn length(self) -> Option<usize>;
}

impl Length for () {
    fn length(self) -> Option<usize> {
        None
    }
}

impl Length for usize {
    fn length(self) -> Option<usize> {
        Some(self)
    }
}

struct Plain<F>(F);

impl<F: FnMut() -> L, L: Length> Job for Plain<F> {
    fn run(&mut self) -> Result<Option<usize>> {
        Ok(self.0().length())
    }
}

/// A job in plain Rust.
pub fn plain<L: Length>(call: impl FnMut() -> L + 'static) -> Box<dyn Job> {
    Box::new(Plain(call))
}

struct Staged<B, Sig, O, F> {
    compile: Box<dyn Fn() -> Result<Compiled<B, Sig>>>,
    compiled: Option<Compiled<B, Sig>>,
    outputs: O,
    length: Option<usize>,
    call: F,
}

impl<B: Target, Sig, O: Outputs, F, L: Length> Job for Staged<B, Sig, O, F>
where
    F: FnMut(&Compiled<B, Sig>, &mut O) -> Result<L>,
{
    fn run(&mut self) -> Result<Option<usize>> {
        let compiled = match &self.compiled {
            Some(compiled) => compiled,
            None => self.compiled.insert((self.compile)()?),
        };
        self.length = (self.call)(compiled, &mut self.outputs)?.length();
        Ok(self.length)
    }

    fn download(&self) -> Result<Vec<Downloaded>> {
        self.outputs.to_host(self.length)
    }

    fn listing(&self) -> Option<String> {
        let compiled = self.compiled.as_ref()?;
        Some(format!("/*\n{}\n*/\n{}", compiled.explain().trim_end(), compiled.source()))
    }
}

/// When a program for the CPU is compiled.
pub enum Way {
    AtRunTime(Device<Cpu>),
    Precompiled(Device<Cpu>),
}

type Loader<Sig> = fn(&Device<Cpu>) -> Result<Compiled<Cpu, Sig>>;

/// A job that calls `program`. Its first run compiles or loads it, as the peers' first calls do.
pub fn staged<Args, P: Program<Cpu, Args, Sig: 'static> + Clone + 'static, L: Length>(
    way: Way,
    program: P,
    load: Loader<P::Sig>,
    mut call: impl FnMut(&Compiled<Cpu, P::Sig>) -> Result<L> + 'static,
) -> Box<dyn Job> {
    let compile = Box::new(move || match &way {
        Way::AtRunTime(cpu) => cpu.compile(program.clone()),
        Way::Precompiled(cpu) => load(cpu),
    });
    let call = move |compiled: &Compiled<Cpu, P::Sig>, (): &mut ()| call(compiled);
    Box::new(Staged { compile, compiled: None, outputs: (), length: None, call })
}

/// A job that compiles `program` in its first run, and keeps its own `outputs`.
pub fn keeping<B: Target, Args, P, O: Outputs + 'static, L: Length>(
    device: Device<B>,
    program: P,
    outputs: O,
    call: impl FnMut(&Compiled<B, P::Sig>, &mut O) -> Result<L> + 'static,
) -> Box<dyn Job>
where
    P: Program<B, Args, Sig: 'static> + Clone + 'static,
{
    let compile = Box::new(move || device.compile(program.clone()));
    Box::new(Staged { compile, compiled: None, outputs, length: None, call })
}
