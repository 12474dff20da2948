//! Gathers the crate's source into a constant, so that a bare `rustc` can build it elsewhere.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            gather(&path, files)?;
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(source_gathered)");
    println!("cargo::rustc-cfg=source_gathered");
    let mut files = Vec::new();
    gather(Path::new("src"), &mut files)?;
    files.sort();
    let mut table = String::from("&[\n");
    for file in files {
        writeln!(table, "({:?}, {:?}),", file, fs::read_to_string(&file)?)?;
    }
    table.push(']');
    fs::write(Path::new(&env::var("OUT_DIR")?).join("source.rs"), table)?;
    Ok(())
}
