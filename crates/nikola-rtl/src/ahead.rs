//! A program is stored as its design, which suits every machine.

use crate::backend::RtlBackend;
use crate::design::{Cause, Design, Fault, Latency, Limit};
use crate::module::Module;
use crate::plan::{Plan, Reference};
use nikola_core::backend::{AheadOfTime, Artifact, Backend, Options};
use nikola_core::ir::Function;
use nikola_lang::packing::{Packed, Packer, Unpacker};
use nikola_lang::{Result, packed};
use std::sync::{Mutex, PoisonError};

packed!(struct Plan { design, reference });
packed!(struct Reference { text, weights });
packed!(struct Design { heading, top, modules, lanes, faults, latency });
packed!(struct Latency { clocks, rows, per_doubling });
packed!(struct Fault { cause, details });
packed!(
    enum Cause {
        Check(number),
        Limit(limit, site),
    }
);
packed!(
    enum Limit {
        Extent,
        Width,
        Length,
        Memory,
    }
);

/// A design lists every module that it needs, so what each one uses is left out.
impl Packed for &'static Module {
    fn pack(&self, packer: &mut Packer) {
        packer.put(&(self.name, self.text));
    }

    fn unpack(unpacker: &mut Unpacker) -> Self {
        static KNOWN: Mutex<Vec<&Module>> = Mutex::new(Vec::new());
        let (name, text) = unpacker.take();
        let module = Module { name, text, uses: &[] };
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known.iter().copied().find(|&known| *known == module);
        found.unwrap_or_else(|| known.push_mut(Box::leak(Box::new(module))))
    }
}

impl AheadOfTime for RtlBackend {
    fn toolchain(&self) -> Result<String> {
        Ok("Verilog".into())
    }

    fn store(&self, function: Function, options: &Options, packer: &mut Packer) -> Result<()> {
        let artifact = self.build(function, options)?;
        packer.put(&artifact.plan::<Plan>());
        packer.put(&artifact.interface);
        packer.put(&artifact.explanation);
        Ok(())
    }

    fn restore(&self, unpacker: &mut Unpacker) -> Result<Artifact> {
        let (plan, interface, explanation) = (unpacker.take(), unpacker.take(), unpacker.take());
        Ok(Plan::into_artifact(plan, interface, explanation))
    }
}
