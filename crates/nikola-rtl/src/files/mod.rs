//! A design as files: its Verilog, a `description` of its ports, and a `testbench`.

mod description;
mod json;
mod testbench;

use crate::backend::Plan;
use crate::ports::Ports;
use nikola_core::backend::Artifact;
use nikola_lang::host::Argument;
use nikola_lang::{Error, ErrorKind, Result};
use std::fs;
use std::path::Path;

/// Those of Verilog and of SystemVerilog, as which many tools read it.
const KEYWORDS: &str = include_str!("keywords.txt");

/// Starts the name of each fixed module.
const RESERVED_PREFIX: &str = "nk_";

/// A path inside the user's folder, and its text.
type File = (String, String);

pub fn write_design(artifact: &Artifact, folder: &Path, name: &str) -> Result<()> {
    write(folder, design_files(artifact, name)?)
}

/// Writes the design too, so that the two always belong together.
///
/// # Safety
/// `arguments` are as `Executable::run` demands.
pub unsafe fn write_testbench(
    artifact: &Artifact,
    folder: &Path,
    name: &str,
    arguments: &[Argument],
) -> Result<()> {
    let mut files = design_files(artifact, name)?;
    // SAFETY: the caller's promise.
    files.extend(unsafe { testbench::files(artifact, name, arguments) }?);
    write(folder, files)
}

fn design_files(artifact: &Artifact, name: &str) -> Result<Vec<File>> {
    let design = &artifact.plan::<Plan>().design;
    let ports = Ports::of(design, &artifact.interface);
    check_name(name, &ports)?;
    let mut files = vec![(format!("{name}.v"), design.top_named(name))];
    files.extend(design.modules.iter().map(|used| (format!("{}.v", used.name), used.text.into())));
    let description = description::of(name, &files, design, &ports, &artifact.interface);
    files.push((format!("{name}.json"), format!("{description}\n")));
    Ok(files)
}

fn check_name(name: &str, ports: &Ports) -> Result<()> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let why = if !is_word {
        "use an ASCII letter, and then letters, digits and `_`"
    } else if KEYWORDS.split_whitespace().any(|keyword| keyword == name) {
        "it is a keyword of Verilog or SystemVerilog"
    } else if name.to_ascii_lowercase().starts_with(RESERVED_PREFIX) {
        "names that start with `nk_` are those of nikola's own modules"
    } else if ports.all.iter().any(|port| port.name == name) {
        "it is the name of one of its ports"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Program, format!("{name:?} cannot name a design: {why}")))
}

fn write(folder: &Path, files: Vec<File>) -> Result<()> {
    files.into_iter().try_for_each(|(file, text)| {
        let path = folder.join(file);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&path, text)).map_err(|why| {
            Error::new(ErrorKind::Unavailable, format!("cannot write {path:?}: {why}"))
        })
    })
}
