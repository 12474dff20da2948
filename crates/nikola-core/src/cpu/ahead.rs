//! A program is stored once for each instruction set that a processor of this kind may have.

use super::compiler::Compiler;
use super::{CpuBackend, Isa};
use crate::backend::{AheadOfTime, Artifact, Backend, Options};
use crate::ir::Function;
use nikola_lang::Result;
use nikola_lang::packing::{Packer, Unpacker};

impl AheadOfTime for CpuBackend {
    fn toolchain(&self) -> Result<String> {
        Ok(Compiler::find(&self.compiler)?.identity().join(" "))
    }

    fn store(&self, function: Function, options: &Options, packer: &mut Packer) -> Result<()> {
        for &isa in Isa::FAMILY {
            let backend = Self { isa, compiler: self.compiler.clone() };
            backend.build(function.clone(), options)?.pack(packer);
        }
        Ok(())
    }

    fn restore(&self, unpacker: &mut Unpacker) -> Result<Artifact> {
        let mut builds = Isa::FAMILY.iter().map(|isa| (isa, Artifact::unpack(unpacker)));
        let best = builds.find(|(isa, _)| isa.width() <= self.isa.width() && isa.runs_here());
        Ok(best.expect("the last of a family runs on all of it").1)
    }
}
