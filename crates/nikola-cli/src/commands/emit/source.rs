//! C and CUDA for a caller in C, and what clang makes of the C.

use super::{Emit, Emitted, Format};
use crate::failure::Result;
use crate::inputs::names;
use crate::names::identifiers;
use crate::program::Program;
use crate::progress;
use nikola_core::export::{self, Entry, Files, c};
use std::collections::HashSet;

/// The C names of the inputs, and then of the outputs.
fn c_names(program: &Program) -> Vec<String> {
    let mut taken = HashSet::new();
    let claim = |name: &str| {
        // An array brings a name for each of its extents.
        let family = export::names_that_follow_from(name);
        let is_free = export::can_name_parameter(name) && !family.iter().any(|n| taken.contains(n));
        is_free.then(|| taken.extend(family)).is_some()
    };
    identifiers(&[names(&program.inputs), names(&program.outputs)].concat(), claim)
}

impl Emit {
    pub(super) fn source(&self, program: &Program) -> Result<Emitted> {
        let is_cuda = self.format == Format::Cuda;
        let name = self.name(|name| {
            export::check_function_name(name)?;
            if is_cuda { nikola_cuda::check_export_name(name) } else { Ok(()) }
        })?;
        let (program, weights) = program.without_weights();
        let names = c_names(&program);
        let (parameters, results) = names.split_at(program.inputs.len());
        let settings = export::Settings {
            name: name.clone(),
            math: self.settings.math(),
            parameter_names: Some(parameters.into()),
            result_names: Some(results.into()),
            vector_bytes: self.vector_bytes.as_ref().and_then(|bytes| bytes.parse().ok()),
        };
        let entry = Entry::new(&program.function, &[], &settings)?;
        let files = progress::during("compiling", || match is_cuda {
            true => nikola_cuda::export(program.function.clone(), &entry, Default::default()),
            false => c::files(&program.function, &entry, settings.vector_bytes),
        })?;
        let mut emitted = self.translated(&files)?.with_names(&program, &names, weights);
        emitted.others.push((format!("{name}.h"), files.header.into()));
        emitted.has_c_caller = true;
        Ok(emitted)
    }

    fn translated(&self, files: &Files) -> Result<Emitted> {
        let flags: Vec<_> = self.clang_flag.iter().map(String::as_str).collect();
        let translate = match self.format {
            Format::Riscv => c::riscv_assembly,
            Format::Llvm => c::llvm_ir,
            _ => {
                let mut emitted = Emitted::new(files.name.clone(), files.source.clone());
                emitted.whole = Some(files.with_header());
                return Ok(emitted);
            }
        };
        let text = progress::during("running clang", || translate(files, &flags))?;
        Ok(Emitted::new(files.name.clone(), text))
    }
}
