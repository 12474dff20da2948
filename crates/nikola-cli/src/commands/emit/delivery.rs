//! What a format made, on its way to files or to standard output.

use crate::arrays::npz;
use crate::failure::Result;
use crate::program::{Program, Weight};
use crate::report::Report;
use crate::saving::Saving;
use nikola_core::export::c_type;
use serde_json::{Value, json};
use std::path::Path;

#[derive(Default)]
pub struct Emitted {
    /// The start of its files' names.
    pub name: String,
    pub main: String,
    /// What is printed in place of `main`, since that needs the other files.
    pub whole: Option<String>,
    /// Each one's path in the folder, and its contents.
    pub others: Vec<(String, Vec<u8>)>,
    /// Each under the name of its parameter.
    weights: Vec<(String, Weight)>,
    pub has_c_caller: bool,
    /// What the code calls each input and output.
    renamings: Vec<(String, String)>,
}

impl Emitted {
    pub fn new(name: String, main: String) -> Self {
        Self { name, main, ..Self::default() }
    }

    /// `names` are those in the code: of the inputs, of which `weights` are the last, and perhaps
    /// then of the outputs.
    #[must_use]
    pub fn with_names(self, program: &Program, names: &[String], weights: Vec<Weight>) -> Self {
        let (own, others) = names.split_at(program.inputs.len() - weights.len());
        let slots = program.inputs[..own.len()].iter().chain(&program.outputs);
        let in_code = own.iter().chain(&others[weights.len()..]).cloned();
        let renamings = slots.map(|slot| slot.name.clone()).zip(in_code).collect();
        Self { renamings, weights: others.iter().cloned().zip(weights).collect(), ..self }
    }

    fn report_names(&self, report: &mut Report) {
        let entry = |(name, in_code): &(_, _)| json!({ "name": name, "in_code": in_code });
        report.field("name", &*self.name);
        report.field("names", self.renamings.iter().map(entry).collect::<Value>());
    }

    pub fn print(self, report: &mut Report) {
        self.report_names(report);
        if !self.weights.is_empty() {
            let count = self.weights.len();
            report.note(format!("the last {count} input(s) are weights, which `--output` writes"));
        }
        let text = self.whole.unwrap_or(self.main);
        report.line(&text);
        report.field("text", text);
    }

    pub fn save(
        self,
        mut saving: Saving,
        folder: &Path,
        main: &Path,
        report: &mut Report,
    ) -> Result<()> {
        self.report_names(report);
        saving.stage(main, |out| out.write_all(self.main.as_bytes()))?;
        for (file, contents) in &self.others {
            saving.stage(&folder.join(file), |out| out.write_all(contents))?;
        }
        if !self.weights.is_empty() {
            self.stage_weights(&mut saving, folder)?;
        }
        let files: Vec<_> =
            saving.finish()?.iter().map(|file| file.display().to_string()).collect();
        files.iter().for_each(|file| report.line(file));
        for (name, in_code) in self.renamings.iter().filter(|(name, in_code)| name != in_code) {
            report.line(format!("{} is `{in_code}` there", crate::names::quoted(name)));
        }
        report.field("files", files);
        Ok(())
    }

    fn stage_weights(&self, saving: &mut Saving, folder: &Path) -> Result<()> {
        let shapes: Vec<_> = self.weights.iter().map(|(_, data)| [data.elements().len()]).collect();
        let entries: Vec<_> = (self.weights.iter().zip(&shapes))
            .map(|((name, data), shape)| npz::Entry {
                name,
                ty: data.ty(),
                shape,
                bytes: data.as_bytes(),
            })
            .collect();
        let archive = format!("{}.weights.npz", self.name);
        let offsets = saving.stage(&folder.join(&archive), |out| npz::write(out, &entries))?;
        if self.has_c_caller {
            let (file, header) =
                (format!("{}.weights.h", self.name), self.weights_header(&archive, &offsets));
            saving.stage(&folder.join(file), |out| out.write_all(header.as_bytes()))?;
        }
        Ok(())
    }

    /// The archive is not compressed, so C needs only where each array lies in it.
    fn weights_header(&self, archive: &str, offsets: &[u64]) -> String {
        let placed = self.weights.iter().map(|(_, data)| data).zip(offsets);
        let argument = |(data, offset): (&Weight, _)| {
            let (ty, length) = (c_type(data.ty()), data.elements().len());
            format!("  (const {ty} *)(const void *)((const char *)(bytes) + {offset}), {length}")
        };
        let arguments: Vec<_> = placed.clone().map(argument).collect();
        let end = placed.map(|(data, offset)| offset + data.as_bytes().len() as u64).max();
        format!(
            include_str!("weights.h.in"),
            name = self.name,
            archive = archive,
            end = end.unwrap_or(0),
            arguments = arguments.join(", \\\n"),
        )
    }
}
