//! Building a function for a target, and running it.

use super::{Settings, Target};
use crate::failure::Result;
use crate::progress;
use crate::report::Report;
use nikola::{AnyArray, AnyTarget, Cuda, Device, ErrorKind};
use nikola_core::backend::{Artifact, Executable};
use nikola_core::cpu::{self, Isa};
use nikola_core::ir::{Function, weights};
use nikola_core::profile::Stopwatch;
use nikola_core::untyped;
use nikola_rtl::generate::USUAL_LENGTH;
use nikola_rtl::host::CardPlan;

impl Settings {
    /// Builds `function`, to be run.
    pub fn build(&self, target: Target, function: &Function) -> Result<Built> {
        match target {
            Target::Fpga => self.build_design(function),
            _ => self.build_as(target, function, false),
        }
    }

    /// A core, unless the user asks for a card or the program needs one.
    fn build_design(&self, function: &Function) -> Result<Built> {
        if let Some(has_card) = self.has_card() {
            return self.build_as(Target::Fpga, function, has_card);
        }
        let most = self.max_length.map_or(USUAL_LENGTH, |length| length as usize);
        let longest = weights::of(function).iter().map(|data| data.elements().len()).max();
        let reason = match longest.filter(|&length| length > most) {
            Some(length) => format!("a weight has {length} elements, and `--max-length` is {most}"),
            None => match self.build_as(Target::Fpga, function, false) {
                // The advice is left out, since this follows it.
                Err(why) if why.is_of_kind(ErrorKind::Limit) => {
                    why.message.rsplit_once("; ").map_or(&*why.message, |(cause, _)| cause).into()
                }
                built => return built,
            },
        };
        let note = format!("this is a kernel for a card, and not a core: {reason}");
        Ok(Built { note: Some(note), ..self.build_as(Target::Fpga, function, true)? })
    }

    fn build_as(&self, target: Target, function: &Function, has_card: bool) -> Result<Built> {
        Built::on(self.device(target, has_card)?, target, function)
    }

    /// Builds `function`, only to be looked at. This needs no tool or device.
    pub fn translate(&self, target: Target, function: &Function) -> Result<Built> {
        match target {
            Target::Cpu => {
                let device = self.device(target, false)?;
                let generate = || cpu::generate(function.clone(), Isa::native(), device.parts().1);
                let artifact = progress::during("compiling for cpu", generate)?;
                Ok(Built { target, device, artifact, note: None })
            }
            Target::Cuda => {
                let device = Cuda::offline(self.architecture()?)?.with_math(self.math());
                Built::on(device.into_any(), target, function)
            }
            _ => self.build(target, function),
        }
    }

    /// The function after each pass that the target runs on it, with the pass's name, even if the
    /// target then refuses it.
    pub fn passes(
        &self,
        target: Target,
        function: &Function,
    ) -> Result<Vec<(&'static str, Function)>> {
        let is_core = |built: Built| CardPlan::of(&built.artifact).is_none();
        let needs_card = || !self.build_design(function).is_ok_and(is_core);
        let has_card = target == Target::Fpga && self.has_card().unwrap_or_else(needs_card);
        let (built, steps) = nikola_core::passes::record(|| match target {
            Target::Fpga | Target::Interp => self.build_as(target, function, has_card),
            _ => self.translate(target, function),
        });
        match built {
            Err(why) if steps.is_empty() || !why.is_of_kind(ErrorKind::Limit) => Err(why),
            _ => Ok(steps),
        }
    }
}

pub struct Built {
    pub target: Target,
    device: Device<AnyTarget>,
    pub artifact: Artifact,
    /// What was chosen for the user.
    note: Option<String>,
}

impl Built {
    fn on(device: Device<AnyTarget>, target: Target, function: &Function) -> Result<Self> {
        let ((backend, options), label) =
            (device.parts(), format!("compiling for {}", target.name()));
        let artifact = progress::during(&label, || backend.build(function.clone(), options))?;
        Ok(Self { target, device, artifact, note: None })
    }

    pub fn add_note(&self, report: &mut Report) {
        self.note.iter().for_each(|note| report.note(note));
    }

    pub fn load(&self) -> Result<Runner<'_>> {
        let (backend, options) = self.device.parts();
        // SAFETY: this back end built it.
        Ok(Runner { built: self, executable: unsafe { backend.load(&self.artifact, options) }? })
    }
}

pub struct Runner<'a> {
    built: &'a Built,
    executable: Box<dyn Executable>,
}

impl Runner<'_> {
    pub fn call(
        &self,
        inputs: &[&AnyArray],
        watch: Option<&mut Stopwatch>,
    ) -> Result<Vec<AnyArray>> {
        let Built { target, artifact, .. } = self.built;
        // SAFETY: the executable was loaded from this artifact.
        let call =
            || unsafe { untyped::call(&*self.executable, &artifact.interface, inputs, watch) };
        Ok(progress::during(&format!("running on {}", target.name()), call)?)
    }
}
