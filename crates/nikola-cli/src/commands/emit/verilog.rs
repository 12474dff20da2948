//! A design: a streaming core with its description, or a card's kernel with its layout.

use super::{Emit, Emitted};
use crate::failure::{Result, Status};
use crate::inputs::Loaded;
use crate::report::Report;
use crate::targets::Target;
use nikola_rtl::files;
use nikola_rtl::host::CardPlan;

impl Emit {
    pub(super) fn verilog(&self, loaded: &Loaded, report: &mut Report) -> Result<Emitted> {
        let program = &loaded.program;
        let built = self.settings.translate(Target::Fpga, &program.function)?;
        let (artifact, is_kernel) = (&built.artifact, CardPlan::of(&built.artifact).is_some());
        built.add_note(report);
        report.field("design", if is_kernel { "kernel" } else { "core" });
        let name = self.name(|name| files::check_design_name(artifact, name))?;

        let mut all = files::of_design(artifact, &name)?;
        let has_inputs = !self.program.inputs.is_empty();
        if has_inputs && is_kernel {
            report.note("a kernel for a card has no testbench; `nikola verify` simulates it");
        } else if let Some(inputs) = loaded.inputs.as_ref().filter(|_| has_inputs) {
            if self.output.is_none() {
                return Err(Status::Usage.because("a testbench is several files: add `--output`"));
            }
            let arguments: Vec<_> = inputs.iter().map(|input| input.as_argument()).collect();
            // SAFETY: each input was checked against its parameter, and outlives the call.
            let testbench = || unsafe { files::of_testbench(artifact, &name, &arguments) };
            all.extend(crate::progress::during("making the testbench", testbench)?);
        }

        let ports = |word, count| (0..count).map(move |number| format!("{word}{number}"));
        let (inputs, outputs) = (program.inputs.len(), program.outputs.len());
        let ports: Vec<_> = ports("arg", inputs).chain(ports("result", outputs)).collect();
        let text = |(_, bytes): &(String, Vec<u8>)| String::from_utf8_lossy(bytes).into_owned();
        let modules: Vec<_> =
            all.iter().filter(|(file, _)| file.ends_with(".v")).map(text).collect();
        let mut emitted = Emitted::new(name, text(&all.remove(0)));
        (emitted.whole, emitted.others) = (Some(modules.join("\n")), all);
        Ok(emitted.with_names(program, &ports, Vec::new()))
    }
}
