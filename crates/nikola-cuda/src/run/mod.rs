//! Running a program: the host plan is interpreted, so no C compiler is needed.

mod arrays;
mod call;
mod machine;
pub mod sizes;

use crate::gpu::{Block, Gpu, Module};
use crate::plan::Plan;
use crate::source::kernel_name;
use call::{Call, Stop};
use nikola_core::backend::{Artifact, Executable};
use nikola_core::interface::Interface;
use nikola_core::profile::Stopwatch;
use nikola_lang::host::{Argument, Home, Results, Shape};
use nikola_lang::{Error, Result};
use sizes::Demand;
use std::sync::{Arc, Mutex, PoisonError};

pub struct Program {
    gpu: Arc<Gpu>,
    plan: Arc<Plan>,
    interface: Arc<Interface>,
    module: Option<Module>,
    constants: Vec<Block>,
    /// What the last call that outgrew a guess needed, and the shapes of its arguments.
    demands: Mutex<(Vec<Shape>, Vec<Demand>)>,
}

impl Program {
    /// # Safety
    /// The artifact's code is that of its plan.
    pub unsafe fn load(gpu: &Arc<Gpu>, artifact: &Artifact) -> Result<Self> {
        let (plan, interface) = (artifact.plan::<Plan>(), artifact.interface.clone());
        gpu.bind()?;
        let names = (0..plan.threads.len()).map(kernel_name);
        // SAFETY: the caller's promise.
        let module =
            (!plan.threads.is_empty()).then(|| unsafe { Module::load(gpu, &artifact.code, names) });
        // SAFETY: each argument is that constant, on the host.
        let constants = interface.constants.iter().map(|data| unsafe {
            gpu.fetch(&Argument::of_data(data), data.ty(), data.elements().len())
        });
        Ok(Self {
            gpu: gpu.clone(),
            module: module.transpose()?,
            constants: constants.collect::<Result<_>>()?,
            demands: Mutex::default(),
            interface,
            plan,
        })
    }
}

impl Executable for Program {
    fn home(&self) -> Home {
        self.gpu.home()
    }

    unsafe fn run_timed(
        &self,
        arguments: &[Argument],
        results: &mut Results,
        mut stopwatch: Option<&mut Stopwatch>,
    ) -> Result<()> {
        self.gpu.bind()?;
        let known = || self.demands.lock().unwrap_or_else(PoisonError::into_inner);
        let shapes = || arguments.iter().map(|argument| argument.shape);
        let mut demands = match &*known() {
            (known, demands) if !demands.is_empty() && shapes().eq(known.iter().copied()) => {
                demands.clone()
            }
            _ => vec![Demand::default(); self.plan.demands],
        };
        let mut has_grown = false;
        loop {
            // SAFETY: the caller's promise.
            let mut call = unsafe {
                Call::new(self, arguments, results, &mut demands, stopwatch.as_deref_mut())
            }?;
            match machine::run(&self.plan, &mut call).and_then(|()| call.finish()) {
                Ok(()) => {
                    if has_grown {
                        *known() = (shapes().collect(), call.demands.clone());
                    }
                    return Ok(());
                }
                Err(Stop::Outgrown) => has_grown = true,
                Err(Stop::Failed(error)) => {
                    // Kernels may still be using the caller's buffers.
                    self.gpu.wait()?;
                    return Err(error);
                }
            }
        }
    }
}

/// A program that was compiled with no device.
pub struct Refusal(pub Error);

impl Executable for Refusal {
    unsafe fn run_timed(
        &self,
        _: &[Argument],
        _: &mut Results,
        _: Option<&mut Stopwatch>,
    ) -> Result<()> {
        Err(self.0.clone())
    }
}
