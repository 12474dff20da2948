//! From a command line to a function and the arrays to call it with.

mod given;
mod made_up;

pub use given::{Given, names, split_name, unknown_name};
pub use made_up::MadeUpArgs;

use crate::failure::{Result, Status};
use crate::names::{listed, quoted};
use crate::program::{Program, Reader, Slot};
use crate::progress;
use nikola::AnyArray;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// An ONNX model (.onnx), or IR text (.nk)
    pub program: PathBuf,
    /// FILE.npy or a literal, in order; NAME=FILE or NAME=LITERAL; or FILE.npz or a folder, by names
    #[arg(value_name = "INPUT", allow_negative_numbers = true)]
    pub inputs: Vec<OsString>,
    /// Makes an input of a model a constant, as in axes=[0,2]
    #[arg(long, value_name = "NAME=VALUE")]
    fix: Vec<OsString>,
}

/// What becomes of an input that is not given.
#[derive(Clone, Copy)]
pub enum Missing<'a> {
    Refuse,
    MakeUp(&'a MadeUpArgs),
    /// The command can do without inputs, but not with only some.
    AllOrNone,
}

pub struct Loaded {
    pub program: Program,
    /// One for each of the program's inputs, unless the command can do without and none was given.
    pub inputs: Option<Vec<AnyArray>>,
    /// The names of those that were made up.
    pub made_up: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

impl Loaded {
    pub fn arguments(&self) -> Vec<&AnyArray> {
        self.inputs.iter().flatten().collect()
    }

    /// Says which inputs were made up.
    pub fn describe(&self, args: &MadeUpArgs, report: &mut crate::report::Report) {
        report.field("made_up", self.made_up.clone());
        if !self.made_up.is_empty() {
            let names = listed(self.made_up.iter().map(String::as_str));
            report.line(format!("made up from seed {}: {names}", args.seed));
        }
    }
}

impl ProgramArgs {
    pub fn load(&self, missing: Missing) -> Result<Loaded> {
        progress::during("reading", || self.read(missing))
    }

    fn read(&self, missing: Missing) -> Result<Loaded> {
        let (mut reader, mut files) = (Reader::open(&self.program)?, vec![self.program.clone()]);
        let all = reader.inputs();
        if let Some(word) = self.fix.iter().find(|word| split_name(&all, word).is_none()) {
            return Err(unknown_name(&all, "input", word));
        }
        let fixed = Given::read(&all, "input", &self.fix)?;
        files.extend(fixed.files);
        let mut free = Vec::new();
        for (slot, array) in all.iter().zip(fixed.arrays) {
            match array {
                Some(array) => reader.fix(&slot.name, &array)?,
                None => free.push(slot.clone()),
            }
        }

        let given = Given::read(&free, "input", &self.inputs)?;
        files.extend(given.files);
        let (needed, mut slots, mut arrays) = (reader.inputs_to_fix(), Vec::new(), Vec::new());
        for (slot, array) in free.iter().zip(given.arrays) {
            if needed.contains(&slot.name) {
                reader.fix(&slot.name, &array.ok_or_else(|| must_be_fixed(slot))?)?;
            } else {
                slots.push(slot.clone());
                arrays.push(array);
            }
        }

        let gaps = slots.iter().zip(&arrays).filter(|(_, array)| array.is_none());
        let gaps: Vec<_> = gaps.map(|(slot, _)| slot).collect();
        match missing {
            Missing::MakeUp(args) => args.fill(&slots, &mut arrays)?,
            Missing::AllOrNone if gaps.len() == slots.len() => {}
            _ if gaps.is_empty() => {}
            _ => {
                // A model that cannot be imported has more to say.
                reader.finish()?;
                let gaps: Vec<_> = gaps.iter().map(ToString::to_string).collect();
                return Err(Status::Usage.because(format!("not given: {}", gaps.join("; "))));
            }
        }
        let inputs: Option<Vec<_>> = arrays.into_iter().collect();
        inputs.as_deref().map(|inputs| reader.check(inputs)).transpose()?;
        let made_up = gaps.iter().filter(|_| inputs.is_some()).map(|slot| slot.name.clone());
        Ok(Loaded { program: reader.finish()?, made_up: made_up.collect(), inputs, files })
    }
}

fn must_be_fixed(Slot { name, .. }: &Slot) -> crate::failure::Failure {
    Status::Usage.because(format!(
        "the input {} decides a rank, so the compiler needs its value: add `--fix {name}=…`",
        quoted(name)
    ))
}
