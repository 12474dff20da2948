//! `nikola run`.

use crate::arrays::{self, Summary, npy, npz};
use crate::failure::{Result, Status};
use crate::inputs::{Missing, ProgramArgs, names, split_name, unknown_name};
use crate::names::{file_stems, listed, on_one_line};
use crate::program::Slot;
use crate::report::Report;
use crate::saving::{Saving, followed};
use crate::targets::{Settings, Target};
use nikola::AnyArray;
use serde_json::{Value, json};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nikola run model.onnx x.npy                      # prints a summary of each output
  nikola run model.onnx inputs.npz -o outputs.npz  # by the names in the archive
  nikola run saxpy.nk a=2 x=x.npy y=[1,2,3] -o z.npy
  nikola run model.onnx x.npy --target fpga --lanes 4 -o logits=logits.npy")]
pub struct Run {
    #[command(flatten)]
    program: ProgramArgs,
    /// Where it runs
    #[arg(short, long, value_enum, default_value = "cpu", ignore_case = true)]
    target: Target,
    /// FILE.npy for the only output, NAME=FILE.npy for one, or FILE.npz or FOLDER/ for all
    #[arg(short, long, value_name = "PLACE")]
    output: Vec<OsString>,
    /// Lets an output replace a file that is read
    #[arg(long)]
    overwrite_inputs: bool,
    #[command(flatten)]
    settings: Settings,
}

/// A file, and the number of the output that it holds. An archive holds all.
type Place = (PathBuf, Option<usize>);

fn places(outputs: &[Slot], word: &OsStr) -> Result<Vec<Place>> {
    let has_ending = |path: &OsStr, ending| {
        Path::new(path).extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
    };
    let refuse = |why: &str| Err(Status::Usage.because(format!("{}: {why}", word.display())));
    let (path, first_part) = (Path::new(word), word.as_bytes().split(|&byte| byte == b'/').next());
    if let Some((output, file)) = split_name(outputs, word) {
        return match has_ending(file, "npy") {
            true => Ok(vec![(followed(file.as_ref()), Some(output))]),
            false => refuse("one output goes to a file that ends in `.npy`"),
        };
    }
    if first_part
        .is_some_and(|part| part.contains(&b'=') && !Path::new(OsStr::from_bytes(part)).exists())
    {
        Err(unknown_name(outputs, "output", word))
    } else if path.is_dir() || word.as_bytes().ends_with(b"/") {
        let files = file_stems(&names(outputs)).into_iter().map(|stem| format!("{stem}.npy"));
        Ok(files.enumerate().map(|(number, file)| (path.join(file), Some(number))).collect())
    } else if has_ending(word, "npz") {
        Ok(vec![(followed(path), None)])
    } else if !has_ending(word, "npy") {
        refuse("outputs go to a file that ends in `.npy` or `.npz`, or a folder that ends in `/`")
    } else if outputs.len() == 1 {
        Ok(vec![(followed(path), Some(0))])
    } else {
        let all = listed(names(outputs));
        refuse(&format!("it holds one array; choose among {all} with `NAME=`, or use an `.npz`"))
    }
}

fn entry<'a>((name, array): (&'a String, &'a AnyArray)) -> npz::Entry<'a> {
    let (ty, shape) = (array.ty().scalar, array.shape());
    npz::Entry { name, ty, shape, bytes: array.as_bytes() }
}

impl Run {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        self.settings.check(&[self.target])?;
        let loaded = self.program.load(Missing::Refuse)?;
        let outputs = &loaded.program.outputs;
        let places = self.output.iter().map(|word| places(outputs, word));
        let places = places.collect::<Result<Vec<_>>>()?.concat();
        let mut saving =
            Saving::protecting(if self.overwrite_inputs { &[] } else { &loaded.files });
        places.iter().try_for_each(|(path, _)| saving.check(path))?;

        let built = self.settings.build(self.target, &loaded.program.function)?;
        built.add_note(report);
        let results = built.load()?.call(&loaded.arguments(), None)?;

        let stems = file_stems(&names(outputs));
        let entries: Vec<_> = stems.iter().zip(&results).map(entry).collect();
        for (path, output) in &places {
            saving.stage(path, |out| match output {
                Some(number) => npy::write(out, &results[*number]),
                None => npz::write(out, &entries).map(drop),
            })?;
        }
        saving.finish()?;

        let describe = |(number, (Slot { name, .. }, array)): (usize, (&Slot, &AnyArray))| {
            let own = places.iter().filter(|(_, output)| output.is_none_or(|n| n == number));
            let files: Vec<_> = own.map(|(path, _)| path.display().to_string()).collect();
            let (ty, shape) = (array.ty().scalar, array.shape());
            let mut json = json!({ "type": ty.name(), "shape": shape });
            if files.is_empty() {
                let summary = Summary::of(array);
                report.line(format!("{}: {summary}", on_one_line(name)));
                json = summary.to_json();
            } else {
                let (ty, files) = (arrays::type_in_words(ty, shape), files.join(", "));
                let renamed = format!(", as {}", stems[number]);
                let renamed = if stems[number] == *name { "" } else { &renamed };
                report.line(format!("{}: {ty} in {files}{renamed}", on_one_line(name)));
            }
            (json["name"], json["saved_as"]) = (json!(name), json!(stems[number]));
            json["files"] = files.into();
            json
        };
        let described: Value = outputs.iter().zip(&results).enumerate().map(describe).collect();
        report.field("target", self.target.name());
        report.field("outputs", described);
        Ok(())
    }
}
