//! A program is stored as its plan and PTX, which the driver compiles for any later GPU.

use crate::plan::Plan;
use crate::{CudaBackend, nvrtc, unavailable};
use nikola_core::backend::{AheadOfTime, Artifact, Options};
use nikola_core::cache;
use nikola_core::ir::Function;
use nikola_lang::Result;
use nikola_lang::packing::{Packer, Unpacker};
use std::sync::Arc;

impl AheadOfTime for CudaBackend {
    fn toolchain(&self) -> Result<String> {
        Ok(format!("{} {}", self.nvrtc()?.identity(), nvrtc::flags(self.architecture).join(" ")))
    }

    fn store(&self, function: Function, options: &Options, packer: &mut Packer) -> Result<()> {
        let mut artifact = self.generate(function, options)?;
        let (plan, source) = (artifact.plan::<Plan>(), &artifact.source);
        if !plan.threads.is_empty() {
            // The driver reads up to a zero byte.
            let build = || Ok((self.nvrtc()?.ptx(source, self.architecture)? + "\0").into_bytes());
            artifact.code =
                cache::get_or_build(&cache::key(source, &["PTX", &self.toolchain()?]), build)?;
        }
        packer.put(&self.architecture);
        packer.put(&plan);
        artifact.pack(packer);
        Ok(())
    }

    fn restore(&self, unpacker: &mut Unpacker) -> Result<Artifact> {
        let (oldest, own): (u32, _) = (unpacker.take(), self.architecture);
        if own < oldest {
            return Err(unavailable(format!(
                "this program was precompiled for GPUs of architecture {oldest} and later, and \
                 this one's is {own}; precompile it with `architecture = {own}`"
            )));
        }
        let plan: Arc<Plan> = unpacker.take();
        Ok(Artifact { plan: Some(plan), ..Artifact::unpack(unpacker) })
    }
}
