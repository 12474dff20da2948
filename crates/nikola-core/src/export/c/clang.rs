//! Exported C, as clang translates it.

use super::EXTENSION;
use crate::cache::in_scratch_folder;
use crate::export::Files;
use nikola_lang::{Error, ErrorKind, Result};
use std::fs::{self, File};
use std::process::Command;

/// The source needs only the compiler's own headers, so no target needs a sysroot.
const FLAGS: &[&str] = &["-S", "-O2", "-ffreestanding", "-fno-math-errno", "-ffp-contract=off"];

/// For 64-bit Linux with the G and C extensions, unless `flags` say otherwise.
pub fn riscv_assembly(files: &Files, flags: &[&str]) -> Result<String> {
    // Only clang's own assembler knows the table of significant addresses.
    let target = ["--target=riscv64-linux-gnu", "-fPIC", "-fno-addrsig"];
    translate(files, "RISC-V assembly", &[&target, flags].concat())
}

/// For clang's own machine, unless `flags` say otherwise.
pub fn llvm_ir(files: &Files, flags: &[&str]) -> Result<String> {
    translate(files, "LLVM IR", &[&["-emit-llvm"], flags].concat())
}

fn translate(files: &Files, product: &str, flags: &[&str]) -> Result<String> {
    let unavailable = |why: String| Error::new(ErrorKind::Unavailable, format!("{product} {why}"));
    if files.extension != EXTENSION {
        return Err(unavailable("is made from C: export the program with `Export::c`".into()));
    }
    let clang = std::env::var_os("NIKOLA_CLANG").filter(|name| !name.is_empty());
    let clang = clang.unwrap_or("clang".into());
    let answer = in_scratch_folder(|folder| {
        // The output names its source, so that comes on standard input, which has no folder.
        let source = folder.join("source");
        fs::write(&source, files.with_header())?;
        let mut command = Command::new(&clang);
        command.args(FLAGS).args(flags).args(["-o", "-", "-x", "c", "-"]);
        Ok(command.stdin(File::open(source)?).output())
    });
    let answer = answer.map_err(|why| unavailable(format!("needs a temporary folder: {why}")))?;
    let name = clang.display();
    let answer = answer.map_err(|why| {
        unavailable(format!(
            "needs clang, and `{name}` does not run ({why}). Install it (`apt install clang`), or \
             name one in NIKOLA_CLANG"
        ))
    })?;
    if !answer.status.success() {
        let said = String::from_utf8_lossy(&answer.stderr);
        return Err(unavailable(format!(
            "could not be made. `{name}` said: {:.2000}",
            said.trim()
        )));
    }
    Ok(String::from_utf8_lossy(&answer.stdout).into())
}
