//! A design as files: its Verilog, a `description` of its ports, and a `testbench`. A kernel has
//! its layout in place of those two.

pub mod description;
mod testbench;

use crate::card::shell;
use crate::design::Design;
use crate::host::CardPlan;
use crate::layout::Layout;
use crate::names::check_name;
use crate::plan::Plan;
use crate::ports::Ports;
use nikola_core::backend::Artifact;
use nikola_lang::host::Argument;
use nikola_lang::{Error, ErrorKind, Result};
use std::fs;
use std::path::Path;

/// A path inside the user's folder, and its text.
type File = (String, String);

/// The same, for a file that need not be text.
pub type Contents = (String, Vec<u8>);

fn as_bytes(files: Vec<File>) -> Vec<Contents> {
    files.into_iter().map(|(file, text)| (file, text.into())).collect()
}

pub fn write_design(artifact: &Artifact, folder: &Path, name: &str) -> Result<()> {
    write(folder, of_design(artifact, name)?)
}

/// The files of a core or a kernel. The first has the top module.
pub fn of_design(artifact: &Artifact, name: &str) -> Result<Vec<Contents>> {
    check_design_name(artifact, name)?;
    let Some(plan) = CardPlan::of(artifact) else {
        return Ok(as_bytes(core_files(artifact, name)));
    };
    let layout = Layout { top: name.into(), ..Layout::clone(&plan.layout) };
    let mut files = verilog_files(&plan.kernel.design, name);
    files.push((layout.header_file(), layout.c_header()));
    files.push(("layout.json".into(), layout.to_json()));
    let images = (0..).map(|channel| layout.image_file(channel)).zip(plan.images());
    Ok(as_bytes(files).into_iter().chain(images).collect())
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
    let mut files = of_design(artifact, name)?;
    // SAFETY: the caller's promise.
    files.extend(unsafe { of_testbench(artifact, name, arguments) }?);
    write(folder, files)
}

/// # Safety
/// As [`write_testbench`].
pub unsafe fn of_testbench(
    artifact: &Artifact,
    name: &str,
    arguments: &[Argument],
) -> Result<Vec<Contents>> {
    if CardPlan::of(artifact).is_some() {
        let message = "a kernel for a card has no testbench: `write_design` writes the layout \
                       that any AXI memory model and AXI4-Lite master can run it by";
        return Err(Error::new(ErrorKind::Limit, message));
    }
    // SAFETY: the caller's promise.
    unsafe { testbench::files(artifact, name, arguments) }.map(as_bytes)
}

fn core_files(artifact: &Artifact, name: &str) -> Vec<File> {
    let design = &artifact.plan::<Plan>().design;
    let ports = Ports::of(design, &artifact.interface);
    let mut files = verilog_files(design, name);
    let description = description::of(name, &files, design, &ports, &artifact.interface);
    files.push((format!("{name}.json"), format!("{description}\n")));
    files
}

fn verilog_files(design: &Design, name: &str) -> Vec<File> {
    let used = design.modules.iter().map(|used| (format!("{}.v", used.name), used.text.into()));
    [(format!("{name}.v"), design.top_named(name))].into_iter().chain(used).collect()
}

pub fn check_design_name(artifact: &Artifact, name: &str) -> Result<()> {
    match CardPlan::of(artifact) {
        Some(plan) => check_name(name, &shell::ports(plan.layout.map.card())),
        None => {
            check_name(name, &Ports::of(&artifact.plan::<Plan>().design, &artifact.interface).all)
        }
    }
}

pub fn write(
    folder: &Path,
    files: impl IntoIterator<Item = (String, impl AsRef<[u8]>)>,
) -> Result<()> {
    files.into_iter().try_for_each(|(file, content)| {
        let path = folder.join(file);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&path, content))
            .map_err(|why| Error::new(ErrorKind::Io, format!("cannot write {path:?}: {why}")))
    })
}
