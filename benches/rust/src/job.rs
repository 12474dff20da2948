//! The timed call of a workload.

use nikola::{Compiled, Cpu, Device, Program, Result};

/// A workload that is bound to its arrays.
pub trait Job {
    /// Fills the outputs. Where the data decides the first one's length, it gives that length.
    fn run(&mut self) -> Result<Option<usize>>;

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

struct Staged<Sig, F> {
    compile: Box<dyn Fn() -> Result<Compiled<Cpu, Sig>>>,
    compiled: Option<Compiled<Cpu, Sig>>,
    call: F,
}

impl<Sig, F: FnMut(&Compiled<Cpu, Sig>) -> Result<L>, L: Length> Job for Staged<Sig, F> {
    fn run(&mut self) -> Result<Option<usize>> {
        let compiled = match &self.compiled {
            Some(compiled) => compiled,
            None => self.compiled.insert((self.compile)()?),
        };
        (self.call)(compiled).map(L::length)
    }

    fn listing(&self) -> Option<String> {
        let compiled = self.compiled.as_ref()?;
        Some(format!("/*\n{}\n*/\n{}", compiled.explain().trim_end(), compiled.source()))
    }
}

/// A job that calls `program`. Its first run compiles it, as the peers' first calls do.
pub fn staged<Args, P: Program<Cpu, Args, Sig: 'static> + Clone + 'static, L: Length>(
    cpu: Device<Cpu>,
    program: P,
    call: impl FnMut(&Compiled<Cpu, P::Sig>) -> Result<L> + 'static,
) -> Box<dyn Job> {
    let compile = Box::new(move || cpu.compile(program.clone()));
    Box::new(Staged { compile, compiled: None, call })
}
